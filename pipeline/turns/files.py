"""From rows to turns: the one reader behind every command and page."""

import ast
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns.columns import listing, map_columns
from pipeline.turns.tables import MAX_BYTES, BadRow, Table, read_table
from pipeline.turns.types import Turn

LONGEST_RESPONSE = 100_000  # characters


@dataclass(frozen=True)
class TurnFile:
    """The turns that could be read, the rows that could not, and the column used for each field."""

    turns: tuple[Turn, ...]
    bad_rows: tuple[BadRow, ...]
    columns: Mapping[str, str]


def read_turns(path: Path) -> list[Turn]:
    """Every turn of a file. The first bad row is an error; no column is required."""
    found = turns_of(open_table(path))
    if found.bad_rows:
        raise SegueError(f"{path.name}, {found.bad_rows[0]}")
    return list(found.turns)


def open_table(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SegueError(f"cannot read {path}: {error.strerror}") from None
    return read_table(data, path.name)


def turns_of(
    table: Table, columns: Mapping[str, str | None] | None = None, *, need_response: bool = False
) -> TurnFile:
    """`columns` names the column of any field (response, knowledge, context, id) that has an unusual one."""
    mapped = map_columns(table.columns, columns or {})
    if table.columns and need_response and "response" not in mapped:
        raise SegueError(f"{table.name} has no response column; {listing(table.columns)}")
    if table.columns and not mapped.keys() - {"id"}:
        raise SegueError(
            f"{table.name} has no context, knowledge or response column; {listing(table.columns)}"
        )
    turns, bad_rows = [], []
    for position, row in enumerate(table.rows, 1):
        if isinstance(row, BadRow):
            bad_rows.append(row)
            continue
        try:
            turn = _turn(row.cells, mapped, position)
            turns.append(checked(turn) if need_response else turn)
        except SegueError as error:
            bad_rows.append(BadRow(row.number, str(error)))
    return TurnFile(tuple(turns), tuple(bad_rows), mapped)


def checked(turn: Turn) -> Turn:
    """The turn, if it has a response that can be segmented."""
    if not turn.response.strip():
        raise SegueError("the response is empty")
    if (length := len(turn.response)) > LONGEST_RESPONSE:
        raise SegueError(f"the response has {length:,} characters, and the limit is {LONGEST_RESPONSE:,}")
    return turn


def _turn(cells: Mapping[str, Any], columns: Mapping[str, str], position: int) -> Turn:
    fields = {field: cells.get(column) for field, column in columns.items()}
    return Turn(
        context=_texts(fields.get("context"), "context"),
        knowledge=_texts(fields.get("knowledge"), "knowledge"),
        response=_text(fields.get("response"), "response"),
        id=_text(fields.get("id"), "id").strip() or str(position),
        extra={name: cell for name, cell in cells.items() if name not in columns.values() and cell != ""},
    )


def _text(cell: Any, field: str) -> str:
    if isinstance(cell, dict):  # a chat message
        cell = cell.get("content", cell.get("text", cell))
    if isinstance(cell, dict | list):
        raise SegueError(f"the {field} holds {'a list' if isinstance(cell, list) else 'an object'}, not text")
    return "" if cell is None else str(cell).replace("\r\n", "\n")


def _texts(cell: Any, field: str) -> tuple[str, ...]:
    """A list, a list written into one cell, or text with an item on each line."""
    items = cell if isinstance(cell, list) else _written_list(cell)
    if items is None:
        items = _text(cell, field).split("\n")
    return tuple(text for item in items if (text := _text(item, field).strip()))


def _written_list(cell: Any) -> list[Any] | None:
    """A list as JSON has it, or as pandas saves it in a CSV. Anything else, such as "[1]", is prose."""
    if isinstance(cell, str) and cell.strip().startswith("[") and cell.strip().endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            try:
                items = parse(cell.strip())
                json.dumps(items, ensure_ascii=False).encode()
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if isinstance(items, list) and all(isinstance(item, str | dict) for item in items):
                return items
    return None
