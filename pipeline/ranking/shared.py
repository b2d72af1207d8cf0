"""The features of a derivation that count in both directions, reading and writing.

They need no model, and they add up over segments. Every style is "styled", so taught styles need no weights
of their own.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from pipeline.text.measures import KNOWLEDGE_RELATED
from pipeline.text.words import content_words, ends_sentence, similarity, vocabulary, words
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

_LENGTH_LIMITS = (2, 4, 8, 15, 25)
_LENGTHS = ("1 word", "2 to 3 words", "4 to 7 words", "8 to 14 words", "15 to 24 words", "25 words or more")
_OPENERS = {
    "and": "and or",
    "but": "but so yet",
    "because": "because although though while since if when unless whereas until",
    "which": "which who whose where",
    "that": "that",
    "to": "to",
    "a pronoun": "i you he she it we they there",
}
_OPENER_OF = {word: name for name, members in _OPENERS.items() for word in members.split()}


def shared_features(text: str, segments: Sequence[Segment], turn: Turn) -> dict[str, float]:
    known = knowledge_words(turn.knowledge)
    parts = [segment_features(text, segment, known) for segment in segments]
    return summed([*parts, transition_features([segment.module for segment in segments], known)])


@lru_cache(maxsize=8)
def knowledge_words(knowledge: tuple[str, ...]) -> frozenset[str]:
    """A turn has many derivations, and its knowledge may be a whole article."""
    return vocabulary(knowledge)


def summed(parts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for part in parts:
        for name, value in part.items():
            total[name] += value
    return dict(total)


def kind(module: str) -> str:
    return module if module in (CONTEXT, PLAIN) else "styled"


def segment_features(text: str, segment: Segment, known: frozenset[str]) -> dict[str, float]:
    """A segment's length, the boundary that closes it, and its overlap with the knowledge."""
    piece = text[segment.start : segment.end]
    own = piece.split()
    features = {f"segment of {_LENGTHS[bisect_right(_LENGTH_LIMITS, len(own))]}": 1.0}
    if inside := sum(map(ends_sentence, own[:-1])):
        features["sentence end inside a segment"] = inside
    if own and segment.end < len(text):
        mark = _mark(own[-1])
        features[f"boundary after {mark}"] = 1.0
        following = words(text[segment.end : segment.end + 20])
        if mark != "a sentence" and following and following[0] in _OPENER_OF:
            features[f"boundary before {_OPENER_OF[following[0]]}"] = 1.0
    if known:
        features[f"{kind(segment.module)} segment with {_overlap(piece, known)}"] = 1.0
    return features


def transition_features(modules: Sequence[str], known: frozenset[str]) -> dict[str, float]:
    """Without knowledge there is one module, and so no choice to describe."""
    kinds = ["start", *map(kind, modules), "end"] if known else []
    return summed(
        {f"transition {before} → {after}": 1.0} for before, after in zip(kinds, kinds[1:], strict=False)
    )


def _mark(word: str) -> str:
    if ends_sentence(word):
        return "a sentence"
    last = word.rstrip("\"'”’")[-1:]
    return "a comma" if last == "," else "no punctuation" if last.isalnum() else "other punctuation"


def _overlap(piece: str, known: frozenset[str]) -> str:
    if not content_words(piece):
        return "no content words"
    share = similarity(piece, known)
    if share < KNOWLEDGE_RELATED:
        return "some knowledge words" if share else "no knowledge words"
    return "mostly knowledge words" if share < 1 else "only knowledge words"
