"""The reader's verdict on what kind of answer is due, above the replies."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.compare.cards import shortened
from app.compare.inputs import INPUTS
from app.views import escape
from pipeline.decoding.replies import Reply
from pipeline.knowledge.findings import ANSWERS, CHAT, CORRECTION, DETAIL, NO, UNKNOWN, YES

WORDING = {
    DETAIL: "Give the detail",
    YES: "Yes",
    NO: "No",
    CORRECTION: "Correct the premise",
    UNKNOWN: "Not in the knowledge",
    CHAT: "Just chat",
}


def badge_html(reply: Reply) -> str:
    if (answer := reply.answer) is None:
        return ""
    kind = reply.request.controls.answer or (answer.kind if answer.sure else "unsure")
    return f'<span class="due {kind}">{WORDING.get(kind, "Unsure")}</span>'


def verdict_html(reply: Reply) -> str:
    if (answer := reply.answer) is None:
        return ""
    lead, leaning = "The reader's verdict", f"“{WORDING[answer.kind]}” {answer.probability:.0%}"
    if reply.request.controls.answer:
        lead, note = "Your verdict", f"The reader gives {leaning}."
    elif answer.sure:
        note = f"{answer.probability:.0%} sure"
    else:
        note = f"Its best guess is {leaning}, so the replies state the fact and commit to nothing."
    asked = escape.html(shortened("".join(reply.request.turn.context[-1:]), 80))
    return (
        f'<div class="reader"><span class="asked">{asked}</span><span>{lead}</span>{badge_html(reply)}'
        f'<span class="quiet">{note}</span></div>'
    )


def bar() -> DeltaGenerator:
    """Draws the control that overrules the verdict, and returns the place for the verdict itself."""
    with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
        place = st.container().empty()
        st.selectbox(
            "Overrule the reader",
            ANSWERS,
            index=None,
            format_func=WORDING.__getitem__,
            placeholder="Overrule the reader",
            label_visibility="collapsed",
            **INPUTS.widget("answer"),
        )
    return place
