"""A file's statistics: groups compared, agreement with labels, and charts, each to download."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from app import report
from app.inspect import figures, response
from app.views import escape
from app.views.charts import draw
from app.views.segments import evidence_html, segments_html
from pipeline.errors import SegueError
from pipeline.inspection import agreement, charts, comparisons, paper, statistics
from pipeline.inspection.comparisons import Choices, Comparison
from pipeline.inspection.results import Segmented
from pipeline.inspection.statistics import FAITHFULNESS, LKLG, PKLG, SEGMENTS
from pipeline.inspection.tables import Table, tables

REPORTED = 1_000  # responses written out in the web page
_UNFOLDED = 600  # characters of knowledge; more is folded away there
_TABLE_FORMATS = {"csv": ("CSV", "text/csv"), "tex": ("LaTeX", "application/x-tex")}
_CHARTS: Mapping[str, tuple[str, Callable[[Comparison], Figure]]] = {
    charts.MEANS: ("Each with its 95% interval.", figures.group_means),
    charts.DISTRIBUTIONS: (
        "Shares of each group's responses; for length, of its segments.",
        lambda comparison: figures.distributions(comparison.members),
    ),
    charts.POSITION: (
        "Which modules fill each fifth of a response.",
        lambda comparison: figures.positions(charts.knowing(comparison)),
    ),
    charts.TRANSITIONS: (
        "After the row's module, how often the column's.",
        lambda comparison: figures.transitions(charts.knowing(comparison)),
    ),
}


def headline(results: Sequence[Segmented]) -> None:
    for caveat in paper.caveats(results):
        st.caption(caveat)
    shown = (
        (FAITHFULNESS, "Faithfulness", response.FAITHFULNESS_HELP),
        (SEGMENTS, "Segments a response", None),
        (PKLG, PKLG, response.PKLG_HELP),
        (LKLG, LKLG, response.LKLG_HELP),
    )
    with st.container(horizontal=True, key="file-measures"):
        st.metric("Responses", f"{len(results):,}")
        for name, label, note in shown:
            if values := statistics.values(results, statistics.measures([])[name]):
                st.metric(label, f"{sum(values) / len(values):.2f}", help=note)
        st.metric("Corrected", f"{sum(result.corrected for result in results):,}")


def grouping(key: str, results: Sequence[Segmented]) -> Choices:
    """What the visitor has chosen in `show`, which may not be on the screen, or else what is likely."""
    likely = comparisons.likely_choices([result.turn for result in results])
    own: dict = {name: st.session_state.get(f"{key}.{name}", value) for name, value in vars(likely).items()}
    own |= {name: tuple(own[name]) for name in ("group_by", "measures")}
    return Choices(**own)


def _possible(results: Sequence[Segmented], choices: Choices) -> tuple[Comparison, list[str]]:
    """The comparison without the choices that cannot be met, and why they cannot."""
    turns, reasons = [result.turn for result in results], []
    try:
        groups = comparisons.grouped(turns, choices.group_by)
    except SegueError as error:
        groups, choices = {}, replace(choices, group_by=())
        reasons.append(str(error))
    if not any(choices.baseline in group for group in groups):
        choices = replace(choices, baseline=None)
    try:
        if choices.label:
            agreement.targets(turns, choices.label)
    except SegueError as error:
        choices = replace(choices, label=None)
        reasons.append(str(error))
    return Comparison(results, choices), reasons


def show(results: Sequence[Segmented], key: str) -> None:
    comparison, reasons = _possible(results, grouping(key, results))
    _controls(comparison, key)
    for reason in reasons:
        st.warning(escape.sentence(reason))
    for table in tables(comparison):
        with _heading(_title(table)):
            for suffix, (label, mime) in _TABLE_FORMATS.items():
                _download(label, partial(paper.TABLE_FORMATS[suffix], table), f"{table.name}.{suffix}", mime)
        st.dataframe(_frame(table), hide_index=True, height="content" if len(table.rows) <= 30 else 600)
        st.caption(escape.markdown(table.note))
    for name in charts.names(comparison):
        with _heading(name.title()):
            for suffix, mime in charts.FORMATS.items():
                _download(
                    suffix.upper(), partial(charts.drawn, comparison, name, suffix), f"{name}.{suffix}", mime
                )
        note, figure = _CHARTS[name]
        st.caption(note)
        draw(figure(comparison))


def _controls(comparison: Comparison, key: str) -> None:
    columns = statistics.extra_columns(comparison.results)
    likely = comparisons.likely_choices([result.turn for result in comparison.results])

    def choose(name: str, label: str, among: Sequence[str], none: str, note: str) -> None:
        options, first = [None, *among], getattr(likely, name)
        st.selectbox(
            label, options, options.index(first), key=f"{key}.{name}", persist_state="session", width=190,
            format_func=lambda option: none if option is None else option, help=note, placeholder=none,
        )  # fmt: skip

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Group by", columns, likely.group_by, key=f"{key}.group_by", persist_state="session", width=280,
            placeholder="(nothing)", help="Choose two, such as system and corpus, to cross them.",
        )  # fmt: skip
        values = list(dict.fromkeys(value for own in zip(*comparison.groups, strict=True) for value in own))
        choose("baseline", "Compare with", values, "(every pair)", "Only the differences from this group.")
        choose("conversation", "Conversation", columns, "(no column)", "Its turns are resampled together.")
        choose(
            "label", "Your labels", columns, "(no column)", "To see how well each measure agrees with them."
        )
        st.multiselect(
            "Measures", list(comparison.measures), key=f"{key}.measures", persist_state="session", width=240,
            placeholder="(all)",
        )  # fmt: skip
        _download(
            "All tables and charts", partial(paper.zipped, comparison), "statistics.zip", "application/zip"
        )


def _heading(title: str) -> st.delta_generator.DeltaGenerator:
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.subheader(title, anchor=False)
    return bar


def _download(label: str, content: Callable[[], bytes], name: str, mime: str) -> None:
    st.download_button(
        label, content, f"segue-{name}", mime, key=f"inspect.download.{name}", on_click="ignore",
        icon=":material/download:", type="tertiary",
    )  # fmt: skip


def _title(table: Table) -> str:
    return {"means": "Groups", "agreement": "Agreement with your labels"}.get(table.name, table.name.title())


def _frame(table: Table) -> pd.DataFrame:
    header, *rows = table.shown()
    return pd.DataFrame(rows, columns=header)


def report_parts(name: str, results: Sequence[Segmented], choices: Choices) -> Iterator[report.Part]:
    comparison, reasons = _possible(results, choices)
    by = " and ".join(comparison.choices.group_by)
    yield f"<p>{escape.html(name + f', by {by}' * bool(by))}</p>"
    yield from (f"<p><b>{escape.html(line)}</b></p>" for line in (*paper.caveats(results), *reasons))
    yield _quiet(paper.provenance(results))
    for table in tables(comparison):
        html = _frame(table).to_html(index=False, border=0, justify="left")
        yield f"<h2>{_title(table)}</h2>{html}{_quiet(table.note)}"
    for chart in charts.names(comparison):
        note, figure = _CHARTS[chart]
        yield from (f"<h2>{chart.title()}</h2>{_quiet(note)}", figure(comparison))
    yield f"<h2>Responses{f': the first {REPORTED:,} of {len(results):,}' * (len(results) > REPORTED)}</h2>"
    yield from (_response_html(result, comparison.choices) for result in results[:REPORTED])


def _quiet(text: str) -> str:
    return f'<p class="quiet">{escape.html(text)}</p>'


def _response_html(result: Segmented, choices: Choices) -> str:
    turn = result.turn
    own = [
        statistics.cell_text(turn.extra.get(column))
        for column in (*choices.group_by, choices.label)
        if column
    ]
    parts = [_quiet(" · ".join(filter(None, (turn.id, *own, response.summary(result)))))]
    for title, texts, folded in (
        ("Earlier", turn.context[:-1], True),
        ("Question", turn.context[-1:], False),
        ("Knowledge", turn.knowledge, sum(map(len, turn.knowledge)) > _UNFOLDED),
    ):
        if body := "<br>".join(map(escape.html, texts)):
            parts.append(
                f"<details><summary><b>{title}</b></summary>{body}</details>"
                if folded
                else f"<p><b>{title}</b> {body}</p>"
            )
    parts += [
        segments_html(result.text, result.segments, supports=result.supports),
        evidence_html(result.supports),
    ]
    return f"<article>{''.join(parts)}</article>"
