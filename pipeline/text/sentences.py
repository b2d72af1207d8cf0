"""Dividing text into sentences."""

import re
from collections.abc import Sequence

from pipeline.text.words import ends_sentence

LONGEST_SENTENCE = 80  # words; a longer run is cut into pieces
_BULLET = re.compile(r"^(?:[-*•–]|#{1,6}|\d{1,2}[.)])\s+")
_CITATION = re.compile(r"\[(?:\d{1,3}|citation needed)\]")


def sentences(knowledge: Sequence[str]) -> list[str]:
    """Split at line ends and sentence ends. Bullets, footnote marks, repeats and wordless lines go."""
    found: list[str] = []
    for line in (line for text in knowledge for line in _unwrapped(text).splitlines()):
        words, first = _CITATION.sub("", _BULLET.sub("", line.strip())).split(), 0
        for i, word in enumerate(words, 1):
            closed = ends_sentence(word) and not "".join(words[i : i + 1])[:1].islower()
            if closed or i == len(words) or i - first == LONGEST_SENTENCE:
                found.append(" ".join(words[first:i]))
                first = i
    return [sentence for sentence in dict.fromkeys(found) if re.search(r"\w", sentence)]


def _unwrapped(text: str) -> str:
    """Join a line to the next where that goes on with its sentence, as in text copied from a PDF."""
    return re.sub(r"(?<=[\w,])[ \t]?\r?\n(?=[a-z](?![\w /-]{0,24}:\s))", " ", text)
