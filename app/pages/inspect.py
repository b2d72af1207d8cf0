"""Inspect: how anyone's responses use their knowledge."""

import streamlit as st

from app.inspect import file, job, pasted

ONE, FILE = "One response", "A file"

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Inspect", anchor=False)
    st.session_state.setdefault("inspect.mode", FILE if job.PARAMETER in st.query_params else ONE)
    mode = st.segmented_control(
        "What to inspect", [ONE, FILE], key="inspect.mode", required=True, persist_state="session",
        label_visibility="collapsed",
    )  # fmt: skip
st.caption("Where a response's segments are, which of them draw on its knowledge, and with what attitude.")

if mode == FILE:
    file.show()
else:
    pasted.show()
