"""Which column of a table feeds each field of a turn, going by its name and by what it holds."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns import chats
from pipeline.turns.cells import at, unwritten
from pipeline.turns.columns import FIELDS, is_usual, key, map_columns, quoted
from pipeline.turns.limits import MAX_COLUMNS
from pipeline.turns.rows import Row, Table

_LOOKED_AT = 100  # rows
_DEEPEST = 3
_MESSAGES = {"response": "assistant's", "knowledge": "system's and tools'", "context": "earlier"}


def _first_rows(table: Table) -> list[dict[str, Any]]:
    return [row.cells for row in table.rows[:_LOOKED_AT] if isinstance(row, Row)]


def choices(table: Table) -> list[str]:
    """The columns, and then what lies inside those that hold objects, such as `output.answer`."""

    def inside(cells: Mapping[str, Any], above: str, depth: int) -> Iterator[str]:
        for name, cell in cells.items():
            yield above + name
            if isinstance(cell, dict) and depth < _DEEPEST:
                yield from inside(cell, f"{above}{name}.", depth + 1)

    nested = (name for cells in _first_rows(table) for name in islice(inside(cells, "", 1), MAX_COLUMNS))
    return list(dict.fromkeys([*table.columns, *nested]))[: 2 * MAX_COLUMNS]


def _chats(table: Table, column: str) -> Iterator[list[dict[str, Any]]]:
    for cells in _first_rows(table):
        try:
            if chats.is_chat(cell := unwritten(at(cells, column))):
                yield cell
        except SegueError:
            continue  # reported with its row


def _is_empty(table: Table, column: str) -> bool:
    return all(row.cells.get(column) in (None, "", [], "[]") for row in table.rows if isinstance(row, Row))


def _holds_ids(table: Table, column: str) -> bool:
    """Whether a column such as "conversation" only numbers them."""
    if key(column) not in ("conversation", "dialogue", "dialog"):
        return False
    return all(re.fullmatch(r"[\w#./:-]*", str(cells.get(column))) for cells in _first_rows(table))


def columns_of(table: Table, chosen: Mapping[str, str | None] | None = None) -> dict[str, str]:
    """The user's choices, and the likeliest column for each other field. A chat log feeds three at once."""
    chosen, names = chosen or {}, choices(table)
    names = [name for name in names if name in chosen.values() or not _holds_ids(table, name)]
    mapped = map_columns(names, chosen)
    if "knowledge" not in chosen and "knowledge" in mapped and _is_empty(table, mapped["knowledge"]):
        empty = {name for name in table.columns if is_usual(name, "knowledge") and _is_empty(table, name)}
        other = map_columns([name for name in names if name not in empty - {*chosen.values()}], chosen)
        mapped = other if "knowledge" in other else mapped
    if "response" not in mapped and "response" not in chosen:
        # A chat that ends with the user is a context that still awaits its response.
        logs = (name for name in names if any(map(chats.is_answered, _chats(table, name))))
        if log := next(logs, None):
            mapped["response"] = log
    if "response" in mapped and any(len(chat) > 1 for chat in _chats(table, mapped["response"])):
        if "knowledge" not in chosen and mapped.get("knowledge", "source").lower() == "source":
            mapped["knowledge"] = mapped["response"]  # a chat corpus's "source" says where it was collected
        if "context" not in chosen:
            mapped["context"] = mapped["response"]
    return {field: mapped[field] for field in FIELDS if field in mapped}


def described(table: Table, columns: Mapping[str, str], responses: tuple[str, ...] = ()) -> list[str]:
    """Which columns were used for what, and which were not. `responses` are several systems' columns."""
    uses = []
    for field, name in columns.items():
        names = responses if field == "response" and responses else (name,)
        part = f"the {_MESSAGES[field]} messages in " if field != "id" and any(_chats(table, name)) else ""
        uses.append(f"{field} from {part}{quoted(names)}")
    unused = [name for name in table.columns if name not in (*columns.values(), *responses)]
    return ["; ".join(uses)] + [f"unused, but kept for grouping and export: {quoted(unused, 30)}"] * bool(
        unused
    )
