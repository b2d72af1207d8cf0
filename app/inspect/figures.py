"""Inspect's figures, as pure functions of results."""

import math
from itertools import cycle

import numpy as np
from plotly.graph_objects import Bar, Figure, Heatmap, Scatter
from plotly.subplots import make_subplots

from app.views import escape, palette
from pipeline.inspection import statistics
from pipeline.inspection.charts import GROUP_COLOURS, charted
from pipeline.inspection.comparisons import Comparison, name_of
from pipeline.inspection.results import Explanation
from pipeline.inspection.statistics import Groups

ACCENT = GROUP_COLOURS[0]
_MARKERS = {
    "probe": ("circle", palette.ORANGE),
    "posterior": ("diamond", palette.PURPLE),
    "prior": ("x", palette.SKY),
}


def _label(text: str, longest: int = 28) -> str:
    return escape.plotly(text if len(text) <= longest else text[: longest - 1] + "…")


def _laid_out(figure: Figure, height: int, **layout: object) -> Figure:
    legend = {
        "orientation": "h",
        "yref": "container",
        "y": 1,
        "yanchor": "top",
        "x": 0,
        "traceorder": "normal",
    }
    figure.update_layout(height=height, margin={"l": 10, "r": 10, "t": 65, "b": 10}, legend=legend, **layout)
    return figure.update_annotations(font_size=14).update_xaxes(automargin=True).update_yaxes(automargin=True)


def word_probabilities(explanation: Explanation, shown: range) -> Figure:
    """Boundaries stand between the words that they part; each source's modules stand over the words."""
    titles = ["A boundary here", *(f"Module, by the {source}" for source in explanation.modules)]
    figure = make_subplots(len(titles), 1, shared_xaxes=True, subplot_titles=titles)
    step = 0.6 / len(explanation.modules)  # with room for the words under the first
    domains = [
        (0.75, 1.0),
        *((step * i, step * (i + 0.62)) for i in reversed(range(len(explanation.modules)))),
    ]
    for row, (domain, title) in enumerate(zip(domains, figure.layout.annotations, strict=True), 1):
        figure.update_yaxes(domain=domain, row=row, col=1)
        title.y = domain[1]
    words = [_label(explanation.words[i], 18) for i in shown]
    gaps = [i for i in shown if i + 1 < len(explanation.words)]
    between = [_label(f"{explanation.words[i]} | {explanation.words[i + 1]}", 50) for i in gaps]
    for source, values in explanation.boundaries.items():
        common = {
            "x": [i + 0.5 for i in gaps],
            "y": [values[i] for i in gaps],
            "name": source,
            "customdata": between,
        }
        if source in _MARKERS:
            symbol, colour = _MARKERS[source]
            figure.add_trace(
                Scatter(mode="markers", marker={"symbol": symbol, "color": colour, "size": 7}, **common), 1, 1
            )
        else:
            figure.add_trace(Bar(width=0.3, marker_color=ACCENT, **common), 1, 1)
    for row, rows in enumerate(explanation.modules.values(), 2):
        for index, module in enumerate(explanation.module_names):
            bar = Bar(x=list(shown), y=[rows[i][index] for i in shown], customdata=words, width=0.92)
            bar.update(
                name=module, legendgroup=module, showlegend=row == 2, marker_color=palette.colour(module)
            )
            figure.add_trace(bar, row, 1)
    figure.update_traces(hovertemplate="%{customdata}<br>%{y:.0%}")
    figure.update_xaxes(
        tickvals=list(shown), ticktext=words, range=[shown[0] - 0.6, shown[-1] + 0.6], tickangle=-45
    )
    figure.update_xaxes(showticklabels=True, row=1, col=1).update_yaxes(
        range=[0, 1.06], tickformat=".0%", dtick=0.5
    )
    return _laid_out(figure, 720, barmode="stack")


