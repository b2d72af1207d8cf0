"""The dialogue subject: a response's readings and a turn's replies, ranked by the same weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from app import frame, model
from app.state import PageState
from app.views import escape
from app.views.charts import draw
from app.views.segments import segments_html
from app.views.turns import turn_of
from app.views.waterfall import waterfall
from pipeline.decoding.replies import DEFAULT_STYLES, Candidate, Controls, Request
from pipeline.errors import SegueError
from pipeline.maxent import Ranker
from pipeline.ranking import directions
from pipeline.turns import Turn

SHOWN = 3
REACH = 8.0
LONGEST_RESPONSE = 400  # characters
FEATURES = ("segment of 2 to 3 words", "transition start → context", "boundary after a comma")
DEFAULTS = {
    "knowledge": "Venus turns so slowly that one day there lasts longer than its year.",
    "conversation": "Do you know anything odd about the planets?",
    "response": "Oh yes, I love Venus, because one day there lasts longer than its year.",
    "style": "positive",
    "model": directions.REVERSIBLE,
    "feature": FEATURES[0],
    "shift": 0.0,
}


def _check(state: Mapping[str, Any]) -> None:
    if state["model"] not in directions.FILES or state["feature"] not in FEATURES:
        raise SegueError("it names a model or a feature that does not exist")
    if state["style"] not in DEFAULT_STYLES or not abs(state["shift"]) <= REACH:
        raise SegueError("its style or its weight is out of range")


INPUTS = PageState("dialogue", DEFAULTS, _check)


@st.cache_resource(max_entries=64, show_spinner="Reading")
def _readings(knowledge: str, conversation: str, response: str) -> list[Candidate]:
    from pipeline.inspection.segmenting import first_passage

    turn = turn_of(knowledge, conversation)
    return first_passage(model.models(), Turn(turn.context, turn.knowledge, response))


def show() -> None:
    INPUTS.restore()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Knowledge", **INPUTS.widget("knowledge"))
        st.text_input("The other speaker said", **INPUTS.widget("conversation"))
        INPUTS.share()
    ranker = _weights_input()
    reading, writing = st.columns(2, gap="large")
    reading.subheader("Reading: how is it built?", anchor=False)
    response = reading.text_input("A response", max_chars=LONGEST_RESPONSE, **INPUTS.widget("response"))
    writing.subheader("Writing: what to say?", anchor=False)
    style = writing.segmented_control("Style", DEFAULT_STYLES, required=True, **INPUTS.widget("style"))
    model.segue()
    with reading, frame.reasons():
        found = _readings(INPUTS["knowledge"], INPUTS["conversation"], response[:LONGEST_RESPONSE])
        _ranking(found, ranker, "reading")
    with writing, frame.reasons():
        (reply,) = model.answer(
            Request(turn_of(INPUTS["knowledge"], INPUTS["conversation"]), (style,), Controls())
        )
        _ranking(reply.candidates, ranker, "reply")


def _weights_input() -> Ranker:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", border=True):
        name = st.segmented_control(
            "Weights for both rankings", list(directions.FILES), format_func=str.capitalize, required=True,
            help="The reversible model learned from both directions at once, each of the others from one.",
            **INPUTS.widget("model"),
        )  # fmt: skip
        ranker = directions.load(name)
        feature = st.selectbox("A feature that both share", FEATURES, **INPUTS.widget("feature"))
        learned = ranker.weights.get(feature, 0.0)
        shift = st.slider(
            f"Add to its weight (learned: {learned:+.2f})", -REACH, REACH, step=0.1, format="%+.1f",
            **INPUTS.widget("shift"),
        )  # fmt: skip
    return ranker.with_weights({feature: learned + shift})


def _ranking(candidates: Sequence[Candidate], ranker: Ranker, noun: str) -> None:
    probabilities = ranker.probabilities([candidate.features for candidate in candidates])
    ranked = sorted(zip(probabilities, candidates, strict=True), key=lambda pair: -pair[0])
    for probability, candidate in ranked[:SHOWN]:
        st.container(border=True).html(
            f'<div class="rk-row"><div class="rk-share"><b>{probability:.0%}</b>'
            f'<span><span style="width: {probability:.1%}"></span></span></div>'
            f"{segments_html(candidate.text, candidate.segments)}</div>"
        )
    if len(ranked) < 2 or not (reasons := ranker.explain(ranked[0][1].features, ranked[1][1].features)):
        st.info(f"The weights have nothing to decide: no other {noun} differs in a feature that they weigh.")
        return
    st.markdown(f"**Why the first {escape.markdown(noun)} beats the second**, of {len(ranked)} candidates")
    draw(waterfall(reasons, highlight=INPUTS["feature"], most=5), f"dialogue-{noun}")
