"""A file's segmentation as a background job. Its id is in the address, so a reload finds it again."""

from dataclasses import dataclass, field, replace

import streamlit as st

from app import model
from app.views import escape
from app.views.segments import segments_html
from pipeline.inspection.results import Segmented
from pipeline.inspection.sources import Material
from pipeline.serving.jobs import Job, Jobs

PARAMETER, _KEY = "job", "inspect.job"


@dataclass(frozen=True)
class Inspection:
    """What stays with a job. Corrections are by row, and only a holder of the job's id can reach them."""

    name: str
    material: Material
    corrections: dict[int, Segmented] = field(default_factory=dict)


@st.cache_resource(show_spinner=False)
def _jobs() -> Jobs:
    return Jobs()


def start(material: Material, name: str) -> None:
    segue = model.segue()

    def work(job: Job) -> None:
        for result in segue.segment(material.items):
            job.advance(results=[result])

    job = _jobs().submit(work, len(material.items), Inspection(name, material))
    st.session_state[_KEY] = st.query_params[PARAMETER] = job.id


def current() -> Job | None:
    job_id = st.query_params.get(PARAMETER) or st.session_state.get(_KEY)
    if job_id and (job := _jobs().get(job_id)):
        st.session_state[_KEY] = st.query_params[PARAMETER] = job.id
        return job
    if job_id:
        st.warning("That inspection is no longer on this server. Open its export, or the file itself, again.")
        _forget()
    return None


def results(job: Job) -> list[Segmented]:
    corrections = job.subject.corrections
    return [corrections.get(row, result) for row, result in enumerate(job.results())]


def close(job: Job) -> None:
    _jobs().discard(job.id)
    _forget()


def _forget() -> None:
    st.session_state.pop(_KEY, None)
    st.query_params.pop(PARAMETER, None)


def _resume(job: Job) -> None:
    done, material = results(job), job.subject.material
    start(replace(material, items=(*done, *material.items[len(done) :])), job.subject.name)
    _jobs().discard(job.id)


def responses(count: int) -> str:
    return f"{count:,} response{'s' * (count != 1)}"


def show_problems(material: Material) -> None:
    if count := len(material.problems):
        with st.expander(f"{count:,} row{'s' * (count > 1)} left out", count <= 5, icon=":material/warning:"):
            if count <= 5:
                st.text("\n".join(material.problems))
            else:
                st.dataframe({"Reason": material.problems})


def show_progress(job: Job, shown: int) -> None:
    """`shown` is how many results the rest of the page was drawn from."""
    progress = job.progress()
    if not progress.finished or progress.done > shown:
        _live(job, shown)
    elif progress.done < progress.total:
        cause = f" Cause: {escape.markdown(progress.error)}." if progress.error else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"Stopped after {progress.done:,} of {responses(progress.total)}.{cause}")
            if st.button("Continue", icon=":material/play_arrow:"):
                _resume(job)
                st.rerun()


@st.fragment(run_every=2)
def _live(job: Job, shown: int) -> None:
    """The whole page is drawn again only when the results have doubled, so that it can be read meanwhile."""
    progress = job.progress()
    if progress.finished or progress.done > 2 * shown:
        st.rerun()
    text = f"{progress.done:,} of {responses(progress.total)}"
    if progress.state == "waiting":
        text = "Waiting for other visitors' files to finish"
    elif (left := progress.seconds_left) is not None:
        text += f", about {left:.0f} s left" if left < 90 else f", about {left / 60:.0f} min left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.fraction, text)
        if st.button("Update the results", disabled=progress.done == shown):
            st.rerun()
        st.button("Cancel", on_click=job.cancel, icon=":material/stop:")
    with st.container(height=90, border=False):
        for latest in job.results()[-1:]:
            st.html(segments_html(latest.text, latest.segments[:12]))