def group_means(comparison: Comparison) -> Figure:
    """A panel for each measure: every group's mean, with its 95% interval."""
    measures, groups = charted(comparison), list(comparison.groups)
    across = len(measures) if len(measures) <= 5 else 4
    down = math.ceil(len(measures) / across)
    height = 55 + down * (65 + 38 * len(groups))
    titles = [_label(measure, 36) for measure in measures]
    figure = make_subplots(
        down, across, shared_yaxes=True, subplot_titles=titles, vertical_spacing=70 / height
    )
    for panel, measure in enumerate(measures):
        place = {"row": panel // across + 1, "col": panel % across + 1}
        for row, (colour, group) in enumerate(zip(cycle(GROUP_COLOURS), groups)):
            if estimate := comparison.mean(measure, group):
                low, high = estimate.interval or (estimate.value, estimate.value)
                error = {
                    "array": [high - estimate.value],
                    "arrayminus": [estimate.value - low],
                    "color": colour,
                }
                point = Scatter(
                    x=[estimate.value], y=[row], error_x=error, marker={"color": colour, "size": 11}
                )
                figure.add_trace(
                    point.update(hovertext=f"{estimate}, n = {estimate.count:,}", hoverinfo="text"), **place
                )
        is_share = comparison.measures[measure].is_share
        figure.update_xaxes(range=[-0.03, 1.03] if is_share else None, rangemode="tozero", **place)
    names = [_label(name_of(group), 40) for group in groups]
    figure.update_yaxes(
        tickvals=list(range(len(names))), ticktext=names, range=[len(names) - 0.5, -0.5], zeroline=False
    )
    return _laid_out(figure.update_xaxes(showgrid=True), height, showlegend=False)


def distributions(groups: Groups) -> Figure:
    histograms = statistics.histograms(groups)
    down = math.ceil(len(histograms) / 2)
    figure = make_subplots(down, 2, subplot_titles=[h.title for h in histograms], vertical_spacing=0.4 / down)
    for number, (colour, name) in enumerate(zip(cycle(GROUP_COLOURS), groups)):
        for panel, histogram in enumerate(histograms):
            bar = Bar(x=histogram.bins, y=histogram.shares(name), customdata=histogram.counts[name])
            bar.update(name=_label(name, 40), marker_color=colour, showlegend=panel == 0)
            bar.update(legendgroup=str(number), offsetgroup=str(number))
            figure.add_trace(bar, panel // 2 + 1, panel % 2 + 1)
    figure.update_traces(hovertemplate="%{x}: %{y:.0%} (%{customdata:,})")
    figure.update_xaxes(type="category").update_yaxes(tickformat=".0%")
    return _laid_out(figure, 80 + 240 * down, showlegend=len(groups) > 1)


def _panels(groups: Groups) -> tuple[Figure, list[tuple[int, int]]]:
    """A panel for each group, three to a row, and the (row, column) of each."""
    places = [(i // 3 + 1, i % 3 + 1) for i in range(len(groups))]
    rows, titles = places[-1][0], [_label(name) for name in groups] if len(groups) > 1 else None
    spacing = {"vertical_spacing": 0.3 / rows, "horizontal_spacing": 0.09}
    return make_subplots(rows, min(len(groups), 3), subplot_titles=titles, **spacing), places


def positions(groups: Groups) -> Figure:
    figure, places = _panels(groups)
    in_legend = set()
    for place, group in zip(places, groups.values(), strict=True):
        for module, shares in statistics.positions(group).items():
            bar = Bar(x=statistics.FIFTHS, y=shares, name=_label(module), marker_color=palette.colour(module))
            figure.add_trace(bar.update(legendgroup=module, showlegend=module not in in_legend), *place)
            in_legend.add(module)
    figure.update_traces(hovertemplate="%{x} of the way through: %{y:.0%}")
    figure.update_yaxes(tickformat=".0%", range=[0, 1])
    return _laid_out(figure, 60 + 260 * places[-1][0], barmode="stack", showlegend=True)


def transitions(groups: Groups) -> Figure:
    """A row is where a transition starts. Its cells are shares of that row."""
    before, after, found = statistics.transition_counts(groups)
    figure, places = _panels(groups)
    for place, counts in zip(places, found, strict=True):
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        text = [[f"{share:.0%}" if share else "" for share in row] for row in shares]
        cells = Heatmap(
            x=[*map(_label, after)], y=[*map(_label, before)], z=shares, customdata=counts, text=text
        )
        figure.add_trace(cells, *place)
    figure.update_traces(
        colorscale=[[0, "#EFEEFD"], [1, "#4F46C8"]], zmin=0, zmax=1, showscale=False, xgap=3, ygap=3,
        texttemplate="%{text}", hovertemplate="%{y} → %{x}: %{z:.0%} (%{customdata:,})<extra></extra>",
    )  # fmt: skip
    figure.update_yaxes(autorange="reversed", showgrid=False, type="category")
    return _laid_out(figure.update_xaxes(type="category"), 60 + 260 * places[-1][0])
