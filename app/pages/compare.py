"""Compare: one turn, answered in several styles side by side."""

from collections.abc import Sequence

import streamlit as st

from app import frame, model, report
from app.compare import dialogs, inputs
from app.compare.cards import Cards, conversation_html
from app.compare.details import details, report_parts
from app.compare.examples import stored_replies, turn_of
from app.compare.inputs import INPUTS
from app.views import escape
from pipeline.decoding.replies import DEFAULT_STYLES, Reply, Request
from pipeline.turns import DEFAULT_STRUCTURE


def asked() -> Request | None:
    """The request, under its conversation. Where there is none yet, the page says what it is waiting for."""
    turn = turn_of(INPUTS["knowledge"], INPUTS["conversation"])
    if inputs.pause() == inputs.LISTENING:
        st.html(conversation_html(turn.context, ours_last=True))
        st.chat_input(
            "What do you say next?", key="next", on_submit=lambda: inputs.say(st.session_state["next"])
        )
    elif not (turn.knowledge or turn.context):
        st.info("Type a fact, a question or both, or choose an example.")
    elif not (INPUTS["styles"] or INPUTS["plan"]):
        st.info("Choose at least one style.")
    elif inputs.pause() == inputs.EDITING:
        st.info("The knowledge has changed. Ask a question about it, or press **Write replies**.")
    else:
        request = inputs.request_of(INPUTS.values())
        if len(turn.context) > 1:
            st.html(conversation_html(turn.context))
        return request
    return None


def stand_in(request: Request) -> tuple[Reply, ...]:
    if stored := stored_replies(request):
        Cards(request).show(stored, "stored")
        st.caption(
            "These replies are stored from an earlier run of the model. Live ones follow once it has loaded."
        )
    return stored


def write(request: Request) -> tuple[Reply, ...]:
    cards, status = Cards(request), st.empty()
    cards.show(())
    replies = model.answer(request, cards.show, status)
    cards.show(replies)
    if replies[0].notes:
        status.caption(escape.markdown(" ".join(replies[0].notes)))
    for number, (footer, reply) in enumerate(zip(cards.footers, replies, strict=True)):
        with footer:
            dialogs.buttons(reply, number)
    return replies


def share(replies: Sequence[Reply], mark: str) -> None:
    def download() -> None:
        report.download_button(
            "Segue: a comparison", lambda: report_parts(replies, mark), "segue-comparison.html"
        )

    INPUTS.share(download if replies else None)


INPUTS.restore()
segue = model.if_ready()
styles = segue.styles() if segue else DEFAULT_STYLES

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("One fact, several ways to say it", anchor=False)
    sharing = st.container(width="content")
inputs.turn_inputs()
inputs.choices(styles, segue.structures() if segue else [DEFAULT_STRUCTURE])
with st.container():
    dial = inputs.steering(styles)

request, replies = None, tuple[Reply, ...]()
with st.container(), frame.reasons():
    if request := asked():
        replies = write(request) if segue else stand_in(request)
loading = st.container()
with sharing:
    share(replies, "" if segue else "stored")
if replies and not frame.presenting():
    details(replies)

if segue is None:
    with loading:
        model.segue()
        if request and replies:
            model.answer(request)  # while the stored replies stay on the page
    st.rerun()
if request and dial:
    dialogs.dial_range(request, dial)
