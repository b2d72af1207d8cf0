"""What the selector learns from and is measured on: turns whose right knowledge is known."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.generator.models import Models
from pipeline.knowledge import selection
from pipeline.knowledge.documents.tables import BETWEEN_FIELDS
from pipeline.knowledge.selection_features import TITLE
from pipeline.text.measures import f1, keeps_a_fact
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


def chat_cases(corpora: Corpora, split: str, size: int) -> Iterator[Case]:
    """Wizard has no candidates here, so its turns get their conversation's sentences and two strangers."""
    rng = random.Random(f"{split} {corpora.seed}")
    wizard = corpora.turns(f"wizard/{split}")
    pool = [sentence for turn in wizard for sentence in turn.knowledge]
    usable = [
        pair for pair in zip(wizard, sentences_of_conversation(wizard), strict=True) if pair[0].knowledge
    ]
    for turn, others in rng.sample(usable, 3 * size):
        knowledge = _shuffled([*turn.knowledge, *others, *rng.sample(pool, 2)], rng)
        yield Case(replace(turn, knowledge=knowledge), turn.knowledge)
    films = rng.sample(corpora.turns(f"cmu_dog/{split}"), 12 * size)
    for turn in [turn for turn in films if keeps_a_fact(turn.response, turn)][:size]:
        yield Case(turn, (_closest(turn.knowledge, turn.response),))


def recall(models: Models, cases: Sequence[Case], depths: Sequence[int] = (1,)) -> list[float]:
    """For each depth, the percentage of cases with a right sentence among so many of the likeliest."""
    hits = []
    for case in cases:
        ranked = sorted(selection.select(models, case.turn).sentences, key=lambda own: -own.probability)
        hits.append([case.is_right(sentence.text) for sentence in ranked])
    return [round(100 * sum(any(own[:depth]) for own in hits) / len(hits), 1) for depth in depths]


def _closest(texts: Sequence[str], response: str) -> str:
    """By F1; but never a title, which wins whenever the response names its subject."""
    return max(texts, key=lambda text: (not TITLE.match(text), f1(text, response)))


def _shuffled(texts: Sequence[str], rng: random.Random) -> tuple[str, ...]:
    return tuple(rng.sample(texts, len(texts)))
