"""Compare: one turn, answered in several styles side by side."""

import streamlit as st

st.title("Compare")
