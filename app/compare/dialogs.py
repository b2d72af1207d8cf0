"""What opens over the page: changing a segment, why a reply won, and a dial's range."""

import re
from functools import partial

import streamlit as st

from app import frame, model
from app.compare import figures
from app.compare.cards import card_html, reply_html, shortened
from app.compare.conversation import continue_with
from app.views import escape
from app.views.charts import draw
from app.views.segments import segments_html
from app.views.waterfall import waterfall
from pipeline.decoding.replies import Candidate, Reply, Request
from pipeline.evaluation import dials
from pipeline.turns import CONTEXT


def buttons(reply: Reply, number: int) -> None:
    """What can be done with a finished reply."""
    button = partial(st.button, type="tertiary", size="small", wrap=True)
    button(
        "Continue with this reply",
        f"continue-{number}",
        on_click=continue_with,
        args=(reply,),
        icon=":material/forum:",
    )
    if button(
        "Change a segment", f"change-{number}", icon=":material/edit_note:", disabled=not reply.segments
    ):
        change_segment(reply)
    explained = reply.candidates and not frame.presenting()
    if explained and button("Why this reply?", f"why-{number}", icon=":material/help:"):
        why(reply)


@st.dialog("Change a segment", width="large")
@frame.reasons()
def change_segment(reply: Reply) -> None:
    """The segments before the chosen one stay, and the model writes on from there with the chosen module."""
    labels = [f"{s.module}: {shortened(reply.text[s.start : s.end], 60)}" for s in reply.segments]
    left, right = st.columns(2)
    number = left.radio(
        "Write again from", range(len(labels)), format_func=lambda i: escape.markdown(labels[i])
    )
    speakers = model.segue().styles() if reply.selection.total else []
    module = right.pills("With the module", [CONTEXT, *speakers], format_func=escape.markdown)
    before, after = st.columns(2, border=True)
    before.html(card_html("Before", reply))
    if module is None:
        after.html('<div class="reply-heading">After</div><p class="quiet">Choose a module.</p>')
        return
    body = after.empty()
    (changed,) = model.answer(
        reply.rewriting(number, module), lambda drafts: body.html(card_html("After", drafts[0]))
    )
    body.html(card_html("After", changed))
    if after.button("Continue with this reply", icon=":material/forum:"):
        continue_with(changed)
        st.rerun()


@st.dialog("Why this reply?", width="large")
@frame.reasons()
def why(reply: Reply) -> None:
    winner, *rivals = reply.candidates
    if rivals:
        _against_rivals(winner, rivals)
    else:
        st.info("No other sample was left, so the ranker had nothing to choose between.")
    if reply.rejected:
        rows = "".join(
            f"<tr><td>{escape.html(text)}</td><td>{escape.html(why)}</td></tr>"
            for text, why in reply.rejected
        )
        st.html(f'<table class="rows"><tr><th>Rejected</th><th>Why</th></tr>{rows}</table>')


def _against_rivals(winner: Candidate, rivals: list[Candidate]) -> None:
    left, right = st.columns(2, gap="large")
    left.caption(
        f"Of {len(rivals) + 1} different samples, the ranker gave this one {winner.probability:.0%}."
    )
    left.html(segments_html(winner.text, winner.segments))
    number = left.radio(
        "Against the runner-up",
        range(len(rivals)),
        format_func=lambda i: f"**{rivals[i].probability:.0%}** &nbsp; {escape.markdown(rivals[i].text)}",
    )
    with right:
        st.caption("The features that decided. Each adds its weight times the difference in its value.")
        contributions = model.segue().explain(winner, rivals[number])
        draw(waterfall(contributions, label=lambda name: re.sub(r" \([a-z ]+\)$", "", name)), "why")


@st.dialog("What the dial does to this turn", width="large", on_dismiss="rerun")
@frame.reasons()
def dial_range(request: Request, dial: dials.Dial) -> None:
    requests = dials.sweep(request, dial)
    st.caption("Dots are the replies: point at one to read it. Lines are means over all their candidates.")
    place, status, table = st.empty(), st.empty(), st.container()
    readings: list[dials.Reading] = []
    for number, asked in enumerate(requests):
        replies = model.answer(asked, status=status)
        readings += dials.readings(replies, dial, model.segue().style_confidence)
        with place:
            draw(figures.dial_range(readings, dial, getattr(request.controls, dial)), f"dial-{number}")
        cells = "".join(
            f"<td>{reply_html(r)}</td>"
            for r in replies
            if any(reading.text == r.text for reading in readings)
        )
        setting = f'<th style="width:3em">{getattr(asked.controls, dial):g}</th>'
        table.html(f'<table class="rows" style="table-layout:fixed"><tr>{setting}{cells}</tr></table>')
