"""Learn from my corrections: refit the reading weights for one file, and let the user judge them."""

import streamlit as st

from app import frame
from app.inspect import job
from app.views import escape
from pipeline.serving.inspections.inspection import Inspection
from pipeline.serving.inspections.reader import Reader
from pipeline.serving.jobs import Job

LEARN = "Learn from my corrections"


def button(inspection: Inspection, reader: Reader) -> None:
    from pipeline.inspection.learning import FEWEST

    count = len(inspection.lessons())
    st.button(
        LEARN if count >= FEWEST else f"{LEARN} ({count} of {FEWEST})", key="inspect.learn",
        on_click=frame.reasons()(inspection.learn), args=(reader,), icon=":material/school:",
        disabled=count < FEWEST or inspection.learning is not None,
        help=f"Once boundaries or modules are corrected in {FEWEST} responses, the ranker can be refitted to "
        "them, for this file alone. You see how well it does before anything changes.",
    )  # fmt: skip


def show(inspection: Inspection, reader: Reader) -> None:
    if inspection.learning is not None:
        with st.container(border=True, key="learned"):
            _outcome(inspection, inspection.learning, reader)
    elif inspection.heading.weights is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Uncorrected responses are read with weights learned from your corrections.")
            back = frame.reasons()(inspection.read_again)
            st.button("Go back to the shipped weights", on_click=back, args=(reader, None), type="tertiary")


def _outcome(inspection: Inspection, learning: Job, reader: Reader) -> None:
    from pipeline.inspection.learning import AGREEMENT

    progress = learning.progress()
    if not progress.finished:
        _waiting(learning)
        return
    for learned in learning.results():
        before, after = learned.agreement_before, learned.agreement_after
        with st.container(horizontal=True):
            st.metric("Agreement, shipped weights", f"{before:.1%}")
            st.metric("Agreement, learned weights", f"{after:.1%}", f"{100 * (after - before):+.1f} points")
        st.caption(f"On your {learned.held_out:,} corrections, each held out in its turn. {AGREEMENT}")
        if after <= before:
            st.warning("The learned weights agree with you no better. More corrections may help.")
    if progress.error:
        st.error(escape.sentence(progress.error))
    with st.container(horizontal=True):
        rest = inspection.total - sum(result.corrected for result in inspection.results().values())
        for learned in learning.results():
            st.button(
                f"Segment the other {job.responses(rest)} again", disabled=not rest,
                on_click=frame.reasons()(inspection.read_again), args=(reader, learned.ranker.weights),
                type="primary" if learned.agreement_after > learned.agreement_before else "secondary",
            )  # fmt: skip
        st.button("Leave them as they are", on_click=inspection.dismiss)


@st.fragment(run_every=1)
def _waiting(learning: Job) -> None:
    if learning.progress().finished:
        st.rerun()
    st.markdown(":shimmer[Learning from your corrections]")
