"""The conversation: its history, the chat box, and going on with a reply."""

from collections.abc import Sequence

import streamlit as st

from app import frame
from app.compare.cards import shortened
from app.compare.examples import EXAMPLES
from app.compare.inputs import INPUTS, Utterance, alternating, new_turn, request_of
from app.views import escape
from app.views.segments import coloured
from pipeline.decoding.replies import Reply
from pipeline.errors import SegueError
from pipeline.serving.citations import cited
from pipeline.turns import CONTEXT

SHOWN_UTTERANCES = 40
_OFFERED = "compare._offered"


def is_listening() -> bool:
    """Whether a reply has been picked, so that it is the user's turn."""
    return bool(INPUTS["conversation"]) and INPUTS["conversation"][-1].ours


def offer(reply: Reply) -> None:
    """The reply that the conversation goes on with, if the user says something without picking one."""
    st.session_state[_OFFERED] = reply


def utterance_of(reply: Reply) -> Utterance:
    modules = tuple(dict.fromkeys(s.module for s in reply.segments if s.module != CONTEXT)) or (CONTEXT,)
    source = cited(reply)
    return Utterance(reply.text, True, modules, source.source if source else "")


def continue_with(reply: Reply) -> None:
    if not is_listening():  # a second click may arrive before the buttons are gone
        new_turn(conversation=(*INPUTS["conversation"], utterance_of(reply)))


def _answered() -> tuple[Utterance, ...]:
    """The conversation that the user's next words follow. A question that got no reply gives way to them."""
    said: tuple[Utterance, ...] = INPUTS["conversation"]
    if not said or is_listening():
        return said
    if INPUTS["waiting"]:
        return () if any(said == alternating(e.conversation) for e in EXAMPLES.values()) else said[:-1]
    try:
        reply = st.session_state[_OFFERED]
        if reply.request == request_of(INPUTS.values()):
            return (*said, utterance_of(reply))
    except (KeyError, SegueError):
        pass
    return said[:-1]


def _say() -> None:
    if text := " ".join(st.session_state["next"].split()):
        new_turn(conversation=(*_answered(), Utterance(text)))


def bubble_html(utterance: Utterance, most: int = 400) -> str:
    text = f'<span class="said">{escape.html(shortened(utterance.text, most))}</span>'
    if not utterance.ours:
        return f'<div class="bubble theirs">{text}</div>'
    note = " · ".join(filter(None, (" + ".join(utterance.modules), utterance.source)))
    colour = coloured(next(iter(utterance.modules), CONTEXT))
    return f'<div class="bubble ours" {colour}>{text}<small>{escape.html(note)}</small></div>'


def conversation_html(utterances: Sequence[Utterance]) -> str:
    return f'<div class="conversation">{"".join(bubble_html(u, 5000) for u in utterances)}</div>'


def panel() -> None:
    said = INPUTS["conversation"]
    first = max(len(said) - SHOWN_UTTERANCES, 0)
    with st.container(horizontal=True, vertical_alignment="center", key="talk-heading"):
        st.html('<span class="field-label">Conversation</span>')
        if st.button("Paste one", type="tertiary", icon=":material/content_paste:", size="small"):
            _paste()
        st.button(
            "Start again",
            type="tertiary",
            icon=":material/restart_alt:",
            size="small",
            disabled=not said,
            on_click=lambda: new_turn(waiting=True, conversation=()),
        )
    with st.container(key="history"), st.container(gap="xsmall"):
        if first:
            st.caption(f"{first:,} earlier utterances are not shown.")
        for number, utterance in enumerate(said[first:], first):
            side = "ours" if utterance.ours else "theirs"
            with st.container(horizontal=True, wrap=False, gap="xsmall", key=f"said-{side}-{number}"):
                st.html(bubble_html(utterance), width="content")
                if st.button("Edit", f"edit-{number}", type="tertiary", icon=":material/edit:", size="small"):
                    _edit(number, utterance)
    st.chat_input("Ask a question, or say something", key="next", on_submit=_say, submit_mode="disable")


@st.dialog("Edit this turn")
@frame.reasons()
def _edit(number: int, utterance: Utterance) -> None:
    with st.form("edit", border=False):
        text = " ".join(st.text_area("What was said", utterance.text).split())
        if later := len(INPUTS["conversation"]) - number - 1:
            st.caption(f"The conversation goes on from here, without what came later ({later} in all).")
        if st.form_submit_button("Go on from here", type="primary"):
            edited = utterance if text == utterance.text else Utterance(text, utterance.ours)
            new_turn(conversation=(*INPUTS["conversation"][:number], *[edited] * bool(text)))
            st.rerun()


@st.dialog("Paste a conversation")
@frame.reasons()
def _paste() -> None:
    with st.form("paste", border=False):
        lines = st.text_area("One utterance a line, with the one to be answered last", height=200)
        if st.form_submit_button("Answer it", type="primary") and lines.strip():
            new_turn(conversation=alternating(lines))
            st.rerun()
