"""Charts and tables of result rows."""

from collections.abc import Callable, Sequence

import pandas as pd
import plotly.graph_objects as go

from pipeline.evaluation.tables import LABELS, Figure, Row

_LAYOUT = {
    "margin": {"l": 0, "r": 10, "t": 10, "b": 0},
    "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
}


def name(row: Row) -> str:
    if row.setting.startswith("judged as"):
        return f"plain replies, {row.setting}"
    system = f"Segue, {row.system}" if row.system in ("general", "encyclopedic", "casual") else row.system
    return ", ".join(part for part in (system, row.decoding, row.setting) if part)


def _errors(figures: Sequence[Figure]) -> dict[str, object]:
    return {
        "array": [None if f.high is None else f.high - f.value for f in figures],
        "arrayminus": [None if f.low is None else f.value - f.low for f in figures],
        "color": "#5B6270",  # shows on a grey bar, and on both themes
    }


def _number(value: float, measure: str) -> str:
    return (
        f"{value:.{3 if 'distinct' in measure else 2 if 'klg' in measure or measure == 'segments' else 1}f}"
    )


def _label(row: Row, value: str) -> str:
    """On two lines where it is long, so that a phone has room for the bar."""
    first, _, rest = name(row).partition(", ") if len(name(row)) > 28 else (name(row), "", "")
    return f"{first}  <b>{value}</b>" + (f"<br><sup>{rest}</sup>" if rest else "")


def bars(rows: Sequence[Row], measure: str, colour: Callable[[Row], str]) -> go.Figure:
    """A bar for each row, with its interval. The value stands in the label, clear of the whiskers."""
    figures = [row.figures[measure] for row in rows]
    labels = [_label(row, _number(f.value, measure)) for row, f in zip(rows, figures, strict=True)]
    trace = go.Bar(
        x=[figure.value for figure in figures], y=labels, orientation="h", error_x=_errors(figures),
        marker_color=[colour(row) for row in rows], hoverinfo="x",
    )  # fmt: skip
    axes = {"xaxis": {"title": LABELS[measure]}, "yaxis": {"autorange": "reversed"}}
    return go.Figure(trace, _LAYOUT | axes | {"height": 70 + 42 * len(rows)})


def amount(row: Row) -> float:
    """The number that ends a row's setting."""
    return float(row.setting.split()[-1].removesuffix("%"))


def curves(
    rows: Sequence[Row], measure: str, title: str, series: Callable[[Row], str], colour: Callable[[Row], str]
) -> go.Figure:
    """A line for each series, over the rows' amounts."""
    traces = []
    for label in dict.fromkeys(map(series, rows)):
        own = [row for row in rows if series(row) == label]
        figures = [row.figures[measure] for row in own]
        traces.append(
            go.Scatter(
                x=[amount(row) for row in own], y=[figure.value for figure in figures],
                error_y=_errors(figures), name=label, line_color=colour(own[0]), showlegend=True,
            )
        )  # fmt: skip
    axes = {
        "xaxis": {"title": title, "tickvals": sorted(set(map(amount, rows)))},
        "yaxis": {"title": LABELS[measure]},
    }
    return go.Figure(traces, _LAYOUT | axes | {"height": 340})


def finding(row: Row) -> str:
    """How a variant's F1 stands to Segue's on the same turns, in words."""
    gap = row.figures["f1_difference"]
    assert gap.low is not None and gap.high is not None
    verdict = (
        "Segue is ahead" if gap.high < 0 else "Segue is behind" if gap.low > 0 else "no clear difference"
    )
    return (
        f"{row.setting.capitalize()}: **{verdict}**. The F1 of {row.system}, less Segue's, is "
        f"{gap.value:+.1f} ({gap.low:+.1f} to {gap.high:+.1f})."
    )


def table(rows: Sequence[Row], measures: Sequence[str]) -> pd.DataFrame:
    def cell(row: Row, measure: str) -> str:
        if (figure := row.figures.get(measure)) is None:
            return ""
        if figure.low is None or figure.high is None:
            return _number(figure.value, measure)
        return "{} ({} to {})".format(*(_number(v, measure) for v in (figure.value, figure.low, figure.high)))

    return pd.DataFrame(
        {"System": name(row), "Style": row.style, "Data": row.data, "Turns": str(row.turns or "")}
        | {LABELS[measure]: cell(row, measure) for measure in measures}
        for row in rows
    )
