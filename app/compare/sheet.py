"""The style sheet: a list of questions, the grid of their replies by style, and its downloads."""

from collections.abc import Iterator

import streamlit as st

from app import model, report
from app.compare.cards import citation_html, heading_html, reply_html, shortened
from app.compare.details import knowledge_html, settings_html
from app.compare.inputs import INPUTS, request_of
from app.compare.verdict import badge_html
from app.views import escape, uploads
from pipeline.errors import SegueError
from pipeline.serving.service import Busy
from pipeline.serving.style_sheet import Row, Sheet, questions_of, typed_from, workbook

_SHEET, _RUNNING = "compare._sheet", "compare._running"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def panel() -> None:
    st.text_area(
        "Questions",
        height="content",
        placeholder="One question a line\nThen: a follow-up to the line above",
        help="A line that begins with `Then:` is a follow-up. One with `Reply:` gives what was answered.",
        **INPUTS.widget("questions"),
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Make the style sheet", type="primary", icon=":material/table:", on_click=_start)
        uploads.zone(":material/upload_file: Add a file of questions", "questions", _add)
    uploads.refusals("questions")


def _add(data: bytes, name: str) -> None:
    INPUTS.update(questions=f"{INPUTS['questions'].strip()}\n{typed_from(data, name)}".strip())


def _start() -> None:
    st.session_state[_RUNNING] = True
    st.session_state.pop(_SHEET, None)
    uploads.forget_refusals()


def _asked() -> Sheet:
    if not (INPUTS["styles"] or INPUTS["plan"]):
        raise SegueError("choose at least one style")
    base = request_of(INPUTS.values() | {"conversation": (), "answer": None})
    sheet = Sheet(base, questions_of(INPUTS["questions"]))
    if not sheet.total:
        raise SegueError("type at least one question, or add a file of them")
    return sheet


def show() -> None:
    """A sheet keeps the inputs that it was started with, and outlasts any other click."""
    if _SHEET not in st.session_state:
        if not st.session_state.pop(_RUNNING, False):
            st.info(
                "List some questions and press **Make the style sheet**: each is answered in every style."
            )
            return
        st.session_state.update({_SHEET: _asked(), _RUNNING: True})
    sheet: Sheet = st.session_state[_SHEET]
    running, summary, grid = st.empty(), st.empty(), st.empty()
    if st.session_state[_RUNNING] and sheet.next_request():
        with running.container(horizontal=True, vertical_alignment="center"):
            progress, status = st.container().empty(), st.container(width="content").empty()
            st.button("Stop", on_click=st.session_state.update, args=({_RUNNING: False},))
        while request := sheet.next_request():
            done = len(sheet.rows)
            progress.progress(done / sheet.total, f"Question {done + 1} of {sheet.total}")
            grid.html(grid_html(sheet))
            try:
                sheet.add(request, model.answer(request, status=status))
            except Busy:
                raise
            except SegueError as error:
                sheet.add(request, problem=str(error))
    running.empty()
    with summary.container(key="sheet-summary"):
        _summary(sheet)
    grid.html(grid_html(sheet))


def _summary(sheet: Sheet) -> None:
    with st.container(horizontal=True, vertical_alignment="top"):
        st.html(summary_html(sheet))
        if sheet.next_request():
            st.button("Go on", on_click=st.session_state.update, args=({_RUNNING: True},))
        st.download_button(
            "Download as a spreadsheet",
            lambda: workbook(sheet),
            "segue-style-sheet.xlsx",
            _XLSX,
            on_click="ignore",
            icon=":material/download:",
        )
        with st.container(width="content"):
            report.download_button("A style sheet", lambda: report_parts(sheet), "segue-style-sheet.html")
    try:
        asked = _asked()
        current = (asked.base, asked.questions) == (sheet.base, sheet.questions)
    except SegueError:
        current = False
    if not current:
        st.warning("The inputs have changed since this sheet was made. Press **Make the style sheet** again.")


def summary_html(sheet: Sheet) -> str:
    gaps = "".join(
        f'<li>{escape.html(row.question)} <span class="quiet">({escape.html(row.gap)})</span></li>'
        for row in sheet.rows
        if row.gap
    )
    return f'<div class="sheet-summary"><b>{sheet.summary()}</b><ul>{gaps}</ul></div>'


def grid_html(sheet: Sheet) -> str:
    return f'<div class="sheet">{"".join(_row_html(row) for row in sheet.rows)}</div>'


def _row_html(row: Row) -> str:
    after = f"after “{shortened(row.history[-1], 120)}”" if row.history else ""
    cells = "".join(
        f'<div class="sheet-cell"><p><b>{heading_html(r.request, r.style)}</b></p>'
        f"{reply_html(r)}{citation_html(r)}</div>"
        for r in row.replies
    )
    return (
        f'<div class="sheet-row"><div class="sheet-question"><b>{escape.html(row.question)}</b>'
        f"{badge_html(row.replies[0]) if row.replies else ''}"
        f'<span class="quiet">{escape.html(row.problem or after)}</span></div>'
        f'<div class="sheet-cells">{cells}</div></div>'
    )


def report_parts(sheet: Sheet) -> Iterator[report.Part]:
    yield summary_html(sheet) + grid_html(sheet)
    yield knowledge_html(sheet.base) + settings_html(sheet.base)
