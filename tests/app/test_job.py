import pytest
from streamlit.testing.v1 import AppTest

from pipeline.serving.jobs import Progress


class UnderWay:
    """An inspection and its job, which moves on only when a test says so."""

    total, done, interrupted, latest, running = 100, 1, False, None, True

    def __init__(self):
        self.job = self

    def progress(self):
        return Progress("running" if self.running else "cancelled", "", self.done, self.total, None, None)

    def stop(self):
        self.running = False


def page():
    import streamlit as st

    from app.inspect import job

    inspection = st.session_state["inspection"]
    shown = inspection.done
    inspection.done += st.session_state.pop("meanwhile", 0)
    job.show_progress(inspection, shown)


@pytest.mark.parametrize("meanwhile", [0, 10])
def test_cancel_stops_a_job_even_as_its_new_results_are_drawn(meanwhile):
    app = AppTest.from_function(page, default_timeout=120)
    app.session_state["inspection"] = UnderWay()
    app.run()
    app.session_state["meanwhile"] = meanwhile
    next(button for button in app.button if button.label == "Cancel").click().run()
    assert [warning.value for warning in app.warning] == [f"Stopped after {1 + meanwhile} of 100 responses."]
