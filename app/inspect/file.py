"""Inspecting a file: the upload, and then its job's progress and results."""

import streamlit as st

from app.inspect import downloads, job, summary, table, upload
from app.views import escape

RESPONSES, STATISTICS = "Responses", "Statistics"


def show() -> None:
    current = job.current()
    if current is None:
        upload.show()
        return
    results, name, group_key = job.results(current), current.subject.name, f"inspect.group.{current.id}"
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.markdown(f"Segments of **{escape.markdown(name)}**", width="stretch")
    with st.container():
        job.show_progress(current, len(results))
        job.show_problems(current.subject.material)
    with bar:
        with st.popover("Download", icon=":material/download:", disabled=not results):
            column = summary.grouping(group_key, results)
            downloads.buttons(
                lambda: job.results(current), lambda: summary.report_parts(name, job.results(current), column)
            )
        with st.popover("Close", icon=":material/close:"):
            st.caption("This removes the results and your corrections from the server. Download them first.")
            st.button("Close and choose another file", on_click=job.close, args=(current,), type="primary")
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
            table.show(current, results)
