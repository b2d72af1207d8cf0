"""From another page to Compare, which keeps its knowledge and conversation."""

import streamlit as st

from app.state import PageState
from pipeline.turns import PLAIN


def try_in_compare(kind: str, name: str) -> None:
    """`kind` is "style" or "structure". A plan would set the style aside, so it goes."""
    chosen = {"styles": [PLAIN, name], "plan": ()} if kind == "style" else {"structure": name}
    PageState("compare", {}).update(**chosen)
    st.switch_page("app/pages/compare.py")
