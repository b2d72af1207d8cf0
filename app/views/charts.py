"""Puts a figure on the page, in type that suits the screen or the projector."""

import plotly.graph_objects as go
import streamlit as st

from app import frame


def draw(figure: go.Figure, key: str | None = None) -> None:
    size = 18 if frame.presenting() else 14
    figure.update_layout(font_size=size, legend_font_size=size, height=figure.layout.height * size / 14)
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(tickfont_size=size, title_font_size=size, fixedrange=True, automargin=True)
    _make_room_for_labels(figure, size)
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)


def _make_room_for_labels(figure: go.Figure, size: int) -> None:
    """Plotly widens the margins for an axis's labels, and not for those beyond the end of a bar."""
    for trace in figure.select_traces(
        lambda t: t.type in ("bar", "waterfall") and t.textposition == "outside"
    ):
        trace.update(cliponaxis=False, constraintext="none")
        side, room = ("r", 3.2 * size) if trace.orientation == "h" else ("t", 1.5 * size)
        if figure.layout.margin[side] is not None:
            figure.layout.margin[side] = max(figure.layout.margin[side], room)
