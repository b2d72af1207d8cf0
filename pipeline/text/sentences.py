"""Dividing text into sentences."""

import re
from collections.abc import Iterator, Sequence

from pipeline.text.words import ends_sentence

LONGEST_SENTENCE = 80  # words; a longer run is cut into pieces
_WORD = re.compile(r"(\S+)(?P<gap>\s*)(?=(?P<next>\S?))")
_BULLET = re.compile(r"^(?:[-*•–]|#{1,6}|\d{1,2}[.)])\s+")
_CITATION = re.compile(r"\[(?:\d{1,3}|citation needed)\]")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, without the white space around it. A line's end ends one too.

    A full stop before a small letter is an abbreviation's, unless the sentence began with a small letter too.
    """
    first = None
    for word in _WORD.finditer(text):
        first = first or word
        goes_on = word["next"].islower() and not first[1].islower()
        if (
            not word["next"]
            or len(f"{word['gap']}.".splitlines()) > 1
            or (ends_sentence(word[1]) and not goes_on)
        ):
            yield first.start(), word.end(1)
            first = None


def sentence_starts(text: str) -> list[int]:
    """Cuts that tile the text: 0, and the start of each later sentence."""
    return [0, *[start for start, _ in sentence_spans(text)][1:]]


def sentences(knowledge: Sequence[str]) -> list[str]:
    """The sentences of any prose or list. Bullets, footnote marks, repeats and wordless lines go."""
    found: list[str] = []
    for line in (line for text in knowledge for line in _unwrapped(text).splitlines()):
        line = _CITATION.sub("", _BULLET.sub("", line.strip()))
        for words in (line[start:end].split() for start, end in sentence_spans(line)):
            found += (
                " ".join(words[i : i + LONGEST_SENTENCE]) for i in range(0, len(words), LONGEST_SENTENCE)
            )
    return [sentence for sentence in dict.fromkeys(found) if re.search(r"\w", sentence)]


def _unwrapped(text: str) -> str:
    """Join a line to the next where that goes on with its sentence, as in text copied from a PDF."""
    return re.sub(r"(?<=[\w,])[ \t]?\r?\n(?=[a-z](?![\w /-]{0,24}:\s))", " ", text)
