"""A view of each experiment on the shipped weights."""

from dataclasses import replace

import streamlit as st

from app.results import figures, paper
from app.results.parts import colour, details, pick_data
from app.views import palette
from app.views.charts import draw
from pipeline.evaluation.tables import Row, Table


def answers() -> None:
    table = Table.load("answers")
    st.markdown(
        "**Does a reply give the answer that is due?** That is a yes, a no or an “I don't know” at its "
        "opening, the detail asked for, or a correction. It is scored by rule on the reply's text. The "
        "questions of `answers` are model-written, and those of `faq` and `boolq` are people's own."
    )
    rows = [replace(row, system=row.style, decoding="", setting=row.data) for row in table.rows]
    for column, measure in zip(st.columns(2, gap="large"), ("answers_right", "on_style"), strict=True):
        with column:
            own = [row for row in rows if measure in row.figures]
            draw(figures.bars(own, measure, lambda row: palette.colour(row.style)), measure)
    measures = ["answers_right", "wrong_yes_or_no", "on_style", "stock_phrase", "copied", "faithfulness"]
    details(table.rows, measures, table)


def support() -> None:
    table = Table.load("support")
    st.markdown(
        "**Does the checker agree with people about which responses are faithful?** AUC is how often it "
        "scores a faithful response above an unfaithful one. Grey bars only count shared words. That does "
        "well on people's labels, and fails on model-written pairs of a true paraphrase and a false "
        "near-copy."
    )
    for column, measure in zip(st.columns(2, gap="large"), ("auc", "accuracy"), strict=True):
        with column:
            rows = [replace(row, setting=row.data) for row in table.rows if measure in row.figures]
            draw(figures.bars(rows, measure, _checker_or_floor), measure)
    details(table.rows, ["auc", "accuracy"], table)


def _checker_or_floor(row: Row) -> str:
    return palette.BLUE if row.system == "checker" else palette.GREY


def plain() -> None:
    table = Table.load("plain")
    st.markdown(
        "**How close is a plain reply to what the person said?** These are the app's replies, greedy and "
        "ranked. Grey bars need no model at all: where one wins, F1 is rewarding something other than a good "
        "reply. Where the paper has a figure, its bar is orange."
    )
    rows = pick_data(
        [*table.rows, *(row for row in paper.PLAIN if row.system.endswith("after"))], "results.plain"
    )
    draw(figures.bars(rows, "f1", colour), "plain")
    details(rows, ["f1", "copied", "distinct_1", "distinct_2", "segments", "commonest_opening"], table)


def sentiment() -> None:
    table = Table.load("sentiment")
    st.markdown(
        "**Does a reply have the requested sentiment, and does it keep its fact?** The paper's Table 3, "
        "which decodes greedily. The judge is RoBERTa tuned on SST-2, and takes no part in training or "
        "ranking. Our adapters learned mostly from model-written replies, and the paper's from people."
    )
    rows = pick_data([*table.rows, *paper.SENTIMENT], "results.sentiment")
    for column, style in zip(st.columns(2, gap="large"), ("positive", "negative"), strict=True):
        with column:
            st.markdown(f"**{style.capitalize()}**")
            own = [row for row in rows if row.style == style or row.setting.endswith(style)]
            draw(figures.bars(own, "on_style", colour), f"sentiment-{style}")
    details(rows, ["on_style", "keeps_a_fact", "f1", "invents_a_number", "commonest_opening"], table)


def structures() -> None:
    table = Table.load("structures")
    st.markdown(
        "**Does fine-tuning change how much of a reply is knowledge?** The paper's Figure 3, where Wizard "
        "raised lklg a little and lowered pklg to 0.26, and CMU_DoG lowered both sharply. People's responses "
        "are segmented by Inspect, which cuts more finely than the generator."
    )
    rows = pick_data(table.rows, "results.structures")
    for column, measure in zip(st.columns(2, gap="large"), ("pklg", "lklg"), strict=True):
        with column:
            draw(figures.bars([row for row in rows if row.style in ("", "plain")], measure, colour), measure)
    details(rows, ["pklg", "lklg", "segments", "keeps_a_fact"], table)


def controls() -> None:
    table = Table.load("controls")
    st.markdown("**Do the dials and plans do what they say?** The paper has none of these.")
    dials = (("strength", "on_style"), ("knowledge bias", "lklg_module"))
    for column, (dial, measure) in zip(st.columns(2, gap="large"), dials, strict=True):
        with column:
            rows = [row for row in table.rows if row.setting.startswith(dial)]
            chart = figures.curves(
                rows, measure, dial.capitalize(), lambda row: row.style, lambda row: palette.colour(row.style)
            )
            draw(chart, dial)
    details(table.rows, ["on_style", "keeps_a_fact", "lklg", "lklg_module", "follows_plan"], table)


def rankers() -> None:
    table = Table.load("rankers")
    st.markdown("**Does one ranker do as well as two?** All three choose among the same candidates.")
    panels = (
        ("Reading", "", "boundary_f1"),
        ("Writing, negative", "negative", "on_style"),
        ("Writing, plain", "plain", "f1"),
    )
    for column, (title, style, measure) in zip(st.columns(3), panels, strict=True):
        with column:
            st.caption(title)
            rows = [row for row in table.rows if row.style == style]
            draw(figures.bars(rows, measure, lambda _: palette.BLUE), f"rankers-{measure}")
    details(table.rows, ["boundary_f1", "on_style", "keeps_a_fact", "f1"], table)
