"""CSV, TSV, and text with a response on each line."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.turns import limits
from pipeline.turns.columns import recognise
from pipeline.turns.formats import headers
from pipeline.turns.formats.headers import Line
from pipeline.turns.rows import BadRow, Layout, Reading, Row

_DELIMITERS = (",", ";", "\t", "|")
_WIDEST_LINE = 200_000  # delimiters; a line with more is not split to find that it has too many columns

csv.field_size_limit(limits.MAX_BYTES)


def lines_of(data: bytes) -> list[str]:
    limits.limit_lines(data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n"))
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="").readlines()


def read(data: bytes, layout: Layout, maybe_prose: bool = False) -> Reading:
    lines = lines_of(data)
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(lines, delimiter, layout))
    quoted = _is_quoted(lines, delimiter, layout)
    opening = _opening(lines, delimiter, quoted, layout)
    header = headers.required(opening, layout)
    if maybe_prose and not _is_table(header, opening, lines, delimiter, layout):
        rows = (Row(n, {"response": line.strip()}) for n, line in enumerate(lines, 1) if line.strip())
        return Reading(rows, ["it has no header, so each line is read as a response"], header=0)
    notes = headers.notes(header, opening, layout)
    if not quoted:
        notes.append("its quotation marks do not enclose cells, so they are read as text")
    below = _below(header, opening)
    if below and all(
        row.extent == len(header.cells) + 1 and row.cells[0] == str(n) for n, row in enumerate(below, 1)
    ):
        header = Line(header.number, ["", *header.cells])  # R numbers the rows, and gives that column no cell
    room = len(header.cells) if header.number else limits.MAX_COLUMNS
    return Reading(headers.named(header, _split(lines, delimiter, quoted), room), notes, header.number)


def _split(lines: Sequence[str], delimiter: str, quoted: bool) -> Iterator[Line | BadRow]:
    """After a broken quotation, reading resumes on the next line, so that it swallows no other row."""

    def rest(start: int) -> Iterator[str]:
        for line in map(lines.__getitem__, range(start, len(lines))):
            if len(line) > _WIDEST_LINE and (count := line.count(delimiter)) > _WIDEST_LINE:
                limits.limit_shape(columns=count)
            yield line

    start = number = 0
    while start < len(lines):
        reader = csv.reader(
            rest(start),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        used = 0
        try:
            for cells in reader:
                number, used = number + 1, reader.line_num
                if any(map(str.strip, cells)):
                    yield Line(number, cells)
            return
        except csv.Error:
            number, start = number + 1, start + used + 1
            yield BadRow(number, "a quotation mark is not closed, or not doubled inside a quoted cell")


def _opening(lines: Sequence[str], delimiter: str, quoted: bool, layout: Layout) -> list[Line | BadRow]:
    size = headers.OPENING + min(max(layout.header or 0, 0), limits.MAX_ROWS)
    return list(islice(_split(lines, delimiter, quoted), size))


def _below(header: Line, opening: Sequence[Line | BadRow]) -> list[Line]:
    return [line for line in opening if isinstance(line, Line) and line.number > header.number]


def _is_even(header: Line, opening: Sequence[Line | BadRow]) -> bool:
    """Whether most rows have as many cells as the header."""
    below = _below(header, opening)
    return 2 * sum(len(line.cells) == len(header.cells) for line in below) > len(below)


def _is_own_names(header: Line, lines: Sequence[str], delimiter: str) -> bool:
    """Whether a row is several names. Prose has a space after its commas."""
    several = header.number > 0 and len(header.cells) > 1
    return several and header.is_names and f"{delimiter} " not in lines[header.number - 1]


def _fit(lines: Sequence[str], delimiter: str, layout: Layout) -> tuple[int, bool, bool, int]:
    """Most usual names in the header, then rows no wider than it, then a likely header, then most columns."""
    opening = _opening(lines, delimiter, True, layout)
    header = headers.find(opening, layout)
    if header is None:
        return -1, False, False, 0
    known, width, below = header.known(layout), len(header.cells), _below(header, opening)
    if width == 1:  # one column: its commas are the text's own, whichever row they first appear in
        return known, not any(delimiter in line for line in lines), header.is_names, width
    if not header.number:  # with no header to go by, a delimiter divides every row alike
        return known, all(len(line.cells) == width for line in below), True, width
    if _is_own_names(header, lines, delimiter) and _is_even(header, opening):
        known = max(known, 1)  # as good as a title such as "Replies" above it
    fits = 2 * sum(len(line.cells) > width for line in below) <= len(below)
    return known, fits, header is opening[0] or _is_own_names(header, lines, delimiter), width


def _is_quoted(lines: Sequence[str], delimiter: str, layout: Layout) -> bool:
    """TSV is often never quoted. Read as if it were, it breaks, or a cell swallows whole rows."""
    if delimiter != "\t" or not any('"' in line for line in lines):
        return True
    header = headers.find(_opening(lines, delimiter, False, layout), layout)
    if not header or header.number and all(cell[0] == cell[-1] == '"' for cell in header.filled):
        return True
    for row in islice(_split(lines, delimiter, quoted=True), limits.MAX_ROWS):
        if isinstance(row, BadRow):
            return False
        tabs = [line.count("\t") for line in "\t".join(row.cells).split("\n") if line.strip()]
        if len(tabs) > 1 and set(tabs) == {max(len(header.cells) - 1, 1)}:
            return False
    return True


def _is_table(
    header: Line, opening: Sequence[Line | BadRow], lines: Sequence[str], delimiter: str, layout: Layout
) -> bool:
    """For a file whose name does not say."""
    known = header.known(layout)
    if layout.header or known > 1:
        return True
    if not _is_even(header, opening):
        return False
    if len(header.cells) == 1:
        return header is opening[0] and "response" in recognise(header.cells)
    return delimiter == "\t" or _is_own_names(header, lines, delimiter)
