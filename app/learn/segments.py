"""Lesson 1: stepping through a reply on a diagram of the model."""

import streamlit as st

from app.learn.diagram import diagram_html
from app.learn.inputs import AS_WRITTEN, buttons, chosen_turn, counter, inputs
from app.learn.lessons import Answer
from app.learn.prose import note
from app.learn.shared import computed
from pipeline.lessons.tracing import trace_turn


def show() -> Answer:
    trace = computed(trace_turn, chosen_turn())
    last = len(trace.tokens)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        index = counter("Token", "token", last)
        with st.container(horizontal=True, width="content"):
            for label, to in (("Back", index), ("Step", index + 2)):
                st.button(label, on_click=inputs.update, kwargs={"token": to}, disabled=not 1 <= to <= last)
        asked = buttons("Give this step to", "module")
    st.html(diagram_html(trace, index, trace.tokens[index].module if asked == AS_WRITTEN else asked))
    note(
        "Step to the middle of the fact, and give that step to the context module. The order of modules is "
        "planned here, so that all three speak; left alone, the prior chooses. Attention is the mean over "
        "all layers and heads, and much of it idles on [EOS] or on some small word. Segue adds the markers "
        "*context*, *question:* and *reply:*, and then the kind of answer that is due (lesson 6)."
    )
    return Answer(
        2,
        "The encoder reads the fact and the conversation as one sequence, and only then is its output split "
        "into K and C. So C already carries some of the fact. The mask stops direct copying, and no more: "
        "below, give a step inside the fact to the context module and see how much it still knows.",
    )
