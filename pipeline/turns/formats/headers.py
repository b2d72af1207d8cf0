"""Finding the header of a grid, and naming the cells below it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.errors import SegueError
from pipeline.turns.columns import key, recognise
from pipeline.turns.limits import limit_shape
from pipeline.turns.rows import BadRow, Layout, Row

OPENING = 30  # the header is looked for among so many rows
_PREAMBLE = 5  # rows as wide as the table that may yet stand above its header
_NO_NAME = re.compile(r"[-+\d.,:/ ]+|.*[.!?]|.{61,}", re.DOTALL)  # a number, a date or a sentence


class Line(NamedTuple):
    """A row that holds something, before its cells have names."""

    number: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]

    @property
    def extent(self) -> int:
        """How far its last filled cell is from the left edge."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    @property
    def is_names(self) -> bool:
        return not any(map(_NO_NAME.fullmatch, self.filled))

    def known(self, layout: Layout) -> int:
        """How many of its cells are a usual name. One that the user asked for counts double."""
        asked = set(map(key, layout.names)) & set(map(key, self.filled)) if layout.names else ()
        return len(recognise(self.filled)) + 2 * len(asked)


def find(opening: Sequence[Line | BadRow], layout: Layout) -> Line | None:
    """The first row as wide as the table. Its shape decides, since any cell below may read "question"."""
    lines = [line for line in opening if isinstance(line, Line)]
    if not lines:
        return None
    if layout.header == 0:
        return Line(0, [""] * max(len(line.cells) for line in lines))
    if layout.header is not None:
        return next((line for line in lines if line.number == layout.header), None)
    extents = Counter(line.extent for line in lines if len(line.filled) > 1)
    width = max(extents, key=lambda extent: (extents[extent], extent), default=1)
    first = next(n for n, line in enumerate(lines) if line.extent >= width)

    def merit(line: Line) -> tuple[bool, bool, int, int]:
        """A header is narrower than its rows where their last cells have no name."""
        known = line.known(layout)
        return known > 1 or 2 * line.extent > width, known > 1 or line.is_names, known, line.extent

    header = max(lines[: first + 1], key=merit)
    if header.known(layout) > 1 or "response" in recognise(header.filled) and header.extent > 1:
        return header
    for line in lines[first + 1 : first + 1 + _PREAMBLE]:
        unmistakable = line.is_names and line.known(layout) >= max(min(width, 2), header.known(layout) + 1)
        if unmistakable and line is not lines[-1] and not _recurs(line, lines):
            return line
    return header


def _recurs(line: Line, lines: Sequence[Line]) -> bool:
    """Whether it shares a value with another row, as labels do and names do not."""
    others = (other.cells for other in lines if other.cells != line.cells)
    return any(a == b and a.strip() for cells in others for a, b in zip(line.cells, cells, strict=False))


def required(opening: Sequence[Line | BadRow], layout: Layout) -> Line:
    header = find(opening, layout)
    if header is None and layout.header:
        raise SegueError(f"row {layout.header} cannot be the header: it is empty, or there is no such row")
    return header or Line(0, [])


def notes(header: Line, opening: Sequence[Line | BadRow], layout: Layout) -> list[str]:
    if above := [line for line in opening if line.number < header.number]:
        first, last = above[0], above[-1]
        rows = f"row {first.number}" if first is last else f"rows {first.number} to {last.number}"
        start = f" ({' '.join(first.filled)[:40]!r})" if isinstance(first, Line) else ""
        return [f"skipped {rows}{start}, above the header in row {header.number}"]
    if layout.header is None and not header.is_names and not header.known(layout):
        return [f"row {header.number} is read as the header, though it looks like data"]
    return []


def named(header: Line, lines: Iterable[Line | BadRow], room: int) -> Iterator[Row | BadRow]:
    """The rows below the header. One that fills more than `room` cells has slipped, and is bad."""
    names: dict[str, None] = {}

    def widen(extent: int) -> None:
        limit_shape(columns=extent)
        for position in range(len(names) + 1, extent + 1):
            name = "".join(header.cells[position - 1 : position]).strip() or f"column {position}"
            while name in names:
                name = f"{name} ({position})"
            names[name] = None

    widen(header.extent)
    for line in lines:
        if line.number <= header.number:
            continue
        if isinstance(line, BadRow):
            yield line
        elif (extent := line.extent) > room:
            yield BadRow(line.number, f"it has {extent} cells, but the header has {room}")
        elif line.cells != header.cells:  # files joined end to end repeat their header
            if extent > len(names):
                widen(extent)
            yield Row(line.number, dict.fromkeys(names, "") | dict(zip(names, line.cells, strict=False)))
