"""Why one derivation beat another, feature by feature. It serves any ranker."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from app.views import escape, palette
from pipeline.maxent import Contribution


def _absence(contribution: Contribution) -> str:
    """A feature that only the rival has counts too."""
    return "" if contribution.winner else "avoids " if contribution.amount > 0 else "lacks "


def waterfall(
    contributions: Sequence[Contribution],
    *,
    label: Callable[[str], str] = str,
    highlight: str = "",
    most: int = 7,
) -> go.Figure:
    """Draws `Ranker.explain(winner, rival)`: the `most` largest amounts, the rest as one, and their sum.

    `label` words a feature's name. The feature `highlight` is always shown, in bold.
    """
    ordered = sorted(contributions, key=lambda c: (c.feature != highlight, -abs(c.amount)))
    shown = sorted(ordered if len(ordered) <= most + 1 else ordered[:most], key=lambda c: -abs(c.amount))
    rest = ordered[len(shown) :]
    names = [escape.plotly(_absence(c) + label(c.feature), 36) for c in shown]
    names = [
        f"<b>{name}</b>" if c.feature == highlight else name for name, c in zip(names, shown, strict=True)
    ]
    amounts = [c.amount for c in shown]
    notes = [
        f"{escape.plotly(c.feature)}<br>weight {c.weight:+.2f} × ({c.winner:.3g} − {c.rival:.3g})"
        for c in shown
    ]
    if rest:
        names.append(f"{len(rest)} smaller features")
        amounts.append(sum(c.amount for c in rest))
        notes.append("<br>".join(f"{c.amount:+.2f} {escape.plotly(c.feature)}" for c in rest[:12]))
    total = sum(amounts)
    reached = [sum(amounts[:i]) for i in range(len(amounts) + 1)]
    margin = 0.22 * (max(reached) - min(reached) or 1)
    bars = go.Waterfall(
        orientation="h",
        y=list(range(len(names) + 1)),
        x=[*amounts, total],
        measure=["relative"] * len(amounts) + ["total"],
        text=[f"{amount:+.2f}".replace("-", "−") for amount in (*amounts, total)],
        textposition="outside",
        cliponaxis=False,
        hovertext=[*notes, "The logarithm of how many times likelier the winner is"],
        hoverinfo="text",
        increasing_marker_color=palette.BLUE,
        decreasing_marker_color=palette.VERMILION,
        totals_marker_color=palette.GREY,
        connector_line={"color": palette.GREY, "width": 1},
    )
    layout = {
        "height": 70 + 42 * (len(names) + 1),
        "margin": {"l": 0, "r": 10, "t": 4, "b": 0},
        "xaxis": {
            "title": "Log-odds for the winner",
            "range": [min(reached) - margin, max(reached) + margin],
            "zeroline": True,
            "zerolinecolor": palette.GREY,
        },
        "yaxis": {
            "tickvals": list(range(len(names) + 1)),
            "ticktext": [*names, "<b>Winner's lead</b>"],
            "autorange": "reversed",
            "showgrid": False,
            "automargin": True,
        },
    }
    return go.Figure(bars, layout)
