"""The views that set Segue beside its variants: the plain base models, less data, and no ELBO."""

from dataclasses import replace

import streamlit as st

from app.results import figures, paper
from app.results.parts import CMU, DATA, PLAIN_BART, SEEN, WEAK_LABELS, colour, details, pick_data
from app.views.charts import draw
from pipeline.evaluation.tables import Row, Table
from pipeline.turns import PLAIN

_PERPLEXITY = (
    "Perplexity is of people's responses, and lower is better. It is exact only for plain BART. Where there "
    "are boundaries and modules, which cannot be summed out, it is the ELBO's upper bound."
)


def _table() -> Table:
    table = Table.load("variants")
    earlier = " It was measured with the recipes and the selector of Segue 0.1." * bool(table.checkpoints)
    st.caption(
        f"This comparison is on BART, the paper's base model, and not on the default generator.{earlier}"
    )
    return table


def _plain_rows(table: Table, without: str) -> list[Row]:
    return [row for row in table.rows if row.style == PLAIN and row.system != without]


def _before_and_after(rows: list[Row]) -> list[Row]:
    most = {row.data: figures.amount(row) for row in sorted(rows, key=figures.amount)}
    return [row for row in rows if figures.amount(row) in (0, most[row.data])]


def _f1_and_perplexity(rows: list[Row]) -> None:
    for column, measure in zip(st.columns(2, gap="large"), ("f1", "perplexity"), strict=True):
        with column:
            draw(figures.bars([row for row in rows if measure in row.figures], measure, colour), measure)
    st.markdown("\n".join(f"- {figures.finding(row)}" for row in rows if "f1_difference" in row.figures))
    st.caption(_PERPLEXITY)


def answering() -> None:
    table = Table.load("baseline")
    st.markdown(
        "**Do segments and adapters answer better than one plain model?** Segue and plain Flan-T5, in pink, "
        "each had the same short training, a small part of the app's. Both are told the reader's verdict and "
        "decode greedily, with no ranker. The plain model is told the style by a token."
    )
    rows = [replace(row, decoding=row.style) for row in table.rows]
    rows.sort(key=lambda row: [own.style for own in table.rows].index(row.style))
    measures = ["answers_right", "faithfulness", "on_style", "stock_phrase"]
    for pair in (measures[:2], measures[2:]):
        for column, measure in zip(st.columns(2, gap="large"), pair, strict=True):
            with column:
                draw(figures.bars([row for row in rows if measure in row.figures], measure, colour), measure)
    details(table.rows, [*measures, "wrong_yes_or_no", "copied"], table)


def baseline() -> None:
    table = _table()
    st.markdown(
        "**Do segments and modules make a plain reply better?** The paper's Table 2, before and after "
        "fine-tuning. Plain BART, in pink, learned from the same examples for the same steps, and both "
        "decode greedily. The paper fine-tuned on 10% of each set."
    )
    rows = pick_data([*_before_and_after(_plain_rows(table, WEAK_LABELS)), *paper.PLAIN], "results.baseline")
    _f1_and_perplexity(rows)
    details(rows, ["f1", "f1_difference", "copied", "distinct_1", "distinct_2", "perplexity"], table)


def amounts() -> None:
    table = _table()
    st.markdown(
        "**How much data does a new structure need?** The paper's Figure 2, where the segmental model led "
        "BART, and CMU_DoG's structure was mostly learned from 2%. Each point is a run of "
        "its own. We have only 5% of Wizard's training set, and give the model the chosen sentence."
    )
    rows = [row for row in _plain_rows(table, WEAK_LABELS) if row.data in (SEEN, CMU)]
    for column, data in zip(st.columns(2, gap="large"), (SEEN, CMU), strict=True):
        with column:
            st.markdown(f"**{DATA[data]}**")
            own = [row for row in rows if row.data == data]
            draw(figures.curves(own, "f1", "% of the training set", lambda row: row.system, colour), data)
    details(rows, ["f1", "f1_difference", "copied", "perplexity"], table)


def ablation() -> None:
    table = _table()
    st.markdown(
        "**Does the ELBO add anything to the weak labels?** Segue trains some of its rows on the ELBO, with "
        "boundaries and modules drawn from the posterior. The pale bars had the same examples and steps, and "
        "only ever the weak labels. The turns are Wizard's, on seen topics."
    )
    ablated = {(row.data, row.setting) for row in table.rows if row.system == WEAK_LABELS}
    rows = [row for row in _plain_rows(table, PLAIN_BART) if (row.data, row.setting) in ablated]
    _f1_and_perplexity(rows)
    details(rows, ["f1", "f1_difference", "copied", "perplexity", "segments", "pklg", "lklg"], table)
