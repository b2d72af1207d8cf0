"""The `answers` corpus: model-written questions and replies. GUIDE.md has the format and the aims."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.knowledge.findings import CORRECTION, DETAIL
from pipeline.turns import CONTEXT, PLAIN, Turn

FOLDER = Path(__file__).parent
_KINDS = {"wh": DETAIL, "wrong": CORRECTION}  # the corpora's names, where the reader's differ
_MARK = re.compile(r"\[([cks])\]")
_REPLY = re.compile(r"([a-z]+): (\[[cks]\].+)")


@cache
def turns(split: str) -> list[Turn]:
    """`extra` has the `kind`, and `replies`: for each style, its (text, module) pieces. Some have none."""
    return [turn for file in sorted((FOLDER / split).glob("*.txt")) for turn in read(file)]


def part(turn: Turn) -> str:
    """The name of the file that the turn is from."""
    return turn.id.partition("-")[0]


def answer_due(turn: Turn) -> str:
    """The reader's name for the kind of a turn of this corpus, or of a public question set."""
    return _KINDS.get(turn.extra["kind"], turn.extra["kind"])


def read(file: Path) -> Iterator[Turn]:
    blocks = re.split(r"(?m)^K:", file.read_text(encoding="utf-8"))[1:]
    for block, text in enumerate(blocks):
        known, *asked = re.split(r"(?m)^Q ", text)
        knowledge = tuple(filter(None, known.strip().split(" ; ")))
        for number, lines in enumerate(asked):
            question, *written = lines.strip().splitlines()
            kind, _, said = question.partition(": ")
            replies = dict(_reply(line, file) for line in written)
            response = " ".join(piece for piece, _ in replies.get(PLAIN, ()))
            name = f"{file.stem}-{block}-{number}"
            yield Turn(
                tuple(said.split(" / ")), knowledge, response, name, {"kind": kind, "replies": replies}
            )


def _reply(line: str, file: Path) -> tuple[str, list[tuple[str, str]]]:
    if not (match := _REPLY.fullmatch(line)):
        raise SegueError(f"{file.name} has a line that is neither a question nor a marked reply: {line!r}")
    style, marked = match[1], _MARK.split(match[2])
    modules = {"c": CONTEXT, "k": PLAIN, "s": style}
    return style, [
        (text.strip(), modules[mark]) for mark, text in zip(marked[1::2], marked[2::2], strict=True)
    ]
