"""A file's segmentation as a background job. Its id is in the address, so a reload finds it again."""

import streamlit as st

from app import frame, model
from app.inspect import kept
from app.views import escape
from app.views.segments import segments_html
from pipeline.inspection.sources import Material
from pipeline.serving.inspections.inspection import Inspection
from pipeline.serving.inspections.reader import Reader
from pipeline.serving.inspections.store import Heading
from pipeline.serving.jobs import Job

_KEY = "inspect.job"


def start(material: Material, name: str) -> None:
    heading = Heading(name, problems=material.problems, warnings=material.warnings)
    with st.spinner("Saving the responses"):
        st.session_state[_KEY] = st.query_params[kept.JOB] = kept.add(heading, material.items).id


def current() -> Inspection | None:
    job_id = st.query_params.get(kept.JOB) or st.session_state.get(_KEY)
    if job_id and (inspection := kept.find(job_id)):
        st.session_state[_KEY] = st.query_params[kept.JOB] = inspection.id
        return inspection
    if st.query_params.get(kept.JOB):
        st.warning(kept.GONE)
    if job_id:
        close()
    return None


def close() -> None:
    st.session_state.pop(_KEY, None)
    st.query_params.pop(kept.JOB, None)


def responses(count: int) -> str:
    return f"{count:,} response{'s' * (count != 1)}"


def show_progress(inspection: Inspection, shown: int) -> None:
    """`shown` is how many rows were done when the rest of the page was drawn."""
    if inspection.interrupted:
        with frame.reasons():
            inspection.run(Reader(model.models()))
    if inspection.job and (inspection.running or inspection.done > shown):
        _live(inspection, inspection.job, shown)
    elif shown < inspection.total:
        error = inspection.job and inspection.job.progress().error
        cause = f" Cause: {escape.markdown(error)}." if error else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"Stopped after {shown:,} of {responses(inspection.total)}.{cause}")
            if st.button("Continue", icon=":material/play_arrow:"):
                inspection.run(Reader(model.models()))
                st.rerun()


@st.fragment(run_every=2)
def _live(inspection: Inspection, job: Job, shown: int) -> None:
    """The whole page is drawn again only when the results have doubled, so that it can be read meanwhile."""
    progress, done = job.progress(), inspection.done
    if progress.finished or done > 2 * shown:
        st.rerun()
    text = f"{done:,} of {responses(inspection.total)}"
    if progress.state == "waiting":
        text = "Waiting for other files to finish"
    elif (left := progress.seconds_left) is not None:
        text += f", about {left:.0f} s left" if left < 90 else f", about {left / 60:.0f} min left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(done / inspection.total, text)
        if st.button("Update the results", disabled=done == shown):
            st.rerun()
        # A callback, since the run that a click starts may end in the rerun above.
        st.button("Cancel", on_click=frame.reasons()(inspection.stop), icon=":material/stop:")
    with st.container(height=110, border=False):
        if latest := inspection.latest:
            st.html(segments_html(latest.text, latest.segments[:12], supports=latest.supports[:12]))
