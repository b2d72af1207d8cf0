"""Writing rows so that a spreadsheet shows users' text as text."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

# What a spreadsheet would compute, and what looks as if it had been guarded already.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*+"|Infinity|NaN')
_VALID = {"Infinity": "1e999", "NaN": "null"}


def to_json(value: Any, ascii: bool = False) -> str:
    """JSON has no word for infinity, but any parser takes 1e999 for it, or for the largest number it has."""
    written = json.dumps(value, ensure_ascii=ascii)
    if "Infinity" not in written and "NaN" not in written:
        return written
    return _STRING_OR_CONSTANT.sub(lambda found: _VALID.get(found[0], found[0]), written)


def json_lines(rows: Sequence[Mapping[str, Any]]) -> bytes:
    return "".join(to_json(row) + "\n" for row in rows).encode()


def spreadsheet_csv(rows: Sequence[Mapping[str, str | float | None]]) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that could run as a formula gets an apostrophe in front."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    table: list[Sequence[str | float | None]] = [columns, *([row.get(c) for c in columns] for row in rows)]
    for cells in table:
        writer.writerow("'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)
    return out.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    """Undoes the apostrophe of `spreadsheet_csv`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
