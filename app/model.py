"""The one Segue that all visitors share. It loads in the background, so that pages draw at once."""

import threading
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.views import escape
from pipeline.decoding.replies import Reply, Request
from pipeline.errors import SegueError
from pipeline.serving.service import Service, Update

if TYPE_CHECKING:
    from pipeline.api import Segue
    from pipeline.generator.models import Models


class _Loader(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="segue-loader", daemon=True)
        self.progress = 0.0, "Starting the model"
        self.service = Service()
        self.segue: Segue | None = None
        self.problem = "the model could not be started: the console has the cause"

    def run(self) -> None:
        from pipeline.pretrained import hub
        from pipeline.pretrained.downloads import fetch

        try:
            fetch(hub.SERVING, self._report)
            self.progress = 0.0, "Starting the model"
            self.segue = self.service.segue
        except SegueError as error:
            self.problem = str(error)

    def _report(self, stage: str, done: int, total: int) -> None:
        self.progress = min(done / total, 1.0), f"{stage}: {done} of {total} MB. This happens only once."


@st.cache_resource(show_spinner=False)
def _loader() -> _Loader:
    return _Loader()


@st.cache_resource(show_spinner=False)
def start() -> None:
    """Call it once a page is drawn: importing torch slows every other thread."""
    _loader().start()


def _forget() -> None:
    _loader.clear()
    start.clear()


def if_ready() -> "Segue | None":
    return _loader().segue


def segue() -> "Segue":
    """Waits, with progress in its place on the page. If loading has failed, says why and stops the page."""
    start()
    loader = _loader()
    place = st.empty()
    while loader.is_alive():
        fraction, stage = loader.progress
        place.progress(fraction, escape.markdown(stage))
        loader.join(0.3)
    if loader.segue is None:
        with place.container():
            st.error(escape.sentence(loader.problem))
            st.button("Try again", on_click=_forget, icon=":material/refresh:")
        st.stop()
    place.empty()
    return loader.segue


def models() -> "Models":
    """The models behind `segue()`, for the pages that look inside them."""
    return segue().models


def answer(
    request: Request,
    on_drafts: Callable[[tuple[Reply, ...]], object] | None = None,
    status: DeltaGenerator | None = None,
) -> tuple[Reply, ...]:
    """Every reply in the app is written here: through the queue, with the visitor's place shown in `status`.

    Streamlit interrupts a script only where it draws, so each update draws: a visitor who has moved on
    then leaves the queue.
    """
    segue()
    status, drawn = status or st.empty(), None
    try:
        with closing(_loader().service.stream(request)) as updates:
            for update in updates:
                if not update.finished:
                    status.caption(_doing(update, request))
                    if on_drafts and update.replies and update.replies != drawn:
                        on_drafts(drawn := update.replies)
    except SegueError:
        status.empty()
        raise
    status.empty()
    return update.replies


def _doing(update: Update, request: Request) -> str:
    if update.place:
        state = "First drafts. For the finished replies" if update.replies else "Waiting"
        return f":shimmer[{state}: you are number {update.place} in the queue]"
    if update.loading:
        return ":shimmer[Loading the model]"
    ranked = request.controls.decoding == "ranked"
    return (
        ":shimmer[Writing candidates, of which the ranker will pick the best]"
        if ranked
        else ":shimmer[Writing]"
    )
