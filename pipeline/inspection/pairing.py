"""Which responses answer the same turn, and which turns belong to one conversation."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from pipeline.turns import Turn
from pipeline.turns.columns import key as plain_name

_CONVERSATION = re.compile(
    r"(conv|convo|conversation|dialog|dialogue|chat|session|thread|episode)(id|idx|no)?"
)
_MOST_SYSTEMS = 20  # knowledge that more rows share, with no question, is a document and not a turn


@dataclass(frozen=True)
class Matching:
    """Rows that answer one turn have the same number. Numbers count up from 0, in the rows' order."""

    numbers: tuple[int, ...]
    by: str


def _plain(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())


def _id_and_text(turn: Turn) -> Hashable:
    """Unrelated files also count their rows from 1, so the id alone is not enough."""
    text = _plain(turn.context[-1:] or turn.knowledge)
    return text and (turn.id, text)


def _whole_turn(turn: Turn) -> Hashable:
    return (turn.context or turn.knowledge) and (_plain(turn.context), _plain(turn.knowledge))


def _named_id(turn: Turn) -> Hashable:
    """For systems that each had their own conversation, or summarised their own passages."""
    witness = _plain(turn.knowledge) if turn.context else "no context"
    return any(map(str.isalpha, turn.id)) and witness and (turn.id, witness)


def _row_number(turn: Turn) -> Hashable:
    return not (turn.context or turn.knowledge) and turn.id


# A way to know a turn (its key is falsy where it cannot tell), and the share of rows that it must match.
_WAYS: tuple[tuple[str, Callable[[Turn], Hashable], float], ...] = (
    ("id", _id_and_text, 0),
    ("context and knowledge", _whole_turn, 0),
    ("id", _named_id, 0),
    ("context", lambda turn: _plain(turn.context), 0.5),  # each system retrieved its own knowledge
    ("id or row number", _row_number, 0.9),
)


def matching(turns: Sequence[Turn]) -> Matching:
    """By the way that finds a partner for most rows. A looser way must find a tenth more than a stricter."""
    best: list[Hashable] = [None] * len(turns)
    most, chosen = 0, ""
    for name, key_of, least in _WAYS:
        keys = [key_of(turn) for turn in turns]
        counts = Counter(keys)
        crowd = max(len(turns) / 2, 2)  # what most of a file shares tells no turn from another
        shared = [
            key if 1 < counts[key] <= (crowd if turn.context else min(crowd, _MOST_SYSTEMS)) else None
            for key, turn in zip(keys, turns, strict=True)
        ]
        found = sum(map(bool, shared))
        if found > 1.1 * most and found >= least * len(turns):
            best, most, chosen = shared, found, name
    return Matching(numbered(key or row for row, key in enumerate(best)), chosen)


def numbered(keys: Iterable[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(key, len(numbers)) for key in keys)


def sample(turns: Sequence[Turn], size: int, seed: int = 0) -> list[int]:
    """The rows of turns drawn at random, each with all its answers: `size` rows at most, or else one turn."""
    answers = defaultdict(list)
    for row, number in enumerate(matching(turns).numbers):
        answers[number].append(row)
    chosen: list[int] = []
    for number in random.Random(seed).sample(range(len(answers)), min(size, len(answers))):
        if not chosen or len(chosen) + len(answers[number]) <= size:
            chosen += answers[number]
    return sorted(chosen)


def conversation_column(columns: Iterable[str]) -> str | None:
    """The first column with a usual name for a conversation's id."""
    return next((c for c in columns if _CONVERSATION.fullmatch(plain_name(c))), None)
