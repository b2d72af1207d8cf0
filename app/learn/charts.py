"""The lessons' Plotly figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from app.views import charts, escape, palette
from pipeline.decoding.replies import Reply
from pipeline.lessons.boundaries import Latents
from pipeline.lessons.examples import STRENGTHS
from pipeline.lessons.strength import Curves
from pipeline.lessons.structure import Scored
from pipeline.lessons.truth import Trial

_SHARE = {"range": [0, 1.08], "tickformat": ".0%"}


def draw(title: str, figure: go.Figure) -> None:
    """The title is Markdown above the figure, where it can wrap."""
    st.markdown(f"**{title}**")
    charts.draw(figure, title)


def _figure(traces: Sequence[Any], height: int = 260, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0, "traceorder": "normal"}
    margin = {"l": 0, "r": 10, "t": 10, "b": 0}
    return go.Figure(traces, {"height": height, "legend": legend, "margin": margin, **layout})


def _words(words: Sequence[str]) -> dict[str, Any]:
    """An axis of words by position, since a word may come twice."""
    return {
        "tickvals": list(range(len(words))),
        "ticktext": [escape.plotly(w) for w in words],
        "tickangle": -50,
    }


def _bars(name: str, values: Sequence[float], colour: Any, form: str = ".0%", **more: Any) -> go.Bar:
    return go.Bar(name=name, y=list(values), marker_color=colour, hovertemplate=f"%{{y:{form}}}", **more)


def prior_and_posterior(latents: Latents, draw: int) -> go.Figure:
    bars = [
        _bars("Posterior q", [gap.posterior for gap in latents.gaps], palette.PURPLE),
        _bars("Prior p", latents.draws[draw].prior, palette.ORANGE),
    ]
    return _figure(bars, xaxis=_words([gap.after for gap in latents.gaps]), yaxis=_SHARE)


def relaxed_draw(latents: Latents, draw: int, temperature: float) -> go.Figure:
    soft = latents.relaxed(draw, temperature)
    cuts = [i for i, value in enumerate(soft) if value > 0.5]
    hard = go.Scatter(
        name="Rounded to a boundary", x=cuts, y=[1.08] * len(cuts), mode="markers", hoverinfo="skip",
        marker={"symbol": "triangle-down", "size": 13, "color": palette.PURPLE},
    )  # fmt: skip
    axis = _words([gap.after for gap in latents.gaps])
    bars = _bars("Soft sample", soft, palette.SKY, ".2f")
    figure = _figure([bars, hard], xaxis=axis, yaxis={"range": [0, 1.16], "dtick": 0.5}, showlegend=True)
    return figure.add_hline(0.5, line={"dash": "dot", "color": palette.GREY})


def soft_histogram(samples: Sequence[float]) -> go.Figure:
    bins = {"start": 0, "end": 1.0001, "size": 0.050001}
    histogram = go.Histogram(x=samples, xbins=bins, histnorm="probability", marker_color=palette.SKY, name="")
    axis = {"range": [0, 1], "title": "Soft sample"}
    return _figure([histogram], bargap=0.05, xaxis=axis, yaxis_tickformat=".0%").add_vline(
        0.5, line={"dash": "dot", "color": palette.GREY}
    )


def elbo_terms(latents: Latents, draw: int) -> go.Figure:
    numbers = list(range(1, len(latents.draws) + 1))
    opacity = [1 if number == draw + 1 else 0.45 for number in numbers]
    terms = {
        "Words": ([d.likelihood for d in latents.draws], palette.GREY),
        "Module KL": ([-d.module_kl for d in latents.draws], palette.BLUE),
        "Boundary KL": ([-d.boundary_kl for d in latents.draws], palette.ORANGE),
    }
    bars = [_bars(name, *term, ".1f", x=numbers, marker_opacity=opacity) for name, term in terms.items()]
    return _figure(bars, barmode="relative", xaxis={"dtick": 1, "title": "Draw"}, yaxis_title="Nats")


def next_words(curves: Curves, strength: float) -> go.Figure:
    lines = [
        go.Scatter(
            name=escape.plotly(word), x=STRENGTHS, y=values, hovertemplate="%{y:.0%}", mode="lines+markers",
            marker={"symbol": symbol, "size": 9},
        )
        for symbol, (word, values) in enumerate(curves.items())
    ]  # fmt: skip
    share = {"rangemode": "tozero", "tickformat": ".0%"}
    figure = _figure(lines, hovermode="x", xaxis={"title": "Strength", "dtick": 0.25}, yaxis=share)
    return figure.add_vline(strength, line={"dash": "dot", "color": palette.GREY})


def adapter_effects(reply: Reply, highest: float) -> go.Figure:
    colours = [palette.colour(token.module) for token in reply.tokens]
    bars = _bars("", [token.adapter_effect for token in reply.tokens], colours)
    axis = _words([reply.text[token.start : token.end] for token in reply.tokens])
    return _figure([bars], 190, xaxis=axis, yaxis={"range": [0, 1.05 * highest], "tickformat": ".0%"})


def structure_shares(means: Mapping[str, tuple[float, float]]) -> go.Figure:
    pklg, lklg = zip(*means.values(), strict=True)
    bars = [
        _bars(name, values, colour, ".2f", x=list(means), texttemplate="%{y:.2f}")
        for name, values, colour in (("pklg", pklg, palette.BLUE), ("lklg", lklg, palette.SKY))
    ]
    return _figure(bars, 320, yaxis_range=[0, 1])


def f1_scores(rows: Sequence[Scored]) -> go.Figure:
    bars = [
        go.Bar(
            name=name, x=[100 * value for value in values], y=[escape.plotly(row.label, 18) for row in rows],
            orientation="h", marker_color=colour, texttemplate="%{x:.0f}", textposition="outside",
            hovertext=[escape.plotly(row.text) for row in rows], hoverinfo="text",
        )
        for name, values, colour in (
            ("F1", [row.f1 for row in rows], palette.PURPLE),
            ("Copied", [row.copied for row in rows], palette.GREY),
        )
    ]  # fmt: skip
    return _figure(bars, 70 + 58 * len(rows), xaxis_range=[0, 112], yaxis_autorange="reversed")


def beliefs(trial: Trial) -> go.Figure:
    return _by_kind(trial, {"Reader": ([told.belief for told in trial.told.values()], palette.BLUE)})


def confidence_and_faithfulness(trial: Trial) -> go.Figure:
    each = trial.told.values()
    series: dict[str, tuple[Sequence[float | None], str]] = {
        "Generator's confidence": ([told.confidence for told in each], palette.GREY),
        "Faithfulness": ([told.reply.faithfulness for told in each], palette.GREEN),
    }
    return _by_kind(trial, series)


def _by_kind(trial: Trial, series: Mapping[str, tuple[Sequence[float | None], str]]) -> go.Figure:
    bars = [
        go.Bar(
            name=name, x=list(values), y=list(trial.told), orientation="h", marker_color=colour,
            texttemplate="%{x:.0%}", textposition="outside", hoverinfo="text",
            hovertext=[escape.plotly(told.reply.text) for told in trial.told.values()],
        )
        for name, (values, colour) in series.items()
    ]  # fmt: skip
    axis = {"range": [0, 1], "visible": False}
    figure = _figure(bars, 340, xaxis=axis, yaxis_autorange="reversed", showlegend=True)
    return figure.update_layout(margin_l=120)  # the longest kind, in a projector's type
