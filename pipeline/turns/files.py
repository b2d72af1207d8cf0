"""From rows to turns: the one reader behind every command and page."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns import chats
from pipeline.turns.cells import at, text, texts, unwritten
from pipeline.turns.columns import listing, tagged
from pipeline.turns.fields import choices, columns_of, described
from pipeline.turns.limits import MAX_BYTES, limit_cells, limit_shape
from pipeline.turns.rows import BadRow, Layout, Table
from pipeline.turns.tables import read_table
from pipeline.turns.types import Turn

CONVERSATION_COLUMN = "conversation id"
LONGEST_RESPONSE = 100_000  # characters


@dataclass(frozen=True)
class TurnFile:
    """The turns that could be read, the rows that could not, and the column used for each field."""

    turns: tuple[Turn, ...]
    bad_rows: tuple[BadRow, ...]
    columns: Mapping[str, str]
    notes: tuple[str, ...] = ()  # how the file was read, a line each


def read_turns(path: str | os.PathLike[str]) -> list[Turn]:
    """Every turn of a file. The first bad row is an error; no column is required."""
    if not isinstance(path, str | os.PathLike):
        raise SegueError(f"read_turns takes a file's path, not {type(path).__name__}")
    table = open_table(Path(path))
    found = turns_of(table)
    if found.bad_rows:
        raise SegueError(f"{table.name}, {found.bad_rows[0]}")
    return list(found.turns)


def open_table(path: Path, layout: Layout | None = None) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SegueError(f"cannot read {path}: {error.strerror}") from None
    return read_table(data, path.name, layout)


def turns_of(
    table: Table, columns: Mapping[str, str | None] | None = None, *, need_response: bool = False
) -> TurnFile:
    """`columns` names the column of any field (response, knowledge, context, id) that has an unusual one."""
    try:
        mapped = columns_of(table, columns)
    except SegueError as error:
        raise SegueError(f"{table.name}: {error}") from None
    if table.columns and need_response and "response" not in mapped:
        raise SegueError(f"{table.name} has no response column; {listing(choices(table))}")
    if table.columns and not mapped.keys() - {"id"}:
        raise SegueError(
            f"{table.name} has no context, knowledge or response column; {listing(choices(table))}"
        )
    turns: list[Turn] = []
    bad_rows, items = [], 0
    for found in _found(table, mapped, need_response):
        if isinstance(found, BadRow):
            bad_rows.append(found)
            continue
        turns.append(found)
        items += len(found.context) + len(found.knowledge)
        try:  # a chat log holds more turns than rows, and each repeats what came before it
            limit_shape(rows=len(turns))
            limit_cells(items)
        except SegueError as error:
            raise SegueError(f"{table.name}: taken turn by turn, {error}") from None
    return TurnFile(tuple(turns), tuple(bad_rows), mapped, (*table.notes, *described(table, mapped)))


def _found(table: Table, columns: Mapping[str, str], need_response: bool) -> Iterator[Turn | BadRow]:
    positions: Counter[str] = Counter()
    for row in table.rows:
        positions[row.sheet] += 1
        if isinstance(row, BadRow):
            yield row
            continue
        try:
            for turn in _turns(row.cells, columns, positions[row.sheet]):
                yield checked(turn) if need_response else turn
        except SegueError as error:
            yield BadRow(row.number, str(error), row.sheet)
        except RecursionError:
            yield BadRow(row.number, "it is nested too deeply", row.sheet)


def checked(turn: Turn) -> Turn:
    """The turn, if it has a response that can be segmented."""
    if not turn.response.strip():
        raise SegueError("the response is empty")
    if (length := len(turn.response)) > LONGEST_RESPONSE:
        raise SegueError(f"the response has {length:,} characters, and the limit is {LONGEST_RESPONSE:,}")
    return turn


def _turns(cells: Mapping[str, Any], columns: Mapping[str, str], position: int) -> Iterator[Turn]:
    """A row's turn, or all those of its chat."""
    fields = {field: at(cells, column) for field, column in columns.items()}
    context, knowledge, response = (unwritten(fields.get(f)) for f in ("context", "knowledge", "response"))
    row = Turn(
        knowledge=chats.knowledge(knowledge) if chats.is_chat(knowledge) else texts(knowledge, "knowledge"),
        id=text(fields.get("id"), "id").strip() or str(position),
        extra={name: cell for name, cell in cells.items() if name not in columns.values() and cell != ""},
    )
    if not chats.is_chat(response):
        yield replace(
            row, context=texts(context, "context"), response=text(fields.get("response"), "response")
        )
        return
    whole, count = len(response) > 1, 0  # a single message only completes the context column
    own_context, own_knowledge = (whole and chats.is_chat(cell) for cell in (context, knowledge))
    before = () if own_context else texts(context, "context")
    extra = tagged(row.extra, {CONVERSATION_COLUMN: row.id}) if whole else row.extra
    for count, turn in enumerate(chats.turns(response), 1):
        yield Turn(
            context=before + turn.context if "context" in columns else (),
            knowledge=turn.knowledge if own_knowledge else row.knowledge,
            response=turn.response,
            id=f"{row.id}-{count}" if whole else row.id,
            extra=extra,
        )
    if not count:
        raise SegueError("the assistant says nothing in this chat")
