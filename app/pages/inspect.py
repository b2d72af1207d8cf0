"""Inspect: how anyone's responses use their knowledge, and whether it supports them."""

import streamlit as st

from app.inspect import file, kept, past, pasted

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Inspect", anchor=False)
    st.session_state.setdefault(kept.MODE, kept.FILE if kept.JOB in st.query_params else kept.ONE)
    mode = st.segmented_control(
        "What to inspect", kept.MODES, key=kept.MODE, required=True, persist_state="session",
        label_visibility="collapsed",
    )  # fmt: skip
st.caption(
    "Where a response's segments are, whether its knowledge supports each, and what attitude they take."
)

for parameter, its_mode in ((kept.JOB, kept.FILE), (kept.PASTED, kept.ONE)):
    if mode != its_mode:  # the address leads to what is on the page
        st.query_params.pop(parameter, None)

{kept.ONE: pasted, kept.FILE: file, kept.PAST: past}[mode or kept.ONE].show()
