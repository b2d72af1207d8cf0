"""The lessons' results, which every visitor shares."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

import streamlit as st

from app import model
from pipeline.generator.models import Models
from pipeline.lessons.boundaries import latents_of
from pipeline.lessons.examples import EXAMPLES
from pipeline.lessons.shelf import Result, Shelf
from pipeline.lessons.strength import sweep
from pipeline.lessons.structure import samples
from pipeline.lessons.tracing import trace_turn
from pipeline.turns import Turn

_NEXT: dict[object, Callable[[Models, Turn], Any]] = {
    trace_turn: latents_of,
    latents_of: sweep,
    sweep: samples,
}


@st.cache_resource(show_spinner=False)
def _shelf(_models: Models) -> Shelf:
    return Shelf(_models)


def computed(compute: Callable[[Models, Turn], Result], turn: Turn) -> Result:
    """For an example, the next lesson's result is computed too, while this one is being read."""
    shelf = _shelf(model.models())
    result, place = shelf.ask(compute, turn), st.empty()
    while wait([result], 0.3).not_done:  # drawing lets Streamlit notice a click, and leave this run
        place.caption(":shimmer[The model is working on this. It does so once, for everyone.]")
    place.empty()
    if turn in EXAMPLES.values() and compute in _NEXT:
        shelf.ask(_NEXT[compute], turn)
    return result.result()
