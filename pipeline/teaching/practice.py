"""Short plain replies of every kind, from `answers`, for a taught style to practise on."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice

from pipeline.knowledge.findings import CHAT, CORRECTION, DETAIL, NO, UNKNOWN, YES
from pipeline.ranking.writing.tact import is_grave
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentence_starts, sentences
from pipeline.text.words import FUNCTION_WORDS, WORD
from pipeline.training import answers
from pipeline.turns import CONTEXT, PLAIN, Turn

KINDS = (NO, UNKNOWN, YES, DETAIL, CHAT, CORRECTION, DETAIL)  # in the order in which they take turns
LONGEST_FACT, LONGEST_OPENING, LONGEST_SOURCE = 13, 8, 40  # words
_LEANING = ("but ", "and ", "still", "i only", "if ", "all i", "what i", "then ")


@dataclass(frozen=True)
class Practice:
    turn: Turn  # with its plain response
    kind: str  # of answer
    opening: str  # what the reply says to chat, or how it admits that it does not know
    fact: str  # as it would stand inside a sentence


def practice(
    count: int, rng: random.Random, kinds: Sequence[str] = KINDS, split: str = "train"
) -> list[Practice]:
    """The kinds take turns, so that a style keeps its yes, its no and its "I don't know"."""
    pools = {kind: cycle(rng.sample(own, len(own))) for kind, own in _by_kind(split).items()}
    return [next(pools[kind]) for kind in islice(cycle(kinds), count)]


@cache
def _by_kind(split: str) -> dict[str, list[Practice]]:
    usable = list(filter(None, map(_practice_of, answers.turns(split))))
    return {kind: [own for own in usable if own.kind == kind] for kind in dict.fromkeys(KINDS)}


def _practice_of(turn: Turn) -> Practice | None:
    """Of a plain reply with one short fact, on a matter that any style may take lightly.

    One that only admits its ignorance is given the first sentence of its knowledge.
    """
    kind, pieces = answers.answer_due(turn), turn.extra["replies"].get(PLAIN, [])
    if (
        not pieces
        or not turn.knowledge
        or len(" ".join(turn.knowledge + turn.context).split()) > LONGEST_SOURCE
    ):
        return None
    opening = pieces[0][0] if pieces[0][1] == CONTEXT else ""
    stated = [(sentences(turn.knowledge)[0], PLAIN)] if kind == UNKNOWN else pieces[bool(opening) :]
    if [module for _, module in stated] != [PLAIN]:
        return None
    text = stated[0][0]
    if len(text.split()) > LONGEST_FACT or not text.endswith(".") or sentence_starts(text)[1:]:
        return None
    fact = text if opening.endswith(",") and kind != UNKNOWN else _inside_a_sentence(text, turn)
    if not fact or fact.lower().startswith(_LEANING) or commitment(fact) or is_grave(turn):
        return None
    if kind not in (CHAT, UNKNOWN):
        opening = ""
    elif len(opening.split()) > LONGEST_OPENING or not opening.endswith((".", "!")):
        return None
    if kind == UNKNOWN and commitment(opening) != UNKNOWN:
        return None
    return Practice(Turn(turn.context, turn.knowledge, turn.response), kind, opening, fact[:-1])


def _inside_a_sentence(text: str, turn: Turn) -> str | None:
    """None where the turn does not show whether the first word is a name."""
    first, given = WORD.findall(text)[0], " ".join(turn.knowledge + turn.context)
    if (
        first == "I"
        or re.search(rf"[a-z,] {re.escape(first)}\b", given)
        and first.lower() not in FUNCTION_WORDS
    ):
        return text
    if first.lower() in FUNCTION_WORDS.union(WORD.findall(given)):
        return text[0].lower() + text[1:]
    return None
