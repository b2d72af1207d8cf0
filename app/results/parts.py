"""What the views share: the choice of data, the bars' colours, and the table under a chart."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from app import frame
from app.results import figures
from app.views import escape, palette
from pipeline.evaluation.tables import Row, Table

PLAIN_BART, PLAIN_FLAN, WEAK_LABELS = "plain BART", "plain Flan-T5", "weak labels alone"
SEEN, CANDIDATES, CMU = "wizard/test_seen", "wizard/test_seen_candidates", "cmu_dog/test"
DATA = {
    SEEN: "Wizard, seen topics",
    "wizard/test_unseen": "Wizard, unseen topics",
    CANDIDATES: "Wizard, selecting",
    CMU: "CMU_DoG",
}
_GIVEN = (
    "Segue is given the sentence that the speaker chose, and the paper's model had to select one. That alone "
    "is worth more than ten points of F1, so compare F1 with the paper only under “Wizard, selecting” and "
    "CMU_DoG."
)
_SELECTED = (
    "As in the paper, Segue has to select its knowledge. It is tried on a smaller sample of the test set."
)
_PAPER = "Orange bars are the paper's, whose models began from a far larger Reddit corpus."


def colour(row: Row) -> str:
    """The paper's figures have no turns, and the floors no decoding."""
    if not row.turns:
        return palette.ORANGE
    if not row.decoding or "judged" in row.setting:
        return palette.GREY
    others = {PLAIN_BART: palette.PURPLE, PLAIN_FLAN: palette.PURPLE, WEAK_LABELS: palette.SKY}
    return others.get(row.system, palette.BLUE)


def pick_data(rows: Sequence[Row], key: str) -> list[Row]:
    offered = [data for data in DATA if any(row.data == data and row.turns for row in rows)]
    data = st.segmented_control(
        "Data", offered, default=offered[0], format_func=DATA.__getitem__, required=True, key=key,
        persist_state="session",
    )  # fmt: skip
    own = [row for row in rows if row.data == data]
    theirs = f" {_PAPER}" * any(not row.turns for row in own)
    st.caption(escape.markdown((_SELECTED if data in (CANDIDATES, CMU) else _GIVEN) + theirs))
    return own


def details(rows: Sequence[Row], measures: Sequence[str], *sources: Table) -> None:
    if not frame.presenting():
        st.html(Path(__file__).with_name("results.css"))
        st.html(figures.table(rows, measures))
        commands = " and ".join(f"`{table.command}`" for table in sources)
        used = dict.fromkeys(f"{name} {digest}" for t in sources for name, digest in t.checkpoints.items())
        weights = f" Weights: {escape.markdown(', '.join(used))}." * bool(used)
        st.caption(f"95% bootstrap intervals, from {commands}.{weights}")
