"""What the selector learns from and is measured on: turns whose right knowledge is known."""

import heapq
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pipeline.generator.models import Models
from pipeline.knowledge import selection
from pipeline.knowledge.documents.tables import BETWEEN_FIELDS
from pipeline.knowledge.findings import Selection
from pipeline.knowledge.selection_features import DEFINITION, TITLE, stems
from pipeline.text.measures import f1, facts_kept
from pipeline.text.words import words
from pipeline.training import answers
from pipeline.training.corpora import Corpora, sentences_of_conversation
from pipeline.turns import Turn


@dataclass(frozen=True)
class Case:
    """A turn, and the texts of its knowledge that are right to cite: none, where nothing fits."""

    turn: Turn
    right: tuple[str, ...]

    def is_right(self, cited: str) -> bool:
        """The knowledge is read as any pasted text is, so a cited sentence may be part of a right text."""
        return any(f" {' '.join(words(cited))} " in f" {' '.join(words(text))} " for text in self.right)


def marked(turns: Sequence[Turn], column: str) -> list[Case]:
    """The turns that give, in `column`, the index or indices of their right knowledge."""
    indices = [turn.extra.get(column) for turn in turns]
    return [
        Case(turn, tuple(turn.knowledge[i] for i in (own if isinstance(own, list) else [own])))
        for turn, own in zip(turns, indices, strict=True)
        if own not in (None, [])
    ]


def faq_cases(corpora: Corpora, split: str) -> list[Case]:
    """Each answerable question, with all the answers about its place, shuffled."""
    rng, turns = random.Random(split), corpora.turns(f"faq/{split}")
    places: dict[str, dict[str, None]] = {}
    for turn in turns:
        places.setdefault(turn.extra.get("place", ""), {}).update(dict.fromkeys(turn.knowledge))
    return [
        replace(
            case,
            turn=replace(case.turn, knowledge=_shuffled([*places[case.turn.extra.get("place", "")]], rng)),
        )
        for case in marked(turns, "evidence")
    ]


def after_another_question(cases: Sequence[Case]) -> list[Case]:
    """So that a new matter is not taken for a follow-up."""
    return [
        replace(case, turn=replace(case.turn, context=(*old.turn.context, *old.right, *case.turn.context)))
        for old, case in zip(cases, cases[1:], strict=False)
        if old.turn.extra.get("place", "") == case.turn.extra.get("place", "") and old.right != case.right
    ]


def without_the_answer(cases: Sequence[Case]) -> list[Case]:
    rests = [tuple(text for text in case.turn.knowledge if text not in case.right) for case in cases]
    return [
        Case(replace(case.turn, knowledge=rest), ()) for case, rest in zip(cases, rests, strict=True) if rest
    ]


def answers_cases(split: str, size: int, rng: random.Random) -> tuple[list[Case], list[Case]]:
    """Each turn's knowledge among two others; and its questions, with only those others."""
    turns = [
        turn
        for turn in answers.turns(split)
        if turn.knowledge and turn.response and turn.extra["kind"] != "unknown"
    ]
    answered, unanswered = [], []
    known = list(dict.fromkeys(turn.knowledge for turn in turns))
    for turn in rng.sample(turns, size):
        others = [text for k in rng.sample(known, 2) if k != turn.knowledge for text in k]
        own = [passage.text for _, passage in selection.gathered(turn)]
        own = own[len(own) > 4 :]  # a sheet's first field only names its subject
        best = _closest(own, turn.response)
        knowledge = (*turn.knowledge, *others) if rng.random() < 0.5 else (*others, *turn.knowledge)
        answered.append(Case(replace(turn, knowledge=knowledge), (best,)))
        if others and turn.extra["kind"] != "chat":
            unanswered.append(Case(replace(turn, knowledge=tuple(others)), ()))
    return answered, unanswered


def unsettled_cases(split: str) -> list[Case]:
    """Follow-ups that stay on the subject, and that the knowledge does not answer."""
    turns = answers.turns(split)
    return [
        Case(turn, ())
        for turn in turns
        if turn.extra["kind"] == "unknown" and turn.knowledge and turn.context[1:]
    ]


