"""The one Segue that all visitors share. It loads in the background, so that pages draw at once."""

import threading
from typing import TYPE_CHECKING

import streamlit as st

from app import escape
from pipeline.errors import SegueError

if TYPE_CHECKING:
    from pipeline.api import Segue


class _Loader(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="segue-loader", daemon=True)
        self.progress = 0.0, "Starting the model"
        self.segue: Segue | None = None
        self.problem = "the model could not be started: the console has the cause"

    def run(self) -> None:
        from pipeline.generator import hub
        from pipeline.serving.downloads import fetch

        try:
            fetch(hub.SERVING, self._report)
            self.progress = 0.0, "Starting the model"
            from pipeline.api import Segue

            self.segue = Segue()
        except SegueError as error:
            self.problem = str(error)

    def _report(self, stage: str, done: int, total: int) -> None:
        self.progress = min(done / total, 1.0), f"{stage}: {done} of {total} MB. This happens only once."


@st.cache_resource(show_spinner=False)
def _loader() -> _Loader:
    loader = _Loader()
    loader.start()
    return loader


def start() -> None:
    _loader()


def if_ready() -> "Segue | None":
    return _loader().segue


def segue() -> "Segue":
    """Waits, with progress in its place on the page. If loading has failed, says why and stops the page."""
    loader = _loader()
    place = st.empty()
    while loader.is_alive():
        fraction, stage = loader.progress
        place.progress(fraction, escape.markdown(stage))
        loader.join(0.3)
    if loader.segue is None:
        with place.container():
            st.error(escape.sentence(loader.problem))
            st.button("Try again", on_click=_loader.clear, icon=":material/refresh:")
        st.stop()
    place.empty()
    return loader.segue
