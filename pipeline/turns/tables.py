"""From a file's bytes to numbered rows of named cells, whatever the format."""

import gzip
import io
import re
import zlib
from pathlib import PurePath

from pipeline.errors import SegueError
from pipeline.turns.formats import delimited, parquet, records, workbooks
from pipeline.turns.limits import MAX_BYTES, limit_bytes, limit_shape
from pipeline.turns.rows import BadRow, Layout, Reading, Row, Table

# What people upload by mistake: what it is, how its name ends, and how its bytes begin.
_NOT_READ = (
    ("an image", "png jpg jpeg gif webp svg heic bmp tiff", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP"),
    ("a web page", "html htm mhtml", rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|table)[\s>]"),
    ("XML", "xml", rb"(\xef\xbb\xbf)?<\?xml"),
    ("a PDF", "pdf", rb"%PDF-"),
    ("a word processor's document", "doc docx odt rtf pages", rb"\{\\rtf"),
    ("an old, encrypted or non-Excel workbook", "xls xlsb ods numbers", rb"\xd0\xcf\x11\xe0"),
    ("an archive", "zip tar tgz 7z rar bz2 xz zst", rb"7z\xbc\xaf|\xfd7zXZ|\(\xb5/\xfd|.{257}ustar ? ?\x00"),
    ("a pickle", "pkl pickle", rb"\x80[\x02-\x05]"),
)


def read_table(data: bytes, name: str, layout: Layout | None = None) -> Table:
    """Reads CSV, TSV, xlsx, Parquet, JSON, JSON Lines or plain lines, gzipped or not."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix[1:]
    layout = layout or Layout()
    rows: list[Row | BadRow] = []
    columns: dict[str, object] = {}
    try:
        reading = _read(_decompressed(data), suffix, layout)
        for row in reading.rows:
            rows.append(row)
            if isinstance(row, Row):
                columns |= row.cells
            limit_shape(len(rows), len(columns))
        if not rows:
            raise SegueError("the file has no rows" + " below its header" * bool(reading.header))
    except SegueError as error:
        raise SegueError(f"{name}: {error}") from None
    return Table(name, tuple(columns), tuple(rows), tuple(reading.notes), reading.header, reading.sheets)


def _decompressed(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise SegueError(f"the gzip file is damaged ({error})") from None
    limit_bytes(len(data))
    return data


def _read(data: bytes, suffix: str, layout: Layout) -> Reading:
    for kind, suffixes, opening in _NOT_READ:
        if suffix in suffixes.split() or re.match(opening, data[:1000], re.DOTALL):
            raise SegueError(f"the file is {kind}; if it holds a table, save it as CSV, xlsx or JSON Lines")
    if data.startswith(b"PK\x03\x04"):
        return workbooks.read(data, layout)
    if suffix == "parquet" or data.startswith(b"PAR1\x15"):
        return parquet.read(data)
    _check_text(data)
    if suffix in ("csv", "tsv", "tab"):
        return delimited.read(data, layout)
    if suffix in ("json", "jsonl", "ndjson") or records.OPENING.match(data):
        return records.read(data, by_line=suffix != "json")
    return delimited.read(data, layout, maybe_prose=True)


def _check_text(data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SegueError(
            f"line {line} is not UTF-8 text; save the file as UTF-8 (Excel: CSV UTF-8)"
        ) from None
    if b"\0" in data[:4]:
        raise SegueError("the file is not UTF-8 text; save it as UTF-8 (Excel: CSV UTF-8)")
