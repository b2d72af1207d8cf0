"""A comparison's charts for print, as SVG or PNG. Matplotlib draws them, with no browser or screen."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from pipeline.inspection import statistics
from pipeline.inspection.comparisons import Comparison, name_of
from pipeline.inspection.tables import one_line
from pipeline.text.display import palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = {"svg": "image/svg+xml", "png": "image/png"}
NAMES = MEANS, DISTRIBUTIONS, POSITION, TRANSITIONS = "means", "distributions", "position", "transitions"
# Not the modules' colours, which mean something else on the same page.
GROUP_COLOURS = (
    "#756CF0",
    palette.ORANGE,
    palette.PURPLE,
    palette.SKY,
    "#B8A800",
    "#A6761D",
    "#5FB3A1",
    "#E0607E",
)
_STYLE = {
    "text.parse_math": False,  # users' dollars stay dollars
    "svg.fonttype": "none",  # text stays text, to edit or search
    "svg.hashsalt": "segue",  # the same figures give the same file
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_drawing = threading.Lock()  # Matplotlib's settings are global


def names(comparison: Comparison) -> list[str]:
    """The charts that there are figures for."""
    means = [MEANS] if len(comparison.groups) > 1 and charted(comparison) else []
    return [*means, DISTRIBUTIONS, *([POSITION, TRANSITIONS] if knowing(comparison) else [])]


def charted(comparison: Comparison) -> list[str]:
    """The measures in the chart of means."""
    return [name for name in comparison.values if comparison.choices.measures or name in statistics.CHARTED]


def knowing(comparison: Comparison) -> statistics.Groups:
    return {name: group for name, group in comparison.members.items() if statistics.with_modules(group)}


def drawn(comparison: Comparison, name: str, suffix: str) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure

    out = io.BytesIO()
    with _drawing, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # an SVG's reader has its own fonts
        figure = Figure(layout="constrained")
        _CHARTS[name](figure, comparison)
        figure.savefig(out, format=suffix, dpi=200, metadata={"Date": None})
    return out.getvalue()


def _label(text: str) -> str:
    return textwrap.fill(one_line(text), 28, max_lines=3, placeholder="…")


def _panels(figure: "Figure", titles: Sequence[str], across: int, size: tuple[float, float]) -> list["Axes"]:
    """`size` is one panel's, in inches."""
    across, down = min(across, len(titles)), math.ceil(len(titles) / across)
    figure.set_size_inches(size[0] * across + 1.2, size[1] * down + 0.4)
    return [figure.add_subplot(down, across, i, title=_label(title)) for i, title in enumerate(titles, 1)]


def _legend(figure: "Figure", colours: dict[str, str]) -> None:
    from matplotlib.patches import Patch

    patches = [Patch(color=colour) for colour in colours.values()]
    figure.legend(patches, [*map(_label, colours)], loc="outside upper center", ncols=4, frameon=False)
    figure.set_figheight(figure.get_figheight() + 0.2 * (len(colours) // 4))


def _means(figure: "Figure", comparison: Comparison) -> None:
    measures, groups = charted(comparison), list(comparison.groups)
    panels = _panels(figure, measures, 3, (2.2, 0.7 + 0.3 * len(groups)))
    for number, (axes, measure) in enumerate(zip(panels, measures, strict=True)):
        for row, (colour, group) in enumerate(zip(cycle(GROUP_COLOURS), groups)):
            if estimate := comparison.mean(measure, group):
                axes.plot(estimate.value, row, "o", color=colour)
                if estimate.interval:
                    axes.plot(estimate.interval, (row, row), "|-", color=colour)
        axes.set_yticks(range(len(groups)), [_label(name_of(group)) * (number % 3 == 0) for group in groups])
        axes.set_ylim(len(groups) - 0.5, -0.5)
        axes.set_xlim(
            (-0.03, 1.03) if comparison.measures[measure].is_share else (0, axes.get_xlim()[1] * 1.05)
        )
        axes.grid(axis="x", alpha=0.3)


def _distributions(figure: "Figure", comparison: Comparison) -> None:
    histograms = statistics.histograms(comparison.members)
    colours = dict(zip(comparison.members, cycle(GROUP_COLOURS)))
    panels, width = _panels(figure, [h.title for h in histograms], 2, (3.6, 2.3)), 0.85 / len(colours)
    for axes, histogram in zip(panels, histograms, strict=True):
        places = np.arange(len(histogram.bins))
        for number, (group, colour) in enumerate(colours.items()):
            axes.bar(
                places - 0.425 + number * width, histogram.shares(group), width, align="edge", color=colour
            )
        axes.set_xticks(places, histogram.bins, rotation=90 * any("–" in name for name in histogram.bins))
        axes.set_ylabel(f"share of {'segments' if histogram.title == statistics.LENGTH else 'responses'}")
    if len(colours) > 1:
        _legend(figure, colours)


def _position(figure: "Figure", comparison: Comparison) -> None:
    groups, colours = knowing(comparison), {}
    for axes, group in zip(_panels(figure, list(groups), 3, (3.2, 2.4)), groups.values(), strict=True):
        below = np.zeros(statistics.POSITIONS)
        for module, shares in statistics.positions(group).items():
            colours[module] = palette.colour(module)
            axes.bar(statistics.FIFTHS, shares, bottom=below, color=colours[module])
            below += shares
        axes.set(ylim=(0, 1), xlabel="part of the response", ylabel="share of the text")
        axes.tick_params("x", labelsize=8)
    _legend(figure, colours)


def _transitions(figure: "Figure", comparison: Comparison) -> None:
    groups = knowing(comparison)
    before, after, found = statistics.transition_counts(groups)
    side = 1.2 + 0.4 * len(before)
    for axes, counts in zip(_panels(figure, list(groups), 3, (side, side)), found, strict=True):
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        axes.pcolormesh(range(len(after)), range(len(before)), shares, cmap="Purples", vmin=0, vmax=1)
        for row, column in zip(*shares.nonzero(), strict=True):
            share = shares[row, column]
            axes.text(
                column, row, f"{share:.0%}", ha="center", va="center", color="w" if share > 0.6 else "k"
            )
        axes.set_xticks(range(len(after)), map(_label, after), rotation=45, ha="right")
        axes.set_yticks(range(len(before)), map(_label, before))
        axes.set(xlabel="to", ylabel="from")
        axes.invert_yaxis()


_CHARTS: dict[str, Callable[["Figure", Comparison], None]] = {
    MEANS: _means,
    DISTRIBUTIONS: _distributions,
    POSITION: _position,
    TRANSITIONS: _transitions,
}
