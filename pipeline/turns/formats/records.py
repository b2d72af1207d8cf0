"""JSON and JSON Lines, in the shapes that evaluation tools and pandas write."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns import limits
from pipeline.turns.cells import TEXT_KEYS
from pipeline.turns.chats import is_chat
from pipeline.turns.columns import is_usual, quoted, recognise
from pipeline.turns.formats.delimited import lines_of
from pipeline.turns.rows import BadRow, Reading, Row

OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{\[]|\[\s*"[^\n]*"\s*[,\]])')
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+([^\r\n]*+)\s*+")
_UP_TO_A_VALUE = rb'(?:"(?:[^"\\\n]++|\\.)*+"?|[^",\[{]++)*+[,\[{]'
_SPACE = re.compile(r"\s*")
# Python writes a missing value as NaN.
_DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))
loads = _DECODER.decode


def read(data: bytes, by_line: bool) -> Reading:
    """`by_line` says what the file's name suggests, which matters only where it is not valid as a whole."""
    _limit_values(data, 2 * limits.MAX_CELLS)
    if not _opens_with_a_record(data):
        _limit_values(data, limits.MAX_CELLS)
        try:
            documents = list(_documents(data.decode("utf-8-sig")))
        except (ValueError, RecursionError) as error:
            if not by_line:
                raise SegueError(f"the file is not valid JSON ({error})") from None
        else:
            items, notes = _records(documents[0]) if len(documents) == 1 else (documents, [])
            limits.limit_shape(rows=len(items))
            return Reading((record(n, item) for n, item in enumerate(items, 1)), notes)
    lines = lines_of(data)
    limits.limit_shape(rows=sum(not line.isspace() for line in lines))
    return Reading(_line(n, line) for n, line in enumerate(lines, 1) if not line.isspace())


def _limit_values(data: bytes, most: int) -> None:
    """Parsed, a value may take thirty times the bytes that it is written in, so they are counted first."""
    if sum(map(data.count, b",[{")) > most and re.match(rb"(?:%b){%d}+" % (_UP_TO_A_VALUE, most + 1), data):
        raise SegueError(f"the file has more than {most:,} values; split it")


def _opens_with_a_record(data: bytes) -> bool:
    """Whether the first of several lines is whole in itself."""
    first = _FIRST_LINE.match(data)
    if not first or first.end() == len(data):
        return False
    _limit_values(first[1], limits.MAX_CELLS)
    try:
        loads(first[1].decode())
    except (ValueError, RecursionError):
        return False
    return True


def _documents(text: str) -> Iterator[Any]:
    """One, or several one after another, as jq prints them."""
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        document, end = _DECODER.raw_decode(text, space.end())
        yield document


def _records(document: Any) -> tuple[list[Any], list[str]]:
    """The rows of a document, and a note on what lay around them."""
    if isinstance(document, list) and not is_chat(document):
        return document, []
    if not isinstance(document, dict) or not document:
        return [document], []
    limits.limit_shape(rows=len(document))
    if (rows := _from_pandas(document)) is not None:
        return rows, []
    if (name := _list_of_rows(document)) is None:
        return [document], []
    others = [other for other in document if other != name]
    return document[name], [f"read the rows under {name!r}; did not read {quoted(others)}"] * bool(others)


def _from_pandas(document: dict[str, Any]) -> list[Any] | None:
    """A table by columns, by index, or split into names and values."""
    values, usual = list(document.values()), recognise(document)
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        limits.limit_shape(len(data), len(names))
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    if all(isinstance(value, dict) for value in values):
        index = values[0]
        limits.limit_shape(rows=len(index))
        if recognise(index) and not usual or not usual and not any(map(str.isdigit, index)):
            return [row if "id" in recognise(row) else {"id": name, **row} for name, row in document.items()]
        if index.keys().isdisjoint(TEXT_KEYS) and all(value.keys() & index.keys() for value in values):
            rows = list(dict.fromkeys(row for value in values for row in value))
            limits.limit_shape(len(rows), len(document))
            if all(map(str.isdigit, rows)):
                rows.sort(key=lambda row: (len(row), row))
            return [{name: column.get(row) for name, column in document.items()} for row in rows]
    if len(values) > 1 and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        limits.limit_shape(len(values[0]), len(document))
        if "response" in usual or not usual and not any(isinstance(item, dict) for item in values[0][:1]):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def _list_of_rows(document: dict[str, Any]) -> str | None:
    """The key that holds the rows, as in {"data": [...]}. None if the document is itself a row."""
    usual = recognise(document).keys() - {"id"}
    if isinstance(document.get("responses"), list):
        return "responses"
    if "response" in usual or any(map(is_chat, document.values())):
        return None
    lists = {
        name: value for name, value in document.items() if isinstance(value, list) and not is_usual(name)
    }
    fields = {name: recognise(rows[0]) for name, rows in lists.items() if rows and isinstance(rows[0], dict)}
    best = max(fields, key=lambda name: ("response" in fields[name], len(fields[name])), default=None)
    if best is not None and (not usual or "response" in fields[best]):
        return best
    return next(iter(lists)) if len(lists) == 1 and not usual else None


def _line(number: int, line: str) -> Row | BadRow:
    try:
        return record(number, loads(line))
    except (ValueError, RecursionError) as error:
        return BadRow(number, f"not valid JSON ({getattr(error, 'msg', error)})")


def record(number: int, item: Any) -> Row | BadRow:
    if isinstance(item, str):
        item = {"response": item}
    elif is_chat(item):
        item = {"messages": item}
    if not isinstance(item, dict):
        return BadRow(number, "not a JSON object")
    limits.limit_shape(columns=len(item))
    try:
        json.dumps(item, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return BadRow(number, "it holds half of a Unicode character (a lone surrogate)")
    except RecursionError:
        return BadRow(number, "it is nested too deeply")
    return Row(number, {sys.intern(name.strip()): cell for name, cell in item.items()})
