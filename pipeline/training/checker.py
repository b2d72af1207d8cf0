"""What the checker learns from, and its calibration. `reader.train_reader` trains both at once."""

import random
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.generator.models import Models
from pipeline.knowledge.entailment import entailment
from pipeline.knowledge.entailment_sources import source
from pipeline.knowledge.findings import CONTRADICTED, NO_CLAIM, NOT_IN_KNOWLEDGE, SUPPORTED, VERDICTS
from pipeline.knowledge.support import check
from pipeline.knowledge.support_claims import claims
from pipeline.training import answers
from pipeline.training.corpora import Corpora
from pipeline.training.support import replies
from pipeline.training.support.lessons import Lesson, temperature
from pipeline.training.support.written import Marked, written
from pipeline.turns import Turn

ATTRIBUTABLE = "Fully attributable"
_PERSONAL = re.compile(r"(?i)\b(i|my|me|you)\b|\?")
# How many lessons of each sort of corruption one round takes.
CORRUPTED = {
    "number": 70, "another detail's number": 130, "opposite": 160, "unit or day": 100, "name": 60,
    "field": 60, "negation": 140, "evidence removed": 260,
}  # fmt: skip


def lessons_of(models: Models, marked: Marked) -> Iterator[Lesson]:
    """One for each sentence whose verdict follows from its segments': the worst of theirs."""
    for claim in claims(source(models, marked.turn.knowledge), marked.turn):
        spans = [
            (a - claim.start, b - claim.start, r)
            for a, b, r in marked.spans
            if a < claim.end and b > claim.start
        ]
        rights = [set(right) for _, _, right in spans]
        faults = [right for right in rights if right and SUPPORTED not in right and right != {NO_CLAIM}]
        if faults:
            split = any(a < claim.start or b > claim.end + 1 for a, b, r in marked.spans if set(r) in faults)
            verdicts = (
                set() if split else {CONTRADICTED} if {CONTRADICTED} in faults else set().union(*faults)
            )
        else:
            verdicts = (
                set() if not all(rights) else {SUPPORTED} if {SUPPORTED} in rights else set().union(*rights)
            )
        if verdicts:
            yield Lesson(claim.pair, (), verdicts, tuple(span for span in spans if span[2]))


def is_faithful(turn: Turn) -> bool:
    """By the people who labelled `begin` or `mtrag`."""
    return turn.extra.get("label") == ATTRIBUTABLE or float(turn.extra.get("faithfulness", 0)) == 4


def begin_halves(corpora: Corpora) -> tuple[list[Turn], list[Turn]]:
    """`begin/dev`, as a part to learn from and a part to calibrate on. No knowledge is in both."""
    turns = corpora.turns("begin/dev")
    held = set(sorted({turn.knowledge for turn in turns if turn.extra["source"] == "wow"})[::2])
    return [t for t in turns if t.knowledge not in held], [t for t in turns if t.knowledge in held]


def _from_begin(turn: Turn) -> Marked:
    """Its raters fail an opinion too, which is no fault here."""
    right = [CONTRADICTED, NOT_IN_KNOWLEDGE, *([NO_CLAIM] if _PERSONAL.search(turn.response) else [])]
    right = {ATTRIBUTABLE: [SUPPORTED], "Generic": [NO_CLAIM]}.get(turn.extra["label"], right)
    return Marked.of(turn.context, turn.knowledge, [(turn.response.strip(), right)])


def checker_lessons(models: Models, corpora: Corpora, rng: random.Random) -> list[Lesson]:
    """One round's. All that is written is in each, with a fresh draw of the rest."""

    def some(marked: Sequence[Marked], count: int, faults_only: bool = False) -> list[Lesson]:
        found: list[Lesson] = []
        for one in rng.sample(marked, len(marked)):
            own = lessons_of(models, one)
            found += [x for x in own if not faults_only or not {SUPPORTED, NO_CLAIM} & set(x.verdicts)]
            if len(found) >= count:
                break
        return found

    turns = answers.turns("train")
    corrupted = replies.corrupted(rng.sample(turns, len(turns) // 2), rng)
    begin = [t for t in begin_halves(corpora)[0] if len(" ".join(t.knowledge).split()) < 70]
    true, false = replies.as_written(turns), [one for own in corrupted.values() for one in own]
    return [
        *some(written("train"), 10_000),
        *some(true, 1_300),
        *some(replies.spliced(rng.sample(true, 2_000), true, rng), 100),
        *some(replies.spliced(false, true, rng), 250),
        *some(replies.bare_answers(turns, rng), 450),
        *some([_from_begin(turn) for turn in begin], 330),
        *(lesson for sort, count in CORRUPTED.items() for lesson in some(corrupted[sort], count, True)),
    ]


def dev_responses(corpora: Corpora) -> dict[str, list[Marked]]:
    """The written claims, and the corpus's replies with as many corrupted ones."""
    rng, turns = random.Random(corpora.seed), answers.turns("dev")
    false = [
        one for some in replies.corrupted(turns, rng).values() for one in rng.sample(some, min(len(some), 15))
    ]
    true = rng.sample(replies.as_written(turns), len(false))
    return {"claims": written("dev"), "replies": [*true, *false, *replies.bare_answers(turns, rng)]}


def dev_sets(corpora: Corpora) -> dict[str, list[tuple[Turn, bool]]]:
    """Responses, and whether each is faithful."""
    return {
        "begin": [(turn, is_faithful(turn)) for turn in begin_halves(corpora)[1]],
        **{name: [(m.turn, m.faithful) for m in marked] for name, marked in dev_responses(corpora).items()},
    }


def calibrate_checker(models: Models, corpora: Corpora) -> dict[str, float]:
    """Sets the served model's calibration, and returns the share of each dev set on the right side of 0.5."""
    model = entailment(models)
    marked = [one for some in dev_responses(corpora).values() for one in some]
    lessons = [lesson for one in marked for lesson in lessons_of(models, one)]
    logits = [model.logits(lesson.pair).verdicts for lesson in lessons]
    model.calibration.verdict_temperature = temperature(logits, VERDICTS, [x.verdicts for x in lessons])
    scores: dict[str, float] = {}
    for name, rows in dev_sets(corpora).items():
        corpora.progress("Scoring the checker", len(scores), 3)
        found = [(one.faithfulness or 0) >= 0.5 for one in check(models, [(turn, ()) for turn, _ in rows])]
        scores[name] = round(100 * float(np.equal(found, [right for _, right in rows]).mean()), 1)
    return scores
