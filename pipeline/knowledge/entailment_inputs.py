"""What the entailment model reads, defined once for training and serving."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from pipeline.knowledge.entailment_model import LONGEST
from pipeline.text.words import ends_sentence

CLS, SEP, UNKNOWN = 1, 2, 3
LEAD_IN, TEXT = 36, 96  # tokens at most; the knowledge has the rest
_WORD = re.compile(r"\S+\s*")
_GOES_ON = re.compile(r"[a-z](?![\w /-]{0,24}:\s)")  # a line that is no new field, as in text from a PDF


@dataclass(frozen=True)
class Pair:
    """A text to hold against the knowledge. `lead_in` is what was said before, and is not itself judged."""

    knowledge: str
    lead_in: str
    text: str


@dataclass(frozen=True)
class Encoded:
    ids: tuple[int, ...]
    ends: tuple[int, ...]  # the character where each of the text's tokens ends

    @property
    def text(self) -> slice:
        return slice(-1 - len(self.ends), -1)


def joined(knowledge: Sequence[str]) -> str:
    """Sentences as prose, and fields with a semicolon between them."""
    pieces = [" ".join(piece.split()) for piece in knowledge if piece.strip()]
    return " ".join(p if p.endswith(tuple(".!?;")) else f"{p} ;" for p in pieces).removesuffix(" ;")


class Pieces:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True

    def count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def room(self, lead_in: str, text: str) -> int:
        """How many tokens of knowledge can be read with these."""
        return LONGEST - 4 - min(self.count(lead_in), LEAD_IN) - min(self.count(text), TEXT)

    def sentences(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each sentence, line or field stands. One that is too long to be read whole comes in parts."""
        start = len(text) - len(text.lstrip())
        for match in _WORD.finditer(text):
            word, after = match[0].rstrip(), match.end()
            new_line = "\n" in match[0] and not _GOES_ON.match(text, after)
            numbering = match.start() == start and re.fullmatch(r"\d{1,2}\.", word) and not new_line
            if after == len(text) or ((ends_sentence(word) or word == ";" or new_line) and not numbering):
                yield from self._parts(text, start, match.start() + len(word.rstrip(";")))
                start = after

    def _parts(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        end = start + len(text[start:end].rstrip())
        if end - start <= 20 * TEXT and self.count(text[start:end]) <= TEXT:
            yield from [(start, end)] if re.search(r"\w", text[start:end]) else []
            return
        middle, quarter = (start + end) // 2, (end - start) // 4
        cuts = (text.rfind(gap, middle - quarter, middle + quarter) + len(gap) for gap in ("; ", ", ", " "))
        cut = next((at for at in cuts if at > middle - quarter), middle)
        yield from self._parts(text, start, cut)
        yield from self._parts(text, cut, end)

    def encode(self, pair: Pair) -> Encoded:
        """What is too long keeps its end if it was said, and its start if it is knowledge."""
        knowledge, lead_in, text = (
            self._tokenizer.encode(part, add_special_tokens=False)
            for part in (pair.knowledge, pair.lead_in, pair.text)
        )
        # A user's "[SEP]" must not divide the parts.
        known, before, own = ([max(i, UNKNOWN) for i in part.ids] for part in (knowledge, lead_in, text))
        said = [*([*before[-LEAD_IN:], SEP] if before else []), *own[-TEXT:], SEP]
        ids = (CLS, *known[: LONGEST - 2 - len(said)], SEP, *said)
        return Encoded(ids, tuple(end for _, end in text.offsets[-TEXT:]))
