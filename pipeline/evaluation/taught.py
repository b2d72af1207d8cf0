"""Whether a style that is taught from a dozen examples still answers, and spells its own words."""

import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pipeline.decoding.replies import Request
from pipeline.evaluation import answering, writing
from pipeline.evaluation.tables import Figure
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.replying import shipped_ranker
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.samples import rewritten
from pipeline.teaching.worker import Worker
from pipeline.text.words import vocabulary, words
from pipeline.training import answers, questions
from pipeline.training.bulk import finished_attempts
from pipeline.training.examples import Progress
from pipeline.turns import PLAIN, Turn


@dataclass(frozen=True)
class Outcome:
    """One style's replies, as the ranker chose them or as first sampled. Figures are percentages."""

    style: str
    decoding: str
    figures: dict[str, Figure]
    replies: tuple[str, ...]


def trial_styles() -> dict[str, tuple[Turn, ...]]:
    stored = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: rewritten(responses) for name, responses in stored.items()}


def taught(models: Models, size: int, progress: Progress) -> Iterator[Outcome]:
    """Teaches each style with the defaults, installs none, and answers `size` turns of `answers/test`."""
    styles, turns = trial_styles(), writing.sample(answers.turns("test"), size, with_knowledge=True)
    names, ranker = (PLAIN, *styles), shipped_ranker(models)
    texts: dict[str, list[list[str]]] = {"ranked": [], "sampled": []}
    with tempfile.TemporaryDirectory(prefix="segue-measuring-") as scratch, ExitStack() as previews:
        for name, examples in styles.items():
            assignment = Assignment(kind="style", name=name, turns=examples, replace=True).checked()
            staged, _ = Worker(assignment, models, progress).train(Path(scratch))
            previews.enter_context(checkpoints.previewing(staged))
        for attempt in finished_attempts(models, [Request(turn, names) for turn in turns]):
            texts["sampled"].append([draft.text for draft in attempt.drafts()])
            texts["ranked"].append([reply.text for reply in attempt.replies(ranker)])
            progress("Answering", len(texts["ranked"]), len(turns))
    english = set(words(" ".join(own.turn.response for own in questions.written(answers.turns("train")))))
    for decoding, rows in texts.items():
        plain = [row[0] for row in rows]
        for name, replies in zip(names, zip(*rows, strict=True), strict=True):
            found = verdicts(replies, plain, turns, styles.get(name, ()), english)
            figures = {measure: writing.mean(values, 100) for measure, values in found.items() if values}
            yield Outcome(name, decoding, figures, replies)


def verdicts(
    replies: Sequence[str], plain: Sequence[str], turns: Sequence[Turn], examples: Sequence[Turn],
    english: set[str],
) -> dict[str, list[bool]]:  # fmt: skip
    """A reply `has_its_words` if it has one that the examples added to their turns, and the plain reply
    lacks. It is `garbled` if it has a word that is not in its turn, the examples or `english`."""
    added = {word for own in examples for word in vocabulary([own.response]) - _given(own)}
    known = english.union(*(words(own.response) for own in examples))
    new = [vocabulary([reply]) - _given(turn) for reply, turn in zip(replies, turns, strict=True)]
    return answering.verdicts(list(zip(replies, turns, strict=True))) | {
        "has_its_words": [bool(added & own - vocabulary([p])) for own, p in zip(new, plain, strict=True)],
        "garbled": [bool(own - known) for own in new],
    }


def _given(turn: Turn) -> frozenset[str]:
    return vocabulary(turn.knowledge + turn.context)
