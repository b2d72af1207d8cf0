"""Raw text to words. Punctuation is no part of a derivation, but each word remembers what precedes it."""

import re
import unicodedata
from dataclasses import dataclass

_MARKS = "\"'.,;:!?()[]{}-–—…„“”‘’«»/*"
_CLITIC = re.compile(r"'(s|t|n|k|m|r|ns|\d\d)\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"[^\W\d]{1,4}\.|(\w{1,4}\.){2,}")


@dataclass(frozen=True)
class Token:
    text: str
    start: int  # in characters
    end: int
    before: str  # the punctuation between the previous word and this one
    after: str


def is_word(text: str) -> bool:
    return bool(text.strip(_MARKS))


def tokenise(sentence: str) -> list[Token]:
    """Splits at spaces and peels punctuation off. Keeps `'s`, `dr.`, `Rai-gebouw` and `1,5` whole."""
    sentence = sentence.replace("’", "'")
    chunks = [
        chunk for chunk in re.finditer(r"(?:[^\s,;]|(?<=\d),(?=[\d-]))+", sentence) if is_word(chunk[0])
    ]
    spans = []
    for chunk in chunks:
        text, start = chunk[0], chunk.start()
        while text[0] in _MARKS and not _CLITIC.match(text):
            text, start = text[1:], start + 1
        core = text.rstrip(_MARKS)
        tail = text[len(core) :]
        ends_sentence = chunk is chunks[-1] and "." not in sentence[chunk.end() :]
        if tail in ("-", ",-") or (
            tail[:1] == "." and not ends_sentence and _ABBREVIATION.fullmatch(core + ".")
        ):
            core += tail if tail[0] != "." else "."
        spans.append((start, start + len(core)))
    edges = [0, *(edge for span in spans for edge in span), len(sentence)]
    gaps = ["".join(sentence[start:end].split()) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [
        Token(unicodedata.normalize("NFC", sentence[start:end]), start, end, gaps[i], gaps[i + 1])
        for i, (start, end) in enumerate(spans)
    ]
