"""A file's responses as a table to sort, search and filter, with one row open below it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from app.inspect import response
from app.views import escape
from pipeline.inspection import statistics
from pipeline.inspection.results import Segmented
from pipeline.inspection.verdicts import GRAVEST_FIRST
from pipeline.serving.inspections.inspection import Inspection
from pipeline.text.display.verdicts import SIGNS

Results = Mapping[int, Segmented]  # by row
Order = tuple[str | None, bool]  # a column, and whether it descends
IN_FILE: Order = None, False
ORDERS: dict[Order, str] = {
    IN_FILE: "As in the file",
    ("faithfulness", False): "Least faithful first",
    ("probability", False): "Least sure first",
}
_TEXT_SHOWN = 400  # characters of a cell
_SHARE = partial(st.column_config.NumberColumn, format="%.2f", width="small")
_COLUMNS = {
    "id": st.column_config.Column(width="small"),
    "response": st.column_config.TextColumn(width=480),
    "faithfulness": _SHARE(help=response.FAITHFULNESS_HELP, width=105),
    "verdict": st.column_config.TextColumn(help="The gravest of its segments'."),
    "modules": st.column_config.TextColumn(width=160),
    "pklg": _SHARE(help=response.PKLG_HELP),
    "lklg": _SHARE(help=response.LKLG_HELP),
    "probability": _SHARE(help="Of the ranker's reading."),
}


@dataclass(frozen=True)
class View:
    """Which rows the table has, and in what order."""

    search: str = ""
    module: str | None = None
    verdict: str | None = None
    order: Order = IN_FILE

    def rows(self, results: Results) -> list[int]:
        found = {row: result for row, result in results.items() if self._has(result)}
        column, descending = self.order
        if column is None or not found or column not in (frame := _frame(found)):
            return list(found)
        return frame.sort_values(column, ascending=not descending, kind="stable").index.tolist()

    def _has(self, result: Segmented) -> bool:
        turn, wanted = result.turn, self.search.strip().casefold()
        texts = (turn.response, turn.id, *turn.context, *turn.knowledge, *turn.extra.values())
        return (
            (not wanted or any(wanted in statistics.cell_text(text).casefold() for text in texts))
            and (not self.module or any(s.module == self.module for s in result.segments))
            and (not self.verdict or any(s.verdict == self.verdict for s in result.supports))
        )


def show(inspection: Inspection, results: Results, done: int) -> None:
    key = f"inspect.table.{inspection.id}"
    view = _controls(results, key)
    rows, opened = _held(view, results, done, key), f"{key}.row"
    if not rows:
        st.info("No response matches.")
        return

    def open_row(row: int) -> None:
        st.session_state[opened] = row

    def clicked() -> None:
        selection = st.session_state[f"{key}.{view}"].selection
        for position, _ in selection.cells:
            open_row(rows[position])
        for column in selection.columns:
            st.session_state[f"{key}.order"] = column, view.order == (column, False)

    # A table that sorts itself does not tell the server. One whose columns can be selected leaves it to us.
    st.dataframe(
        _frame({row: results[row] for row in rows}).reset_index(drop=True),
        height=min(38 + 35 * len(rows), 283), placeholder="", hide_index=True, column_config=_COLUMNS,
        key=f"{key}.{view}", on_select=clicked, selection_mode=["single-cell", "single-column"],
    )  # fmt: skip
    place = rows.index(st.session_state[opened]) if st.session_state.get(opened) in rows else 0
    open_row(row := rows[place])
    with st.container(horizontal=True, vertical_alignment="center", key="open-row"):
        name = escape.markdown(results[row].turn.id[:60])
        hint = "Click a row to open it, or a heading to sort."
        st.markdown(f"**{name}** · {place + 1:,} of {len(rows):,}. {hint}", width="stretch")
        st.button("Previous", on_click=open_row, args=(rows[place - 1],), disabled=place == 0)
        st.button("Next", on_click=open_row, args=(rows[(place + 1) % len(rows)],), disabled=row == rows[-1])
    response.show(results[row], partial(inspection.correct, row), f"row-{row}", inspection.heading.weights)


def _controls(results: Results, key: str) -> View:
    """Each file has its own. A choice stays on offer when the last row that had it is corrected."""

    def choose(label: str, name: str, options: list[Any], **looks: Any) -> Any:
        chosen = st.session_state.get(f"{key}.{name}")
        options = options if chosen is None or chosen in options else [*options, chosen]
        return st.selectbox(label, options, key=f"{key}.{name}", persist_state="session", width=210, **looks)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search", placeholder="In the response, its turn or any column", key=f"{key}.search",
            persist_state="session",
        )  # fmt: skip
        modules = statistics.modules_in(list(results.values()))
        return View(
            search,
            choose("With a segment of", "module", modules, index=None, placeholder="any module"),
            choose("With the verdict", "verdict", list(GRAVEST_FIRST), index=None, placeholder="any verdict"),
            choose("Order", "order", list(ORDERS), format_func=_order_name),
        )


def _order_name(order: Order) -> str:
    return ORDERS.get(order) or f"{order[0]} {'↓' if order[1] else '↑'}"


def _held(view: View, results: Results, done: int, key: str) -> list[int]:
    """A correction moves no row and removes none, so that Next neither skips a row nor repeats one."""
    old_view, old_done, rows = st.session_state.get(f"{key}.held", (None, 0, []))
    if (view, done) != (old_view, old_done):
        opened = st.session_state.pop(f"{key}.row", None)
        rows = view.rows(results)
        st.session_state[f"{key}.held"] = view, done, rows
        if view == old_view:  # more results have come
            st.session_state[f"{key}.row"] = opened
    return rows


def _frame(by_row: Results) -> pd.DataFrame:
    results = list(by_row.values())
    own = {
        "id": [r.turn.id for r in results],
        "response": ["| ".join(r.text[s.start : s.end] for s in r.segments)[:_TEXT_SHOWN] for r in results],
        "faithfulness": pd.Series([r.faithfulness for r in results], dtype=float),
        "verdict": list(map(_gravest, results)),
        "modules": [", ".join(s.module for s in r.segments[:20]) for r in results],
        "segments": [len(r.segments) for r in results],
        "pklg": pd.Series([r.shares.pklg for r in results], dtype=float),
        "lklg": pd.Series([r.shares.lklg for r in results], dtype=float),
        "probability": [r.probability for r in results],
        "corrected": [r.corrected for r in results],
    }
    frame = pd.DataFrame(own)
    frame["id"] = _sortable(frame["id"])
    for name in statistics.extra_columns(results):
        cells = pd.Series([statistics.cell_text(r.turn.extra.get(name))[:_TEXT_SHOWN] for r in results])
        frame[f"{name} (yours)" if name in own else name] = _sortable(cells)
    return frame.set_axis(list(by_row))


def _gravest(result: Segmented) -> str | None:
    verdict = min((support.verdict for support in result.supports), key=GRAVEST_FIRST.index, default=None)
    return verdict and f"{SIGNS[verdict]} {verdict}"


def _sortable(cells: pd.Series) -> pd.Series:
    """Numbers where every cell is one, written plainly, so that 9 sorts before 10 and "007" stays text."""
    plain = cells.str.fullmatch(r"(-?(0|[1-9][0-9]{0,11})(\.[0-9]+)?)?")
    return pd.to_numeric(cells) if plain.all() else cells
