"""A view of each experiment on the shipped weights."""

from dataclasses import replace

import streamlit as st

from app.results import claims, figures, paper
from app.results.parts import colour, details, pick_data
from app.views import escape, palette
from app.views.charts import draw
from pipeline.evaluation.tables import Row, Table
from pipeline.grammar.study.experiment import read_results

_BADGES = {claims.HOLDS: "green", claims.FAILS: "red", claims.UNTESTED: "gray"}


def verdicts() -> None:
    tables = [Table.load(name) for name in ("variants", "sentiment", "selection")]
    rows, earlier = [table.rows for table in tables], bool(tables[0].checkpoints)
    papers = {
        "Learning to Express in Knowledge-Grounded Conversation": claims.of_dialogue(*rows),
        "Reversible Stochastic Attribute-Value Grammars": claims.of_grammars(read_results()),
    }
    for column, (title, own) in zip(st.columns([3, 2], gap="large"), papers.items(), strict=True):
        column.subheader(title, anchor=False)
        for claim in own:
            column.markdown(
                f":{_BADGES[claim.verdict]}-badge[{claim.verdict}] **{escape.markdown(claim.text)}**  \n"
                f":small[{escape.markdown(claim.evidence)}]"
            )
    st.caption(
        "A claim holds when every 95% interval lies above zero, or, for a claim of no loss, when none lies "
        "below it. Segue works at a smaller scale than either paper, so “does not hold” means that it is "
        "not found here, not that the paper is wrong. The other views and the Ranker page have the figures."
        + " Those on BART were measured with the recipes and the selector of Segue 0.1."
        * earlier
    )


def answers() -> None:
    table = Table.load("answers")
    st.markdown(
        "**Does a reply give the answer that is due?** That is a yes, a no or an “I don't know” at its "
        "opening, the detail asked for, or a correction. It is scored by rule on the reply's text. The "
        "questions of `answers` are model-written, and those of `faq` and `boolq` are people's own."
    )
    rows = [replace(row, system=f"Segue's {row.style}", decoding="", setting=row.data) for row in table.rows]
    for pair in (("answers_right", "faithfulness"), ("on_style", "stock_phrase")):
        for column, measure in zip(st.columns(2, gap="large"), pair, strict=True):
            if own := [row for row in rows if measure in row.figures]:
                with column:
                    draw(figures.bars(own, measure, lambda row: palette.colour(row.style)), measure)
    st.caption(
        "Faithfulness is the score of Segue's own checker, which also rejects candidates. A stock phrase is "
        "four words that three or more of 40 to 50 replies share, so fewer is better."
    )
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
        "reply."
    )
    rows = pick_data(
        [*table.rows, *(row for row in paper.PLAIN if row.system.endswith("after"))], "results.plain"
    )
    draw(figures.bars(rows, "f1", colour), "plain")
    details(rows, ["f1", "copied", "faithfulness", "stock_phrase", "distinct_1", "distinct_2"], table)


def selection() -> None:
    st.markdown(
        "**Does the selector find the right sentence?** Recall is how often that is its first choice, or "
        "among its first seven. The paper gives its generator all seven, and Segue gives it one to three. "
        "The replies are to Wizard's turns, each with about 34 candidates, and grey bars need no generator."
    )
    table = Table.load("selection")
    recalls = [replace(row, setting=row.data) for row in table.rows if "recall_at_1" in row.figures]
    for column, measure in zip(st.columns(2, gap="large"), ("recall_at_1", "recall_at_7"), strict=True):
        with column:
            draw(figures.bars(recalls, measure, lambda _: palette.BLUE), measure)
    draw(figures.bars([row for row in table.rows if "f1" in row.figures], "f1", colour), "selection")
    measures = ["recall_at_1", "recall_at_7", "wrongly_unfit", "rightly_unfit", "f1", "f1_difference"]
    details(table.rows, measures, table)


def sentiment() -> None:
    table = Table.load("sentiment")
    st.markdown(
        "**Does a reply have the requested sentiment, and does it keep its fact?** The paper's Table 3, "
        "which decodes greedily. The judge is RoBERTa tuned on SST-2, and takes no part in training or "
        "ranking. Segue's adapters learned mostly from model-written replies, and the paper's from people."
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
    for title, style, measure in panels:
        st.markdown(f"**{title}**")
        rows = [row for row in table.rows if row.style == style]
        draw(figures.bars(rows, measure, lambda _: palette.BLUE), f"rankers-{measure}")
    details(table.rows, ["boundary_f1", "on_style", "keeps_a_fact", "f1"], table)
