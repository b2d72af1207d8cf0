"""A training run in the background. Its id is in the address, so a reload finds it again."""

from contextlib import suppress

import streamlit as st

from app import permissions
from app.teach import figures, results
from app.views import escape
from app.views.charts import draw
from pipeline.serving.jobs import Cancelled, Job, Jobs
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.reports import Report
from pipeline.teaching.teacher import teach

PARAMETER, _OWN = "run", "teach.run"


@st.cache_resource(show_spinner=False)
def _server() -> tuple[Jobs, list[Job]]:
    """One run at a time, so that visitors keep a core; and the runs that have been started."""
    return Jobs(workers=1, capacity=16), []


def start(assignment: Assignment) -> None:
    checked = assignment.checked()

    def work(job: Job) -> None:
        def report_progress(stage: str, done: int, total: int) -> None:
            if job.progress().stage != stage:
                job.begin(stage, total)
            job.advance(done - job.progress().done)

        report = teach(checked, report_progress, lambda loss: job.advance(0, [loss]))
        with suppress(Cancelled):  # too late: it is installed
            job.advance(0, [report])

    jobs, started = _server()
    job = jobs.submit(work, subject=f"{checked.kind} '{checked.name}'")
    started[:] = [*(other for other in started if not other.progress().finished), job]
    _watch(job)
    st.rerun()


def current() -> Job | None:
    job_id = st.query_params.get(PARAMETER) or st.session_state.get(_OWN)
    job = _server()[0].get(job_id) if job_id else None
    if job_id and not job:
        st.info("That run is no longer on the server. If it had finished, what it taught is listed below.")
    _watch(job)
    return job


def offer_those_under_way() -> None:
    """The host can always get back to a run, to watch it or to cancel it."""
    for job in list(_server()[1]):
        if permissions.is_host() and not job.progress().finished:
            label = escape.markdown(f"The {job.subject} is being taught: watch")
            st.button(label, on_click=_watch, args=(job,), key=job.id, icon=":material/visibility:")


def _watch(job: Job | None) -> None:
    st.session_state[_OWN] = job and job.id
    if job is None:
        st.query_params.pop(PARAMETER, None)
    elif st.query_params.get(PARAMETER) != job.id:
        st.query_params[PARAMETER] = job.id


def show(job: Job) -> None:
    progress = job.progress()
    if not progress.finished:
        _under_way(job)
        return
    label = "Teach another" if progress.state == "done" else "Back to the examples"
    st.button(label, on_click=_watch, args=(None,), type="tertiary", icon=":material/arrow_back:")
    if progress.state == "cancelled":
        st.info(escape.markdown(f"Teaching the {job.subject} was cancelled. Nothing was saved."))
    elif progress.error:
        st.error(escape.markdown(f"The {job.subject} was not taught: {progress.error}."))
    else:
        results.show(job.results()[-1])


@st.fragment(run_every=1)
def _under_way(job: Job) -> None:
    progress = job.progress()
    if progress.finished:
        st.rerun()
    st.subheader(escape.markdown(f"Teaching the {job.subject}"), anchor=False)
    status = progress.stage or "Waiting for another run to finish"
    if progress.total:
        status += f": {progress.done} of {progress.total}"
    if progress.seconds_left and progress.seconds_left >= 5:
        status += f", about {5 * round(progress.seconds_left / 5)} s left"
    st.progress(progress.fraction, status)
    st.button("Cancel", on_click=job.cancel, icon=":material/stop:")
    st.caption("Training goes on if you reload this page or use the others.")
    if losses := [result for result in job.results() if not isinstance(result, Report)]:
        steps = progress.total if progress.stage == "Training" else len(losses)
        draw(figures.loss_curve(losses, steps), "teach.loss")
