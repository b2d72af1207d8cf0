"""A file's statistics: groups compared, distributions, positions and transitions."""

from collections.abc import Iterator, Sequence

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from app import report
from app.inspect import figures, response
from app.inspect.figures import Groups
from app.views import escape
from app.views.charts import draw
from app.views.segments import segments_html
from pipeline.inspection import statistics
from pipeline.inspection.results import Segmented
from pipeline.inspection.statistics import LENGTH, LKLG, PKLG, SEGMENTS

REPORTED = 1_000  # responses written out in the web page
_INTERVALS = (
    "Means with 95% intervals (Student's t; Welch's for a difference). A star marks a difference whose "
    "interval excludes 0. Responses count as independent, and no allowance is made for many comparisons."
)


def headline(results: Sequence[Segmented]) -> None:
    measures = statistics.measures([])
    with st.container(horizontal=True, key="file-measures"):
        st.metric("Responses", f"{len(results):,}")
        for name, note in ((SEGMENTS, None), (PKLG, response.PKLG_HELP), (LKLG, response.LKLG_HELP)):
            if estimate := statistics.mean(results, measures[name]):
                st.metric(name.replace("segments", "Segments"), f"{estimate.value:.2f}", help=note)
        st.metric("Corrected", f"{sum(result.corrected for result in results):,}")
    if without := len(results) - len(statistics.with_modules(results)):
        some = f"{without:,} with no knowledge are left out of pklg, lklg and the modules' statistics."
        st.caption(response.NEEDS_KNOWLEDGE if without == len(results) else some)


def likely_grouping(results: Sequence[Segmented]) -> str | None:
    """The last column that parts the responses into a few groups. Segue's own, such as `file`, are last."""
    for column in reversed(statistics.extra_columns(results)):
        if 2 <= len(statistics.grouped(results, column, most=7)) <= min(6, len(results) / 2):
            return column
    return None


def grouping(key: str, results: Sequence[Segmented]) -> str | None:
    return st.session_state[key] if key in st.session_state else likely_grouping(results)


def show(results: Sequence[Segmented], key: str) -> None:
    options = [None, *statistics.extra_columns(results)]
    with st.container(horizontal=True):
        column = st.selectbox(
            "Group by", options, options.index(likely_grouping(results)), key=key, persist_state="session",
            format_func=lambda name: "(nothing)" if name is None else name, width=260,
        )  # fmt: skip
        groups = statistics.grouped(results, column)
        baseline = st.selectbox("Compare with", list(groups), width=260) if len(groups) > 1 else None
    table = _comparison(groups, baseline)
    st.dataframe(table, hide_index=True, height="content")
    st.caption(_INTERVALS)
    for title, note, figure in _figures(groups):
        st.subheader(title, anchor=False)
        st.caption(note)
        draw(figure)


def _comparison(groups: Groups, baseline: str | None) -> pd.DataFrame:
    measures = statistics.measures([result for group in groups.values() for result in group])
    measures = {n: m for n, m in measures.items() if any(statistics.values(g, m) for g in groups.values())}
    table = {"measure": list(measures)}
    for name, group in groups.items():
        means = (statistics.mean(group, measure) for measure in measures.values())
        table[f"{name} (n = {len(group):,})"] = [str(mean or "") for mean in means]
    for name, group in groups.items():
        if baseline is not None and name != baseline:
            found = (statistics.difference(group, groups[baseline], measure) for measure in measures.values())
            table[f"{name} − {baseline}"] = [f"{d}{' *' * d.excludes_zero}" if d else "" for d in found]
    return pd.DataFrame(table)


def _figures(groups: Groups) -> Iterator[tuple[str, str, Figure]]:
    knowing = {name: group for name, group in groups.items() if statistics.with_modules(group)}
    if len(groups) > 1:
        names = (PKLG, LKLG, SEGMENTS, LENGTH) if knowing else (SEGMENTS, LENGTH)
        measures = {name: statistics.measures([])[name] for name in names}
        yield "Means", "Each with its 95% interval.", figures.group_means(groups, measures)
    yield "Distributions", "Shares of responses; for length, of segments.", figures.distributions(groups)
    if knowing:
        yield "Position", "Which modules fill each fifth of a response.", figures.positions(knowing)
        yield "Transitions", "After the row's module, how often the column's.", figures.transitions(knowing)


def report_parts(name: str, results: Sequence[Segmented], column: str | None) -> Iterator[report.Part]:
    groups = statistics.grouped(results, column)
    yield f"<p>{escape.html(name)}{escape.html(f', by {column}') if column else ''}</p>"
    yield _comparison(groups, next(iter(groups))).to_html(index=False, border=0, justify="left")
    yield f'<p class="quiet">{escape.html(_INTERVALS)}</p>'
    for title, note, figure in _figures(groups):
        yield from (f'<h2>{title}</h2><p class="quiet">{escape.html(note)}</p>', figure)
    yield f"<h2>Responses{f': the first {REPORTED:,} of {len(results):,}' * (len(results) > REPORTED)}</h2>"
    for result in results[:REPORTED]:
        group = statistics.cell_text(result.turn.extra.get(column)) if column else ""
        label = escape.html(" · ".join(filter(None, (result.turn.id, group, response.summary(result)))))
        yield f'<p class="quiet">{label}</p>{segments_html(result.text, result.segments)}'
