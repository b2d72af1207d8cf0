"""The measures of a reply. docs/results.md defines each in words."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from pipeline.errors import SegueError
from pipeline.text.words import numbers, similarity, vocabulary, words
from pipeline.turns import CONTEXT, Segment, Turn
from pipeline.turns.types import several, text_of, texts_of

KNOWLEDGE_RELATED = 0.5  # the similarity from which a segment counts as knowledge
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


@dataclass(frozen=True)
class Shares:
    """The share of a response's segments (pklg) and words (lklg) that are knowledge.

    `pklg` and `lklg` go by similarity and are None without knowledge; the other two go by module.
    """

    pklg: float | None
    lklg: float | None
    pklg_module: float
    lklg_module: float


def shares(text: str, segments: Sequence[Segment], knowledge: Sequence[str]) -> Shares:
    pieces = [text[segment.start : segment.end] for segment in segments]
    lengths = [len(piece.split()) for piece in pieces]

    def of(related: list[bool]) -> tuple[float, float]:
        related_words = sum(n for n, is_related in zip(lengths, related, strict=True) if is_related)
        return sum(related) / max(len(pieces), 1), related_words / max(sum(lengths), 1)

    by_module = of([segment.module != CONTEXT for segment in segments])
    if not any(sentence.strip() for sentence in knowledge):
        return Shares(None, None, *by_module)
    known = vocabulary(knowledge)
    return Shares(*of([similarity(piece, known) >= KNOWLEDGE_RELATED for piece in pieces]), *by_module)


def f1_words(text: str) -> list[str]:
    """ParlAI's normalisation: lower case, punctuation to spaces, no articles."""
    return [word for word in _PUNCTUATION.sub(" ", text.lower()).split() if word not in ("a", "an", "the")]


def f1(reply: str, response: str) -> float:
    """ParlAI's unigram F1, from 0 to 1."""
    ours, theirs = (Counter(f1_words(text_of(text, "reply or response"))) for text in (reply, response))
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0


def ngrams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]


def copied(reply: str, knowledge: str | Sequence[str]) -> float:
    """The share of the reply's word 4-grams that are in the knowledge."""
    known = set(ngrams(words(" ".join(texts_of(knowledge, "knowledge"))), 4))
    grams = ngrams(words(text_of(reply, "reply")), 4)
    return sum(gram in known for gram in grams) / len(grams) if grams else 0.0


def facts_kept(reply: str, turn: Turn) -> int:
    """How many of the reply's content words are in the knowledge and not in the context."""
    new = vocabulary(_turn(turn).knowledge) - vocabulary(turn.context)
    return len(vocabulary([text_of(reply, "reply")]) & new)


def keeps_a_fact(reply: str, turn: Turn) -> bool:
    return facts_kept(reply, turn) >= 2


def invents_a_number(reply: str, turn: Turn) -> bool:
    return bool(numbers(text_of(reply, "reply")) - numbers(" ".join(_turn(turn).knowledge + turn.context)))


def _turn(turn: object) -> Turn:
    if not isinstance(turn, Turn):
        raise SegueError(f"this measure takes a Turn, not {type(turn).__name__}")
    return turn


def opening(reply: str) -> tuple[str, ...]:
    return tuple(_PUNCTUATION.sub("", reply.lower()).split()[:3])


def commonest_opening(replies: Sequence[str]) -> float:
    """The share of replies that begin with the most frequent first three words."""
    openings = Counter(opening(text_of(reply, "reply")) for reply in several(replies))
    return max(openings.values()) / openings.total() if openings else 0.0


def distinct(replies: Sequence[str], n: int) -> float:
    """Distinct-n: the share of all the replies' n-grams that are different."""
    if not isinstance(n, Integral) or n < 1:
        raise SegueError(f"an n-gram has 1 word or more, not {n!r}")
    grams = [gram for reply in texts_of(replies, "reply") for gram in ngrams(f1_words(reply), n)]
    return len(set(grams)) / len(grams) if grams else 0.0
