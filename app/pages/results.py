"""Results: what the shipped weights score, beside the paper's figures and the trivial floors."""

import streamlit as st

from app.results import sections, variants

VIEWS = {
    "The papers' claims": sections.verdicts,
    "Answers": sections.answers,
    "Against plain Flan-T5": variants.answering,
    "Is it true?": sections.support,
    "Sentiment": sections.sentiment,
    "Plain replies": sections.plain,
    "Selection": sections.selection,
    "Against plain BART": variants.baseline,
    "Amount of data": variants.amounts,
    "Structure": sections.structures,
    "With and without the ELBO": variants.ablation,
    "Dials and plans": sections.controls,
    "One ranker or two": sections.rankers,
}

st.title("How well does it work?", anchor=False)
view = st.segmented_control(
    "Experiment", list(VIEWS), default=next(iter(VIEWS)), required=True, key="results.view",
    persist_state="session", label_visibility="collapsed",
)  # fmt: skip
VIEWS[view]()
