"""Inspecting a file: the upload, and then its job's progress and results."""

import streamlit as st

from app import model
from app.inspect import downloads, job, kept, learning, summary, table, upload
from app.views import columns, escape
from pipeline.inspection.results import Segmented
from pipeline.serving.inspections.reader import Reader

RESPONSES, STATISTICS = "Responses", "Statistics"


def show() -> None:
    current = job.current()
    if current is None:
        upload.show()
        kept.show_expiry()
        return

    def latest() -> list[Segmented]:
        return list(current.results().values())

    done, by_row = current.done, current.results()
    results, name, group_key = list(by_row.values()), current.heading.name, f"inspect.group.{current.id}"
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.markdown(f"Segments of **{escape.markdown(name)}**", width="stretch")
    learn, notices = bar.container(width="content"), st.container()
    with bar:
        with st.popover("Download", icon=":material/download:", disabled=not results):
            choices = summary.grouping(group_key, results)
            downloads.buttons(latest, lambda: summary.report_parts(name, latest(), choices))
        st.button("Close", on_click=job.close, icon=":material/close:", help="It stays under Past work.")
    with notices:
        kept.show_expiry(current)
        for warning in current.heading.warnings:
            st.warning(escape.markdown(warning))
        columns.show_problems(current.heading.problems)
        job.show_progress(current, done)
    if not results:
        return
    with st.container():
        summary.headline(results)
    responses, statistics = st.tabs([RESPONSES, STATISTICS], key="inspect.view", on_change="rerun")
    if statistics.open:
        with statistics:
            summary.show(results, group_key)
    else:
        with responses:
            table.show(current, by_row, done)
    reader = Reader(model.models())  # last, since the results are drawn while the model loads
    with learn:
        learning.button(current, reader)
    with notices:
        learning.show(current, reader)
