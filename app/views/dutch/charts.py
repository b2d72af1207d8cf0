"""The Dutch subject's Plotly figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from app.views import escape, palette
from pipeline.grammar.learning.features import GENERATION, PARSING, SHARED
from pipeline.grammar.study.report import MEASURES, SYSTEMS, interval

COLOURS = {
    PARSING: palette.GREEN,
    GENERATION: palette.PURPLE,
    "reversible": palette.BLUE,
    SHARED: palette.BLUE,
}


def _figure(traces: Sequence[Any], height: int, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0}
    margin = {"l": 0, "r": 10, "t": 10, "b": 0}
    return go.Figure(traces, {"height": height, "legend": legend, "margin": margin, **layout})


def _errors(results: Sequence[Mapping[str, float]], colour: str) -> dict[str, Any]:
    above, below = [r["high"] - r["value"] for r in results], [r["value"] - r["low"] for r in results]
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 2}


def fronting(
    weights: Sequence[float], shares: Mapping[str, Sequence[float]], now: float, learned: float
) -> go.Figure:
    """How likely a subject-first derivation is in each direction, as the one weight changes."""
    lines = [
        go.Scatter(
            name=direction.title(),
            x=weights,
            y=values,
            hovertemplate="%{y:.0%}",
            line={
                "color": COLOURS[direction],
                "width": 4,
                "dash": "solid" if direction == PARSING else "dash",
            },
        )
        for direction, values in shares.items()
    ]
    figure = _figure(
        lines,
        340,
        hovermode="x",
        xaxis_title="Weight of subject fronting",
        yaxis={"range": [-0.03, 1.03], "tickformat": ".0%", "title": "Subject first"},
    )
    figure.add_vline(
        learned,
        line={"dash": "dot", "color": palette.GREY},
        annotation_text="learned",
        annotation_position="bottom right",
    )
    return figure.add_vline(now, line={"color": palette.ORANGE, "width": 3}) if now != learned else figure


def scores(task: Mapping[str, Any], direction: str) -> go.Figure:
    """Each system's score on one task, with its interval."""
    traces = []
    for system, label in SYSTEMS.items():
        result, colour = task["scores"][system], COLOURS.get(system, palette.GREY)
        traces.append(
            go.Scatter(
                x=[result["value"]],
                y=[label],
                mode="markers+text",
                marker={"color": colour, "size": 13},
                text=[f"{result['value']:.1f}"],
                textposition="top center",
                error_x=_errors([result], colour),
                hovertext=[interval(result)],
                hoverinfo="text",
                cliponaxis=False,
            )
        )
    return _figure(
        traces, 380, showlegend=False, xaxis_title=MEASURES[direction], yaxis_range=[len(SYSTEMS) - 0.6, -0.8]
    )


def learning_curve(points: Sequence[Mapping[str, Any]], direction: str) -> go.Figure:
    other = GENERATION if direction == PARSING else PARSING
    lines = [
        go.Scatter(
            name=name,
            x=[str(point["contexts"]) for point in points],
            y=[point[key]["value"] for point in points],
            line={"color": colour, "width": 3},
            marker={"size": 10, "symbol": symbol},
            hoverinfo="text",
            hovertext=[f"{interval(point[key])}<br>gain {interval(point['gain'], '+')}" for point in points],
        )
        for key, name, colour, symbol in (
            ("alone", "Alone", COLOURS[direction], "circle"),
            ("with_other", f"With all the {other} data", COLOURS["reversible"], "diamond"),
        )
    ]
    axis = {"title": f"Training contexts of {direction}", "type": "category"}
    return _figure(lines, 340, xaxis=axis, yaxis_title=MEASURES[direction])


def selected_features(features: Sequence[Mapping[str, Any]]) -> go.Figure:
    """The grafted features from the first down, coloured by the directions that they serve."""
    bars = []
    for kind, name in ((SHARED, "Shared"), (PARSING, "Parsing only"), (GENERATION, "Generation only")):
        rows = [(rank, feature["weight"]) for rank, feature in enumerate(features) if feature["kind"] == kind]
        bars.append(
            go.Bar(
                name=name,
                y=[rank for rank, _ in rows],
                x=[weight for _, weight in rows],
                orientation="h",
                width=0.75,
                marker_color=COLOURS[kind],
                texttemplate="%{x:+.2f}",
                textposition="outside",
                hoverinfo="skip",
                cliponaxis=False,
            )
        )
    names = [f"{rank}. {escape.plotly(feature['name'], 70)}" for rank, feature in enumerate(features, 1)]
    axis = {"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed"}
    return _figure(bars, 90 + 30 * len(names), barmode="overlay", xaxis_title="Weight", yaxis=axis)
