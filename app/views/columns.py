"""Uploading files of turns, and saying which row is the header and which column is which.

columns.uploader("Your examples", "teach.file")
turns = columns.turns("teach.file")                 # anywhere below it
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from app.views import escape
from pipeline.errors import SegueError
from pipeline.inspection.exports import is_export
from pipeline.inspection.sources import Source, distinct
from pipeline.turns import Layout, Table, Turn, read_table, turns_of
from pipeline.turns.fields import choices, columns_of
from pipeline.turns.limits import MAX_BYTES, MAX_ROWS
from pipeline.turns.rows import Row

T = TypeVar("T")
_SHOWN_COLUMNS = 40


@dataclass
class _Upload:
    """Kept apart from the widget, which forgets its files when the user visits another page."""

    name: str
    data: bytes
    key: str = field(default_factory=lambda: f"columns.{secrets.token_hex(8)}")
    memory: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remembered(self, what: str, given: object, work: Callable[[], T]) -> T | None:
        """The result of `work`, done again only when `given` changes. If it fails, the page says why."""
        if what not in self.memory or self.memory[what][0] != given:
            try:
                self.memory[what] = given, work()
            except SegueError as error:
                self.memory[what] = given, SegueError(str(error))  # without the frames, which hold the file
        if isinstance(result := self.memory[what][1], SegueError):
            st.error(escape.markdown(result))
            return None
        return result


def uploader(label: str, key: str, several: bool = False) -> None:
    def keep() -> None:
        chosen = st.session_state[key]
        files = chosen if several else [chosen] if chosen else []
        before = st.session_state.get(f"{key}.kept", {})
        st.session_state[f"{key}.kept"] = {
            file.file_id: before.get(file.file_id) or _Upload(file.name, file.getvalue()) for file in files
        }

    st.file_uploader(
        label, accept_multiple_files=several, key=key, on_change=keep, max_upload_size=MAX_BYTES // 10**6
    )


def _uploads(key: str) -> list[_Upload]:
    return list(st.session_state.get(f"{key}.kept", {}).values())


def name(key: str) -> str:
    """Of the uploaded files; empty if there are none."""
    return ", ".join(distinct([upload.name for upload in _uploads(key)]))


def forget(key: str) -> None:
    st.session_state.pop(f"{key}.kept", None)


def sources(key: str, use: Callable[[list[Source]], T]) -> T | None:
    """Draws a chooser for each file. Once each has a response column, gives what `use` makes of them."""
    uploads, found = _uploads(key), []
    for upload, title in zip(uploads, distinct([upload.name for upload in uploads]), strict=True):
        with st.container(border=True):
            if table := _table(upload, title):
                if is_export(table):
                    st.caption("An export from Segue: its segments and corrections open as they were saved.")
                found.append(Source(table, {}) if is_export(table) else _source(upload, table, several=True))
                if not found[-1].responses and not is_export(table):
                    st.info("Choose the column that holds the responses.")
    if not found or not all(source.responses or is_export(source.table) for source in found):
        return None
    return uploads[0].remembered("used", found, lambda: use(found))


def turns(key: str, need_response: bool = True) -> tuple[Turn, ...]:
    """Draws the chooser for a single file and says how it was read. There are no turns until it can be."""
    for upload in _uploads(key)[:1]:
        with st.container(border=True):
            if table := _table(upload, upload.name):
                return _turns(upload, _source(upload, table, several=False), need_response)
    return ()


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.caption(escape.markdown("\n".join(notes)))


def show_problems(problems: Sequence[str]) -> None:
    if count := len(problems):
        with st.expander(f"{count:,} row{'s' * (count > 1)} left out", count <= 5, icon=":material/warning:"):
            if count <= 5:
                st.text("\n".join(problems))
            else:
                st.dataframe({"Reason": problems})


def _turns(upload: _Upload, source: Source, need_response: bool) -> tuple[Turn, ...]:
    if need_response and not source.responses:
        st.info("Choose the column that holds the responses.")
        return ()
    chosen = {**source.columns, "response": next(iter(source.responses), None)}
    found = upload.remembered(
        "used", (source, need_response), lambda: turns_of(source.table, chosen, need_response=need_response)
    )
    if found is None:
        return ()
    show_notes(found.notes)
    show_problems([str(row) for row in found.bad_rows])
    return found.turns


def _kept(upload: _Upload, *parts: object) -> dict[str, Any]:
    return {"key": ".".join(map(str, (upload.key, *parts))), "persist_state": "session"}


def _table(upload: _Upload, title: str) -> Table | None:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    heading = bar.container(width="stretch")
    table = upload.remembered("table", None, lambda: read_table(upload.data, upload.name))
    if table and table.header is not None and not is_export(table):
        sheet = None
        if len(table.sheets) > 1:
            sheet = bar.selectbox(
                "Sheet",
                table.sheets,
                None,
                placeholder="Those with turns",
                width=200,
                **_kept(upload, "sheet"),
            )
        header = bar.number_input(
            "Header row", 0, MAX_ROWS, None, placeholder=str(table.header or "none"), width=150,
            help="The row that holds the columns' names, or 0 if none does.", **_kept(upload, "header"),
        )  # fmt: skip
        if (layout := Layout(header, sheet)) != Layout():
            table = upload.remembered(
                "laid out", layout, lambda: read_table(upload.data, upload.name, layout)
            )
    size = f": {len(table.rows):,} row{'s' * (len(table.rows) != 1)}" if table else ""
    heading.markdown(f"**{escape.markdown(title)}**{size}")
    return table


def _source(upload: _Upload, table: Table, several: bool) -> Source:
    """A chooser starts afresh when the columns change, or its likeliest column does."""
    names, shape = choices(table), hash(table.columns)
    first, *others = st.columns([3, 2, 2, 2])

    def choose(place: Any, field: str, usual: str | None) -> str | None:
        options = [None, *names]
        return place.selectbox(
            field.title(), options, options.index(usual), lambda name: "(none)" if name is None else name,
            **_kept(upload, shape, field, usual),
        )  # fmt: skip

    usual = columns_of(table)
    if several:
        responses = first.multiselect(
            "Response", names, usual.get("response"), **_kept(upload, shape, "responses"),
            help="Choose several where each column is one system's answer to the same turn.",
        )  # fmt: skip
    else:
        responses = list(filter(None, [choose(first, "response", usual.get("response"))]))
    usual = columns_of(table, {"response": next(iter(responses), None)})
    fields = ("knowledge", "context", "id")
    chosen = {
        field: choose(place, field, usual.get(field)) for place, field in zip(others, fields, strict=True)
    }
    opening = [row.cells for row in table.rows[:3] if isinstance(row, Row)]
    shown = table.columns[:_SHOWN_COLUMNS]
    st.dataframe([{name: str(cells.get(name, ""))[:200] for name in shown} for cells in opening])
    return Source(table, chosen, responses)
