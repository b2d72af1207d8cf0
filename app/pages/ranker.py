"""Ranker: one set of weights picks the best reading of a text and the best text for a meaning."""

import streamlit as st

from app import state
from app.ranker import dialogue, dutch
from app.results import sections
from app.views.dutch import STYLESHEET

SUBJECTS = {"Dutch grammar": dutch.show, "Dialogue": dialogue.show}

st.html(STYLESHEET)
if dialogue.INPUTS.is_linked():
    st.session_state["ranker.subject"] = "Dialogue"
st.session_state.setdefault("ranker.subject", "Dutch grammar")
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    st.title("One set of weights, both directions", anchor=False, width="content")
    subject = st.segmented_control(
        "Subject", list(SUBJECTS), required=True, key="ranker.subject", persist_state="session",
        label_visibility="collapsed", on_change=state.forget_link,
    )  # fmt: skip
SUBJECTS[subject or "Dutch grammar"]()
if subject == "Dialogue":
    sections.rankers()
