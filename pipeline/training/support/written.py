"""Claims that were written with their verdicts.

A block has `K:` knowledge, perhaps `Q:` a conversation for the lines after it, and a response on each line.
A mark opens each segment: [+] supported, [-] contradicted, [?] not in the knowledge, [0] no claim.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from pipeline.knowledge.findings import NO_CLAIM, SUPPORTED, VERDICTS
from pipeline.turns import Turn

FOLDER = Path(__file__).parent
_MARKS = dict(zip("+-?0", VERDICTS, strict=True))
Piece = tuple[str, Collection[str]]  # a segment's text, and the verdicts that count as right


@dataclass(frozen=True)
class Marked:
    turn: Turn
    spans: tuple[tuple[int, int, Collection[str]], ...]

    @property
    def faithful(self) -> bool:
        return all(not right or {SUPPORTED, NO_CLAIM} & set(right) for _, _, right in self.spans)

    @classmethod
    def of(cls, context: Sequence[str], knowledge: Sequence[str], pieces: Sequence[Piece]) -> "Marked":
        edges = [0, *accumulate(len(text) + 1 for text, _ in pieces)]
        turn = Turn(tuple(context), tuple(knowledge), " ".join(text for text, _ in pieces))
        edges[-1] -= 1
        return cls(turn, tuple(zip(edges, edges[1:], (right for _, right in pieces), strict=False)))


def written(split: str) -> list[Marked]:
    return [marked for file in sorted((FOLDER / split).glob("*.txt")) for marked in read(file)]


def read(file: Path) -> Iterator[Marked]:
    knowledge: list[str] = []
    context: list[str] = []
    for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
        if line.startswith("K: "):
            knowledge, context = line[3:].split(" ; "), []
        elif line.startswith("Q: "):
            context = line[3:].split(" / ")
        else:
            pieces = [(text.strip(), [_MARKS[mark]]) for mark, text in re.findall(r"\[(.)\]([^[]+)", line)]
            yield Marked.of(context, knowledge, pieces)
