"""The Teach page's Plotly figures."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from app.views import palette
from pipeline.teaching.reports import Figures

_COLOURS = {"examples": palette.ORANGE, "before": palette.GREY, "after": palette.BLUE}
_LAYOUT = {
    "height": 280,
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0},
    "margin": {"l": 0, "r": 10, "t": 10, "b": 0},
}


def loss_curve(losses: Sequence[float], steps: int) -> go.Figure:
    x, trend = list(range(1, len(losses) + 1)), pd.Series(losses).ewm(span=8).mean()
    each = go.Scatter(name="Each step", x=x, y=list(losses), mode="markers", marker_color=palette.GREY)
    smooth = go.Scatter(name="Trend", x=x, y=list(trend), mode="lines", line_color=palette.BLUE)
    axes = {
        "xaxis": {"title": "Training step", "range": [0, steps + 1]},
        "yaxis": {"title": "Loss per token", "rangemode": "tozero", "hoverformat": ".2f"},
    }
    return go.Figure([each, smooth], _LAYOUT | axes)


def knowledge_shares(figures: Mapping[str, Figures]) -> go.Figure:
    bars = [
        go.Bar(
            name=who.title(), x=["pklg (segments)", "lklg (words)"], y=[own.pklg, own.lklg],
            marker_color=_COLOURS[who], texttemplate="%{y:.2f}", textposition="outside", hoverinfo="skip",
        )
        for who, own in figures.items()
    ]  # fmt: skip
    return go.Figure(bars, _LAYOUT | {"yaxis": {"title": "Share that is knowledge", "range": [0, 1.15]}})
