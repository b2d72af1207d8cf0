"""From a file's bytes to numbered rows of named cells, whatever the format."""

import csv
import datetime
import gzip
import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from pipeline.errors import SegueError
from pipeline.turns.columns import recognise

MAX_BYTES = 200_000_000  # after decompression
MAX_ROWS = 200_000
_OPENING_ROWS = 30  # the header is looked for among these
_DELIMITERS = (",", ";", "\t", "|")

csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True)
class BadRow:
    """A row that could not be used. `number` is the one a spreadsheet or an editor shows beside it."""

    number: int
    reason: str

    def __str__(self) -> str:
        return f"row {self.number}: {self.reason}"


class Row(NamedTuple):
    number: int
    cells: dict[str, Any]


class _Line(NamedTuple):
    """A row of a spreadsheet before its cells have names."""

    number: int
    cells: Sequence[Any]


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: tuple[Row | BadRow, ...]


def read_table(data: bytes, name: str) -> Table:
    """Reads CSV, TSV, xlsx, JSON, JSON Lines or plain lines, gzipped or not."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    try:
        rows = tuple(islice(_rows(_decompressed(data), suffix), MAX_ROWS + 1))
        _limit_rows(len(rows))
        if not rows:
            raise SegueError("the file has no rows")
    except SegueError as error:
        raise SegueError(f"{name}: {error}") from None
    columns = dict.fromkeys(column for row in rows if isinstance(row, Row) for column in row.cells)
    return Table(name, tuple(columns), rows)


def limit_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise SegueError(f"the file holds more than {MAX_BYTES // 10**6} MB; split it")


def _limit_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise SegueError(f"the file has more than {MAX_ROWS:,} rows; split it")


def _decompressed(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise SegueError(f"the gzip file is damaged ({error})") from None
    limit_bytes(len(data))
    return data


def _rows(data: bytes, suffix: str) -> Iterable[Row | BadRow]:
    if suffix in (".xls", ".ods", ".numbers", ".parquet", ".pdf", ".docx", ".zip"):
        raise SegueError(f"{suffix} files are not read; save it as CSV, xlsx or JSON Lines")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SegueError(
            f"line {line} is not UTF-8 text; save the file as UTF-8 (Excel: CSV UTF-8)"
        ) from None
    if "\0" in text[:4]:
        raise SegueError("the file is not UTF-8 text; save it as UTF-8 (Excel: CSV UTF-8)")
    lines = io.StringIO(text, newline="").readlines()
    if suffix in (".csv", ".tsv", ".tab"):
        return _delimited(lines)
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(('{"', "[{")):
        return _json(text, lines, by_line=suffix != ".json")
    first = next((line for line in lines if line.strip()), "")
    if any(len(recognise(first.split(delimiter))) > 1 for delimiter in _DELIMITERS):
        return _delimited(lines)
    return (Row(n, {"response": line.strip()}) for n, line in enumerate(lines, 1) if line.strip())


def _json(text: str, lines: list[str], by_line: bool) -> Iterable[Row | BadRow]:
    try:
        document = _loads(text)
    except (ValueError, RecursionError) as error:
        if not by_line and getattr(error, "msg", "") != "Extra data":
            raise SegueError(f"the file is not valid JSON ({error})") from None
        _limit_rows(sum(not line.isspace() for line in lines))
        return (_json_line(n, line) for n, line in enumerate(lines, 1) if not line.isspace())
    if isinstance(document, dict) and not recognise(document).keys() - {"id"}:
        lists = [value for value in document.values() if isinstance(value, list)]  # {"data": [...]}
        document = lists[0] if len(lists) == 1 else document
    elif isinstance(document, dict) and isinstance(document.get("responses"), list):
        document = document["responses"]
    items = document if isinstance(document, list) else [document]
    _limit_rows(len(items))
    return (_json_row(n, item) for n, item in enumerate(items, 1))


def _loads(text: str) -> Any:
    return json.loads(text, parse_constant=lambda _: None)  # Python writes a missing value as NaN


def _json_line(number: int, line: str) -> Row | BadRow:
    try:
        return _json_row(number, _loads(line))
    except (ValueError, RecursionError) as error:
        return BadRow(number, f"not valid JSON ({getattr(error, 'msg', error)})")


def _json_row(number: int, item: Any) -> Row | BadRow:
    if not isinstance(item, dict | str):
        return BadRow(number, "not a JSON object")
    try:
        json.dumps(item, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return BadRow(number, "it holds half of a Unicode character (a lone surrogate)")
    cells = item if isinstance(item, dict) else {"response": item}
    return Row(number, {name.strip(): cell for name, cell in cells.items()})


def _split(lines: list[str], delimiter: str, quoted: bool) -> Iterator[_Line | BadRow]:
    """After a broken quotation, reading resumes on the next line, so that it swallows no other row."""
    start = number = 0
    while start < len(lines):
        reader = csv.reader(
            (lines[i] for i in range(start, len(lines))),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        used = 0
        try:
            for cells in reader:
                number, used = number + 1, reader.line_num
                if any(map(_filled, cells)):
                    yield _Line(number, cells)
            return
        except csv.Error:
            number, start = number + 1, start + used + 1
            yield BadRow(number, "a quotation mark is not closed, or not doubled inside a quoted cell")


def _delimited(lines: list[str]) -> Iterator[Row | BadRow]:
    def fit(delimiter: str) -> tuple[int, bool, int]:
        """Most usual names in the header, then rows no wider than it, then most columns."""
        opening = list(islice(_split(lines, delimiter, quoted=True), _OPENING_ROWS))
        header = _header(opening)
        if header is None:
            return -1, False, 0
        below = [line for line in opening if isinstance(line, _Line) and line.number > header.number]
        known, width = len(recognise(header.cells)), len(header.cells)
        if width == 1:  # one column: its commas are the text's own, whichever row they first appear in
            return known, not any(delimiter in line for line in lines), width
        return known, 2 * sum(len(line.cells) > len(header.cells) for line in below) <= len(below), width

    delimiter = max(_DELIMITERS, key=fit)
    rows = list(islice(_split(lines, delimiter, quoted=True), MAX_ROWS + _OPENING_ROWS))
    if delimiter == "\t" and any(isinstance(row, BadRow) for row in rows):  # TSV is often never quoted
        rows = list(islice(_split(lines, delimiter, quoted=False), MAX_ROWS + _OPENING_ROWS))
    return _named(rows)


def _workbook(data: bytes) -> Iterator[Row | BadRow]:
    """The sheet whose header has most of the usual names; of equals, the first."""
    import openpyxl  # slow to import, and most files do not need it

    def lines(sheet: Any) -> Iterator[_Line]:
        sheet.reset_dimensions()  # some programs record a wrong size
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if any(map(_filled, cells)):
                yield _Line(number, [_from_excel(cell) for cell in cells])

    def fit(sheet: Any) -> int:
        header = _header(list(islice(lines(sheet), _OPENING_ROWS)))
        return _header_fit(header)[0] if header else -1

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limit_bytes(sum(member.file_size for member in archive.infolist()))
            for member in archive.namelist():
                if member.startswith("xl/worksheets/"):
                    _limit_rows(archive.read(member).count(b"</row>") - 1)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return _named(list(lines(max(book.worksheets, key=fit))))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, OSError, TypeError) as error:
        raise SegueError(f"the file is not a readable xlsx workbook ({error})") from None


def _from_excel(cell: Any) -> Any:
    """Cells become the text that a CSV of the same sheet would hold."""
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        cell = cell.date()
    return "" if cell is None else str(cell)


def _filled(cell: Any) -> bool:
    return cell is not None and bool(str(cell).strip())


def _header_fit(line: _Line) -> tuple[int, int]:
    return len(recognise(line.cells)), sum(map(_filled, line.cells))


def _header(opening: Sequence[_Line | BadRow]) -> _Line | None:
    """The first row with most of the usual names; failing those, the first of the commonest width."""
    lines = [line for line in opening if isinstance(line, _Line)]
    if not lines:
        return None
    best = max(lines, key=_header_fit)
    if recognise(best.cells):
        return best
    width = Counter(_header_fit(line)[1] for line in lines).most_common(1)[0][0]
    return next(line for line in lines if _header_fit(line)[1] >= width)


def _named(lines: Sequence[_Line | BadRow]) -> Iterator[Row | BadRow]:
    header = _header(lines[:_OPENING_ROWS])
    if header is None:
        yield from (line for line in lines if isinstance(line, BadRow))
        return
    _limit_rows(sum(line.number > header.number for line in lines))
    names: dict[str, None] = {}
    for position, cell in enumerate(header.cells, 1):
        name = cell.strip() or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    for line in lines:
        if line.number <= header.number:
            continue
        if isinstance(line, BadRow):
            yield line
        elif any(map(_filled, line.cells[len(names) :])):
            yield BadRow(line.number, f"it has {len(line.cells)} cells, but the header has {len(names)}")
        elif line.cells != header.cells:  # files joined end to end repeat their header
            yield Row(line.number, dict.fromkeys(names, "") | dict(zip(names, line.cells, strict=False)))
