"""Excel workbooks: the visible sheets that hold turns, as a person sees them."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns import limits
from pipeline.turns.columns import key, quoted, recognise, tagged
from pipeline.turns.formats import headers
from pipeline.turns.formats.headers import Line
from pipeline.turns.rows import BadRow, Layout, Reading, Row

SHEET_COLUMN = "sheet"
_FILLED_ROW = re.compile(rb"[^>]</[vt]>.*?(?:</row>|\Z)", re.DOTALL)
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+)(\d+):[A-Z]+(\d+)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, SyntaxError, OSError, TypeError,
           AttributeError, RuntimeError)  # fmt: skip

warnings.filterwarnings("ignore", module="openpyxl")  # about formatting that it would lose on saving


@dataclass(frozen=True)
class _Sheet:
    source: Any
    opening: list[Line]
    header: Line


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise SegueError(
            f"the file is not a readable xlsx workbook ({' '.join(str(error).split())})"
        ) from None


def read(data: bytes, layout: Layout) -> Reading:
    with _damage_named(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.limit_bytes(sum(member.file_size for member in archive.infolist()))
        if "[Content_Types].xml" not in archive.namelist():
            raise SegueError("the file is an archive; unpack it, and open the files inside")
        return _read(_worksheets(data), layout)


def _worksheets(data: bytes) -> list[Any]:
    from openpyxl.reader.excel import ExcelReader  # slow to import, and most files do not need it

    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.read_chartsheet = lambda *_: None  # it has no cells, and openpyxl fails on some
    reader.read()
    return reader.wb.worksheets


def _read(worksheets: Sequence[Any], layout: Layout) -> Reading:
    titles = tuple(sheet.title for sheet in worksheets)
    if layout.sheet is not None and layout.sheet not in titles:
        raise SegueError(f"there is no sheet {layout.sheet!r}; the sheets are {quoted(titles)}")
    hidden = [sheet.title for sheet in worksheets if sheet.sheet_state != "visible"]
    wanted = [title for title in titles if title not in hidden] if layout.sheet is None else [layout.sheet]
    sheets = []
    for source in worksheets:
        if source.title in wanted:
            opening = list(islice(_lines(source), headers.OPENING + max(layout.header or 0, 0)))
            if header := headers.find(opening, layout):
                sheets.append(_Sheet(source, opening, header))
    if not sheets:
        headers.required([], layout)
        raise SegueError(
            "the file has no rows" + f" but in the hidden sheets {quoted(hidden)}" * bool(hidden)
        )
    best = max(sheets, key=lambda sheet: (sheet.header.known(layout), len(sheet.header.filled)))
    used = [alike for sheet in sheets if (alike := _like(best, sheet))]
    _limit(used)
    several = len(used) > 1
    notes = [
        f"sheet {sheet.source.title!r}: " * several + note
        for sheet in used
        for note in headers.notes(sheet.header, sheet.opening, layout)
    ]
    if len(titles) > 1:
        read = [sheet.source.title for sheet in used]
        left = [title + " (hidden)" * (title in hidden) for title in titles if title not in read]
        note = f"read the sheet{'s' * several} {quoted(read)}"
        notes.insert(0, note + f"; did not read {quoted(left)}" * bool(left))
    return Reading(_rows(used), notes, best.header.number, titles)


def _like(best: _Sheet, sheet: _Sheet) -> _Sheet | None:
    """The sheet under the best one's column names, if it is a table of the same kind."""
    ours, theirs = recognise(best.header.filled), recognise(sheet.header.filled)
    names = {key(name): name for name in best.header.filled}
    same_fields = "response" in ours and "response" in theirs and len(theirs) > 1
    if not same_fields and names.keys() != set(map(key, sheet.header.filled)):
        return None
    if sheet is best:
        return sheet
    names |= {key(name): ours[field] for field, name in theirs.items() if field in ours}
    cells = [names.get(key(cell), cell) if cell.strip() else "" for cell in sheet.header.cells]
    return replace(sheet, header=Line(sheet.header.number, cells))


def _xml(sheet: _Sheet) -> bytes:
    with sheet.source._get_source() as file:
        return file.read()


def _limit(sheets: Sequence[_Sheet]) -> None:
    """Counted in the XML, which is far quicker than reading the cells. Formatted empty rows do not count."""
    rows = 0
    for sheet in sheets:
        filled = islice(_FILLED_ROW.finditer(_xml(sheet)), 2 * limits.MAX_ROWS + headers.OPENING)
        rows += sum(1 for _ in filled) - sum(line.number <= sheet.header.number for line in sheet.opening)
        limits.limit_shape(rows, sheet.header.extent)


def _rows(sheets: Sequence[_Sheet]) -> Iterator[Row | BadRow]:
    with _damage_named():
        for sheet in sheets:
            title = sheet.source.title
            for row in headers.named(sheet.header, _unmerged(sheet), limits.MAX_COLUMNS):
                if len(sheets) > 1 and isinstance(row, Row):
                    row = Row(row.number, tagged(row.cells, {SHEET_COLUMN: title}), title)
                yield row


def _lines(source: Any) -> Iterator[Line]:
    source.reset_dimensions()  # some programs record a wrong size
    for number, cells in enumerate(source.iter_rows(values_only=True), 1):
        limits.limit_lines(number)
        if cells.count(None) < len(cells):
            line = Line(number, [_text(cell) for cell in cells])
            if extent := line.extent:
                yield Line(number, line.cells[:extent])


def _unmerged(sheet: _Sheet) -> Iterator[Line]:
    """A cell merged down a column belongs to each of its rows."""
    from openpyxl.utils import column_index_from_string

    starts: dict[int, list[tuple[int, int]]] = {}
    for letters, top, bottom in map(re.Match.groups, _MERGED.finditer(_xml(sheet))):
        if int(bottom) > int(top) > sheet.header.number:
            starts.setdefault(int(top), []).append(
                (column_index_from_string(letters.decode()) - 1, int(bottom))
            )
    carried: dict[int, tuple[int, str]] = {}  # by column: the last row, and the text
    for line in _lines(sheet.source):
        cells = dict(enumerate(line.cells))
        carried |= {column: (last, cells.get(column, "")) for column, last in starts.get(line.number, ())}
        cells |= {column: text for column, (last, text) in carried.items() if last >= line.number}
        yield Line(line.number, [cells.get(column, "") for column in range(max(cells) + 1)])


def _text(cell: Any) -> str:
    """The text that a CSV of the same sheet would hold."""
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    if isinstance(cell, str) and "_x" in cell:  # Excel writes a carriage return as _x000D_
        from openpyxl.utils.escape import unescape

        cell = unescape(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "" if cell is None else str(cell)
