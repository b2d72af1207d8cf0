"""The words that a segment drew on: the content words that it shares with a source."""

from collections.abc import Iterable

from pipeline.text.words import FUNCTION_WORDS, WORD
from pipeline.turns import Segment


def linked_words(text: str, sources: Iterable[str], module: str) -> list[Segment]:
    """Where `text` has a content word of the sources, as spans of `module`. A plural matches its singular.

    It works both ways: on a segment with the knowledge as its source, and on the knowledge with the segment.
    """
    known = {_stem(word) for source in sources for word in WORD.findall(source)}
    found = (m for m in WORD.finditer(text) if m[0].lower() not in FUNCTION_WORDS and _stem(m[0]) in known)
    return [Segment(*match.span(), module) for match in found]


def _stem(word: str) -> str:
    return word.lower().replace(",", "").removesuffix("s")
