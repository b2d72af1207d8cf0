"""Puts a figure on the page, in type that suits the screen or the projector."""

import plotly.graph_objects as go
import streamlit as st

from app import frame


def draw(figure: go.Figure, key: str | None = None) -> None:
    size = 18 if frame.presenting() else 14
    figure.update_layout(font_size=size, legend_font_size=size, height=figure.layout.height * size / 14)
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(tickfont_size=size, title_font_size=size, fixedrange=True, automargin=True)
    st.plotly_chart(figure, config={"displayModeBar": False}, key=key)
