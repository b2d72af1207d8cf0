"""One view for each experiment."""

from collections.abc import Sequence

import streamlit as st

from app import escape, frame, palette
from app.ranker.drawing import draw
from app.results import figures, paper
from pipeline.evaluation.tables import Row, Table

SEEN = "wizard/test_seen"
DATA = {
    SEEN: "Wizard, seen topics",
    "wizard/test_unseen": "Wizard, unseen topics",
    "wizard/test_seen_candidates": "Wizard, selecting",
    "cmu_dog/test": "CMU_DoG",
}
_GIVEN = (
    "Ours is given the sentence that the speaker chose, and the paper's model had to select one. That alone "
    "is worth more than ten points of F1, so compare F1 with the paper only under “Wizard, selecting” and "
    "CMU_DoG."
)
_SELECTED = (
    "As in the paper, the model has to select its knowledge. Ours is a smaller sample of the test set."
)


def _colour(row: Row) -> str:
    return (
        palette.ORANGE
        if not row.turns
        else palette.BLUE
        if row.decoding and "judged" not in row.setting
        else palette.GREY
    )


def _pick_data(rows: Sequence[Row], key: str) -> list[Row]:
    offered = [data for data in DATA if any(row.data == data and row.turns for row in rows)]
    data = st.segmented_control(
        "Data", offered, default=offered[0], format_func=DATA.__getitem__, required=True, key=key,
        persist_state="session",
    )  # fmt: skip
    st.caption(escape.markdown(_SELECTED if "candidates" in data or "cmu" in data else _GIVEN))
    return [row for row in rows if row.data == data]


def _details(table: Table, rows: Sequence[Row], measures: Sequence[str]) -> None:
    if not frame.presenting():
        st.dataframe(figures.table(rows, measures), hide_index=True, height="content")
        weights = ", ".join(f"{name} {digest}" for name, digest in table.checkpoints.items())
        st.caption(f"95% bootstrap intervals, from `{table.command}`. Weights: {escape.markdown(weights)}.")


def plain() -> None:
    table = Table.load("plain")
    st.markdown(
        "**How close is a plain reply to what the person said?** The paper's Table 2. `general` is the model "
        "before fine-tuning. Grey bars need no model at all: where one wins, F1 is rewarding something other "
        "than a good reply. Orange bars are the paper's."
    )
    rows = _pick_data([*table.rows, *paper.PLAIN], "results.plain")
    draw(figures.bars(rows, "f1", _colour), "plain")
    _details(table, rows, ["f1", "copied", "distinct_1", "distinct_2", "segments", "commonest_opening"])


def sentiment() -> None:
    table = Table.load("sentiment")
    st.markdown(
        "**Does a reply have the requested sentiment, and does it keep its fact?** The paper's Table 3, "
        "which decodes greedily. The judge is RoBERTa tuned on SST-2, and takes no part in training or "
        "ranking. Our adapters learned mostly from model-written opinions joined to facts, and the paper's "
        "from people."
    )
    rows = _pick_data([*table.rows, *paper.SENTIMENT], "results.sentiment")
    for column, style in zip(st.columns(2, gap="large"), ("positive", "negative"), strict=True):
        with column:
            st.markdown(f"**{style.capitalize()}**")
            own = [row for row in rows if row.style == style or row.setting.endswith(style)]
            draw(figures.bars(own, "on_style", _colour), f"sentiment-{style}")
    _details(table, rows, ["on_style", "keeps_a_fact", "f1", "invents_a_number", "commonest_opening"])


def structures() -> None:
    table = Table.load("structures")
    st.markdown(
        "**Does fine-tuning change how much of a reply is knowledge?** The paper's Figure 3, where Wizard "
        "raised lklg a little and lowered pklg to 0.26, and CMU_DoG lowered both sharply. People's responses "
        "are segmented by Inspect, which cuts more finely than the generator."
    )
    rows = _pick_data(table.rows, "results.structures")
    for column, measure in zip(st.columns(2, gap="large"), ("pklg", "lklg"), strict=True):
        with column:
            draw(figures.bars([row for row in rows if row.style in ("", "plain")], measure, _colour), measure)
    _details(table, rows, ["pklg", "lklg", "segments", "on_style", "keeps_a_fact"])


def controls() -> None:
    table = Table.load("controls")
    st.markdown("**Do the dials and plans do what they say?** The paper has none of these.")
    dials = (("strength", "on_style"), ("knowledge bias", "lklg_module"))
    for column, (dial, measure) in zip(st.columns(2, gap="large"), dials, strict=True):
        with column:
            rows = [row for row in table.rows if row.setting.startswith(dial)]
            draw(figures.curves(rows, measure, dial.capitalize(), lambda row: row.style), dial)
    _details(table, table.rows, ["on_style", "keeps_a_fact", "lklg", "lklg_module", "follows_plan"])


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
    _details(table, table.rows, ["boundary_f1", "on_style", "keeps_a_fact", "f1"])
