"""The Dutch grammar as the Ranker and Learn pages both draw it."""

from pathlib import Path

import streamlit as st

from pipeline.grammar import Dutch

STYLESHEET = Path(__file__).with_name("ranker.css")


@st.cache_resource(show_spinner="Loading the Dutch grammar")
def grammar() -> Dutch:
    return Dutch.load()
