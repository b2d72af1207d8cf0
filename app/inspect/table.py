"""A file's responses as a table to sort and search, with one row open below it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from app.inspect import response
from app.views import escape
from pipeline.inspection import statistics
from pipeline.inspection.results import Segmented
from pipeline.serving.jobs import Job

_TEXT_SHOWN = 400  # characters of a cell
_SHARE = partial(st.column_config.NumberColumn, format="%.2f", width="small")
_COLUMNS = {
    "id": st.column_config.Column(width="small"),
    "response": st.column_config.TextColumn(width=520),
    "modules": st.column_config.TextColumn(width=200),
    "pklg": _SHARE(help=response.PKLG_HELP),
    "lklg": _SHARE(help=response.LKLG_HELP),
    "probability": _SHARE(help="Of the ranker's reading. Sort by it to check the least sure first."),
}


def show(job: Job, results: Sequence[Segmented]) -> None:
    opened = f"inspect.row.{job.id}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search",
            placeholder="In the response, its turn or any column",
            key="inspect.search",
            persist_state="session",
        )
        module = st.selectbox(
            "With a segment of", statistics.modules_in(results), None, placeholder="any module", width=220
        )
    rows = [
        row
        for row, result in enumerate(results)
        if _matches(result, search.strip().casefold())
        and (not module or any(s.module == module for s in result.segments))
    ]
    if not rows:
        st.info("No response matches.")
        return

    def open_row(row: int) -> None:
        st.session_state[opened] = row

    key = f"inspect.table.{job.id}.{search}.{module}"

    def open_selected() -> None:
        for position, _ in st.session_state[key].selection.cells:
            open_row(rows[position])

    st.dataframe(
        _frame([results[row] for row in rows]), height=min(38 + 35 * len(rows), 283), placeholder="",
        hide_index=True, column_config=_COLUMNS, key=key, on_select=open_selected,
        selection_mode="single-cell",
    )  # fmt: skip
    place = rows.index(st.session_state[opened]) if st.session_state.get(opened) in rows else 0
    row = rows[place]
    with st.container(horizontal=True, vertical_alignment="center"):
        name = escape.markdown(results[row].turn.id[:60])
        st.markdown(f"**{name}** · {place + 1:,} of {len(rows):,}. Click a row to open it.", width="stretch")
        st.button("Previous", on_click=open_row, args=(rows[place - 1],), disabled=place == 0)
        st.button("Next", on_click=open_row, args=(rows[(place + 1) % len(rows)],), disabled=row == rows[-1])
    response.show(results[row], partial(job.subject.corrections.__setitem__, row), f"row-{row}")


def _matches(result: Segmented, wanted: str) -> bool:
    turn = result.turn
    texts = (turn.response, turn.id, *turn.context, *turn.knowledge, *turn.extra.values())
    return not wanted or any(wanted in statistics.cell_text(text).casefold() for text in texts)


def _frame(results: Sequence[Segmented]) -> pd.DataFrame:
    own = {
        "id": [r.turn.id for r in results],
        "response": ["| ".join(r.text[s.start : s.end] for s in r.segments)[:_TEXT_SHOWN] for r in results],
        "modules": [", ".join(s.module for s in r.segments[:20]) for r in results],
        "segments": [len(r.segments) for r in results],
        "pklg": [r.shares.pklg for r in results],
        "lklg": [r.shares.lklg for r in results],
        "probability": [r.probability for r in results],
        "corrected": [r.corrected for r in results],
    }
    frame = pd.DataFrame(own)
    frame["id"] = _sortable(frame["id"])
    for name in statistics.extra_columns(results):
        cells = pd.Series([statistics.cell_text(r.turn.extra.get(name))[:_TEXT_SHOWN] for r in results])
        frame[f"{name} (yours)" if name in own else name] = _sortable(cells)
    return frame


def _sortable(cells: pd.Series) -> pd.Series:
    """Numbers where every cell is one, written plainly, so that 9 sorts before 10 and "007" stays text."""
    plain = cells.str.fullmatch(r"(-?(0|[1-9][0-9]{0,11})(\.[0-9]+)?)?")
    return pd.to_numeric(cells) if plain.all() else cells
