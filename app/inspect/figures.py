"""Inspect's figures, as pure functions of results."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from plotly.graph_objects import Bar, Figure, Heatmap, Scatter
from plotly.subplots import make_subplots

from app.views import escape, palette
from pipeline.inspection import statistics
from pipeline.inspection.results import Explanation, Segmented
from pipeline.inspection.statistics import END, LENGTH, LKLG, PKLG, SEGMENTS, START

Groups = Mapping[str, Sequence[Segmented]]
ACCENT = "#756CF0"
# Not the modules' colours, which mean something else on the same page.
_GROUP_COLOURS = (
    ACCENT,
    palette.ORANGE,
    palette.PURPLE,
    palette.SKY,
    "#B8A800",
    "#A6761D",
    "#5FB3A1",
    "#E0607E",
)
_MARKERS = {
    "probe": ("circle", palette.ORANGE),
    "posterior": ("diamond", palette.PURPLE),
    "prior": ("x", palette.SKY),
}
_FIFTHS = ["0–20%", "20–40%", "40–60%", "60–80%", "80–100%"]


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
    domains = ((0.72, 1.0), (0.4, 0.53), (0.2, 0.33), (0.0, 0.13))  # with room for the words under the first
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
    return _laid_out(figure, 620, barmode="stack")


def group_means(groups: Groups, measures: Mapping[str, statistics.Measure]) -> Figure:
    """A panel for each measure: every group's mean, with its 95% interval."""
    figure = make_subplots(1, len(measures), shared_yaxes=True, subplot_titles=[_label(m) for m in measures])
    for column, measure in enumerate(measures.values(), 1):
        for row, (colour, group) in enumerate(zip(cycle(_GROUP_COLOURS), groups.values())):
            if estimate := statistics.mean(group, measure):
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
                    point.update(hovertext=f"{estimate}, n = {estimate.count:,}", hoverinfo="text"), 1, column
                )
        figure.update_xaxes(
            range=[-0.03, 1.03] if measure.is_share else None, rangemode="tozero", row=1, col=column
        )
    names = [_label(name) for name in groups]
    figure.update_yaxes(
        tickvals=list(range(len(names))), ticktext=names, range=[len(names) - 0.5, -0.5], zeroline=False
    )
    return _laid_out(figure.update_xaxes(showgrid=True), 120 + 38 * len(groups), showlegend=False)


def distributions(groups: Groups) -> Figure:
    """Each bar is a share of its own group, so that groups of unequal size compare."""
    measures = statistics.measures([])
    fifths = ([0.2, 0.4, 0.6, 0.8], ["0–.2", ".2–.4", ".4–.6", ".6–.8", ".8–1"])
    bins: dict[str, tuple[Sequence[float], list[str]]] = {
        PKLG: fifths,
        LKLG: fifths,
        SEGMENTS: (range(2, 8), [*"123456", "7+"]),
        LENGTH: ([4, 7, 10, 15, 20], ["1–3", "4–6", "7–9", "10–14", "15–19", "20+"]),
    }
    if not any(map(statistics.with_modules, groups.values())):
        del bins[PKLG], bins[LKLG]
    figure = make_subplots(len(bins) // 2, 2, subplot_titles=list(bins), vertical_spacing=0.18)
    for colour, (name, group) in zip(cycle(_GROUP_COLOURS), groups.items()):
        for panel, (title, (edges, labels)) in enumerate(bins.items()):
            sample = (
                statistics.segment_lengths(group)
                if title == LENGTH
                else statistics.values(group, measures[title])
            )
            counts = np.bincount(np.searchsorted(edges, sample, side="right"), minlength=len(labels))
            bar = Bar(x=labels, y=counts / max(len(sample), 1), customdata=counts, marker_color=colour)
            bar.update(
                name=_label(name),
                legendgroup=colour,
                offsetgroup=_label(name, 200),
                showlegend=title == LENGTH,
            )
            figure.add_trace(bar, panel // 2 + 1, panel % 2 + 1)
    figure.update_traces(hovertemplate="%{x}: %{y:.0%} (%{customdata:,})")
    figure.update_xaxes(type="category").update_yaxes(tickformat=".0%")
    return _laid_out(figure, 80 + 110 * len(bins), showlegend=len(groups) > 1)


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
            bar = Bar(x=_FIFTHS, y=shares, name=_label(module), marker_color=palette.colour(module))
            figure.add_trace(bar.update(legendgroup=module, showlegend=module not in in_legend), *place)
            in_legend.add(module)
    figure.update_traces(hovertemplate="%{x} of the way through: %{y:.0%}")
    figure.update_yaxes(tickformat=".0%", range=[0, 1])
    return _laid_out(figure, 60 + 260 * places[-1][0], barmode="stack", showlegend=True)


def transitions(groups: Groups) -> Figure:
    """A row is where a transition starts. Its cells are shares of that row."""
    modules = statistics.modules_in([result for group in groups.values() for result in group])
    before, after = [START, *modules], [*modules, END]
    figure, places = _panels(groups)
    for place, group in zip(places, groups.values(), strict=True):
        found = statistics.transitions(group)
        counts = np.array([[found[a, b] for b in after] for a in before])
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
