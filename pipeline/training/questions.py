"""Examples for the generator from the question sets: `answers`, and the public FAQs."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pipeline.knowledge.findings import CHAT, DETAIL, NO, UNKNOWN, YES
from pipeline.text.questions import commitment
from pipeline.training import answers
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example, tidy
from pipeline.turns import CONTEXT, PLAIN, Turn

_BARE = re.compile("Yes,|No,")


def written(turns: Sequence[Turn]) -> list[Example]:
    """Each reply of these turns of `answers`, told its true kind."""
    return [
        Example.joined(replace(turn, extra={}), pieces, answers.answer_due(turn))
        for turn in turns
        for pieces in turn.extra["replies"].values()
    ]


def statement(example: Example) -> list[tuple[str, str]] | None:
    """The reply from its first knowledge segment on, if that can open a sentence and commits to nothing."""
    pieces = example.pieces
    first = next((i for i, (_, module) in enumerate(pieces) if module != CONTEXT), None)
    if first is None or (
        first and pieces[first - 1][0][-1] not in ".!" and not _BARE.fullmatch(pieces[0][0])
    ):
        return None
    text, module = pieces[first]
    text = text[0].upper() + text[1:]
    leans = text.startswith(("But ", "And ", "Still", "I only", "If ", "All I", "What I")) or commitment(text)
    return None if leans else [(text, module), *pieces[first + 1 :]]


def uncommitted(examples: Sequence[Example]) -> list[Example]:
    """Replies to questions without their yes or no, and told no kind: for when the reader is unsure."""
    return [
        Example.joined(e.turn, pieces)
        for e in examples
        if e.answer not in (CHAT, UNKNOWN) and (pieces := statement(e))
    ]


def planned(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Replies that go on to another detail of their knowledge in another style, as a plan may ask."""
    by_knowledge = defaultdict(list)
    for example in examples:
        by_knowledge[example.turn.knowledge].append(example)
    found = []
    for alike in by_knowledge.values():
        first = rng.choice(alike)
        others = [
            pieces[0]
            for other in alike
            if other.turn.context != first.turn.context and other.style != first.style
            if other.answer == DETAIL and (pieces := statement(other)) and len(pieces) == 1
        ]
        if others and first.answer in (DETAIL, YES, NO):
            found.append(Example.joined(first.turn, [*first.pieces, rng.choice(others)], first.answer))
    return found


def faq(corpora: Corpora, size: int) -> list[Example]:
    """People's questions with the FAQ's own answer, which gets back the Yes or No that the set cut."""
    turns = [turn for turn in corpora.turns("faq/train") if turn.extra.get("evidence") is not None]
    found = []
    for turn in random.Random(corpora.seed).sample(turns, min(size, len(turns))):
        kind, fact = answers.answer_due(turn), tidy(turn.knowledge[int(turn.extra["evidence"])])
        opening = [(f"{kind.capitalize()}.", CONTEXT)] if kind in (YES, NO) else []
        found.append(Example.joined(replace(turn, extra={}), [*opening, (fact, PLAIN)], kind))
    return found
