"""Inspecting one response, pasted or chosen from the samples."""

import streamlit as st

from app.inspect import downloads, response
from app.inspect.samples import RESPONSES
from app.state import PageState
from pipeline.inspection.results import Segmented
from pipeline.turns import Turn

INPUTS = PageState("inspect", next(iter(RESPONSES.values())))
_SAMPLE, _CORRECTED = "inspect.sample", "inspect.corrected"


def show() -> None:
    INPUTS.restore()
    st.session_state[_SAMPLE] = next(
        (name for name, one in RESPONSES.items() if one == INPUTS.values()), None
    )
    st.pills("Samples", list(RESPONSES), key=_SAMPLE, on_change=_use_sample, label_visibility="collapsed")
    left, middle, right = st.columns([3, 3, 2])
    text = left.text_area("Response", height=130, **INPUTS.widget("response"))
    knowledge = middle.text_area(
        "Knowledge (optional)",
        height=130,
        placeholder="A fact, or a whole article",
        **INPUTS.widget("knowledge"),
    )
    context = right.text_area(
        "Conversation (optional)", height=130, placeholder="An utterance a line", **INPUTS.widget("context")
    )
    actions = st.container(horizontal=True)
    actions.button("Segment", type="primary")  # leaving a field is what sends its text
    if not text.strip():
        st.info("Paste a response, or choose a sample.")
        return

    turn = Turn(_lines(context), _lines(knowledge), text, "1")
    corrected = st.session_state.setdefault(_CORRECTED, {})  # by turn, so that none is lost to a stray click

    def save(result: Segmented) -> None:
        corrected[result.turn] = result

    result = corrected.get(turn) or response.explained(turn)
    explanation = response.show(result, save, "pasted")
    with actions:
        with st.popover("Download", icon=":material/download:"):
            downloads.buttons(lambda: [result], lambda: response.report_parts(result, explanation))
        INPUTS.share()


def _use_sample() -> None:
    if name := st.session_state[_SAMPLE]:
        INPUTS.update(**RESPONSES[name])


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())
