"""Charts and tables of result rows."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from app.views import escape
from pipeline.evaluation.tables import LABELS, Figure, Row

_LAYOUT = {
    "margin": {"l": 0, "r": 10, "t": 10, "b": 0},
    "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
}


_OURS = {
    **{structure: f"Segue, {structure}" for structure in ("general", "encyclopedic", "casual")},
    **{model: f"Segue, {model} ranker" for model in ("reversible", "reading only", "writing only")},
    "checker": "Segue's checker",
    "selector": "Segue's selector",
    "weak labels alone": "Segue, weak labels alone",
}


def name(row: Row) -> str:
    if row.setting.startswith("judged as"):
        return f"Segue, plain replies, {row.setting}"
    return ", ".join(filter(None, (_OURS.get(row.system, row.system), row.decoding, row.setting)))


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


def cell(figure: Figure, measure: str) -> str:
    if figure.low is None or figure.high is None:
        return _number(figure.value, measure)
    return "{} ({} to {})".format(*(_number(v, measure) for v in (figure.value, figure.low, figure.high)))


def table(rows: Sequence[Row], measures: Sequence[str]) -> str:
    """HTML, without the columns that no row fills. results.css makes it fit any width."""

    def figure(row: Row, measure: str) -> str:
        if measure not in row.figures:
            return ""
        value, _, interval = cell(row.figures[measure], measure).partition(" ")
        return f'{value} <span class="quiet">{interval}</span>'

    columns = {
        "System": [escape.html(name(row)) for row in rows],
        "Style": [escape.html(row.style) for row in rows],
        "Data": [escape.html(row.data).replace("/", "/<wbr>").replace("_", "_<wbr>") for row in rows],
        "Turns": [str(row.turns or "") for row in rows],
    } | {escape.html(LABELS[measure]): [figure(row, measure) for row in rows] for measure in measures}
    filled = {label: cells for label, cells in columns.items() if any(cells)}
    head = "".join(f"<th>{label}</th>" for label in filled)
    body = "".join(
        "<tr>" + "".join(f'<td data-label="{label}">{own[i]}</td>' for label, own in filled.items()) + "</tr>"
        for i in range(len(rows))
    )
    return f'<div class="figures"><table class="rows"><thead><tr>{head}</tr></thead>{body}</table></div>'
