"""Compare: a conversation whose latest turn is answered in several styles, or a sheet of many questions."""

from collections.abc import Sequence

import streamlit as st

from app import frame, model, report
from app.compare import controls, conversation, details, dialogs, knowledge, sheet, verdict
from app.compare.cards import Cards
from app.compare.examples import stored_replies
from app.compare.inputs import INPUTS, MODES, TALK, change, request_of
from app.compare.strips import KEY_HTML
from pipeline.decoding.replies import DEFAULT_STYLES, Reply, Request
from pipeline.turns import DEFAULT_STRUCTURE


def asked() -> Request | None:
    """Where there is no request yet, the page says what it is waiting for."""
    if conversation.is_listening():
        st.info("Your turn. Ask the next question, in the same styles or in others.")
    elif not (INPUTS["knowledge"].strip() or INPUTS["documents"] or INPUTS["conversation"]):
        st.info("Type a fact or add a document, and ask about it. Or choose an example.")
    elif not (INPUTS["styles"] or INPUTS["plan"]):
        st.info("Choose at least one style.")
    elif INPUTS["waiting"]:
        st.info("Ask a question about this knowledge, or have the replies written as things stand.")
        st.button("Write replies", icon=":material/edit:", on_click=change)
    else:
        return request_of(INPUTS.values())
    return None


def write(request: Request, live: bool) -> tuple[Reply, ...]:
    """Until the model has loaded, an example has its stored replies."""
    replies = () if live else stored_replies(request)
    if not (live or replies):
        return ()
    place, cards, status = verdict.bar(), Cards(request), st.empty()

    def show(shown: Sequence[Reply]) -> None:
        cards.show(shown, "" if live else "stored")
        if shown and shown[0].answer:
            place.html(verdict.verdict_html(shown[0]))

    if live:
        show(())
        replies = model.answer(request, show, status)
        for number, (footer, reply) in enumerate(zip(cards.footers, replies, strict=True)):
            with footer:
                dialogs.buttons(reply, number)
    conversation.offer(replies[0])
    show(replies)
    if not live:
        status.caption(
            "These replies are stored from an earlier run of the model. Live ones follow once it has loaded."
        )
    st.html(KEY_HTML)
    return replies


INPUTS.restore()
segue = model.if_ready()
styles = segue.styles() if segue else DEFAULT_STYLES
talking = INPUTS["mode"] == TALK

with st.container(horizontal=True, vertical_alignment="center", key="masthead"):
    if frame.presenting():
        knowledge.examples()
    else:
        st.title("One fact, several ways to say it", anchor=False)
    st.segmented_control("Mode", MODES, required=True, label_visibility="collapsed", **INPUTS.widget("mode"))
    sharing = st.container(width="content")
if not frame.presenting():
    knowledge.examples()
left, right = st.container(key="panels").columns(2, gap="medium")
with left:
    knowledge.panel()
with right:
    (conversation if talking else sheet).panel()
with st.container(key="controls"):
    controls.choices(styles, segue.structures() if segue else [DEFAULT_STRUCTURE])
    dial = controls.steering(styles)

# What must outlast an interrupted run is drawn before the replies are written.
output, loading, closer = st.container(key="output"), st.container(), st.container(key="closer")
with closer:
    view = details.chooser() if talking and not frame.presenting() else None
with sharing:
    downloads = INPUTS.share()

request, replies = None, tuple[Reply, ...]()
with output, frame.reasons():
    if not talking:
        sheet.show()
    elif request := asked():
        replies = write(request, live=segue is not None)
    if segue and not request:
        knowledge.prepare()
if replies:
    with downloads:
        said, mark = INPUTS["conversation"], "" if segue else "stored"
        report.download_button(
            "Segue: a comparison", lambda: details.report_parts(replies, said, mark), "segue-comparison.html"
        )
    if view:
        with closer:
            details.show(view, replies)

if segue is None:
    with loading:
        model.segue()
        if request and replies:
            model.answer(request)  # while the stored replies stay on the page
    st.rerun()
if request and dial:
    dialogs.dial_range(request, dial)