def table_cases(split: str, rng: random.Random) -> list[Case]:
    """A fact sheet as one row among rows of other names, asked about by name, by "it", and by "and ...?"."""
    sheets = {turn.knowledge for turn in answers.turns(split) if len(turn.knowledge) > 4}
    fields = [[field.partition(": ")[::2] for field in sheet] for sheet in sorted(sheets)]
    names = [sheet[0][1] for sheet in fields if re.fullmatch(r"\w+( \w+){0,2}", sheet[0][1])]
    cases = []
    for (kind, _), *others in fields if len(set(names)) > 3 else []:
        old, new, *_ = named = rng.sample(sorted(set(names)), 4)
        rows = {
            name: BETWEEN_FIELDS.join(f"{label}: {value}" for label, value in [(kind, name), *others])
            for name in named
        }
        (label, value), (second, _) = rng.sample(others, 2)
        before = (
            f"What is the {label.lower()} of {old}?",
            rng.choice([f"It is {value}.", f"{old} has {value}."]),
        )
        for context, name in (
            (before[:1], old),
            ((*before, rng.choice(["And its {}?", "What about the {}?"]).format(second.lower())), old),
            ((*before, rng.choice(["And {}?", "What about {}?"]).format(new)), new),
        ):
            cases.append(Case(Turn(context, _shuffled([*rows.values()], rng)), (rows[name],)))
    return cases


def wizard_cases(corpora: Corpora, split: str, size: int) -> Iterator[Case]:
    """Wizard has no candidates here, so they are gathered as its speakers' were: the sentences of the
    topic, with the one that opens it, and definitions that a search for the last two utterances finds."""
    rng, turns = random.Random(f"{split} {corpora.seed}"), corpora.turns(f"wizard/{split}")
    pool = sorted({text for turn in (*turns, *corpora.turns("wizard/train")) for text in turn.knowledge})
    search, define = _searcher(pool), _searcher([text for text in pool if DEFINITION.match(text)])
    usable = [pair for pair in zip(turns, sentences_of_conversation(turns), strict=True) if pair[0].knowledge]
    for turn, others in rng.sample(usable, len(usable))[:size]:
        topic = " ".join([*turn.knowledge, *others])
        found = [*turn.knowledge, *others, *define(topic, 2), *search(topic, 12)]
        found += [text for said in turn.context[-2:] for text in (*define(said, 7), *search(said, 5))]
        yield Case(replace(turn, knowledge=_shuffled([*dict.fromkeys(found)], rng)), turn.knowledge)


def _searcher(texts: Sequence[str]) -> Callable[[str, int], list[str]]:
    """Finds so many of the texts that share the most, and the rarest, words with a query."""
    having = defaultdict(list)
    for text in texts:
        for stem in stems(text):
            having[stem].append(text)

    def search(query: str, size: int) -> list[str]:
        scores: dict[str, float] = defaultdict(float)
        for own in (having[stem] for stem in sorted(stems(query))):
            for text in own:
                scores[text] += math.log(len(texts) / len(own))
        return heapq.nlargest(size, scores, scores.__getitem__)

    return search


def film_cases(corpora: Corpora, split: str, size: int) -> list[Case]:
    """The turns of CMU_DoG that use a fact, with the sentence that is closest to the response."""
    turns = corpora.turns(f"cmu_dog/{split}")
    shuffled = random.Random(f"{split} {corpora.seed}").sample(turns, len(turns))
    used = islice((turn for turn in shuffled if facts_kept(turn.response, turn) >= 3), size)
    return [Case(turn, (_closest(turn.knowledge, turn.response),)) for turn in used]


def likeliest(found: Selection) -> tuple[str, ...]:
    return tuple(own.text for own in sorted(found.sentences, key=lambda own: -own.probability))


def recall(models: Models, cases: Sequence[Case], depths: Sequence[int] = (1,)) -> list[float]:
    """For each depth, the percentage of cases with a right sentence among so many of the likeliest."""
    hits = [[*map(case.is_right, likeliest(selection.select(models, case.turn)))] for case in cases]
    return [round(100 * sum(any(own[:depth]) for own in hits) / len(hits), 1) for depth in depths]


def _closest(texts: Sequence[str], response: str) -> str:
    """By F1; but never a title, which wins whenever the response names its subject."""
    return max(texts, key=lambda text: (not TITLE.match(text), f1(text, response)))


def _shuffled(texts: Sequence[str], rng: random.Random) -> tuple[str, ...]:
    return tuple(rng.sample(texts, len(texts)))
