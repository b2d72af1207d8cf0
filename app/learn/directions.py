"""Lesson 5: one weight moves the ranking of readings and the ranking of word orders."""

from collections.abc import Sequence

import streamlit as st

from app.learn import charts
from app.learn.inputs import CHOICES, buttons, dial
from app.learn.lessons import Answer
from app.learn.prose import note
from app.views import escape
from app.views.dutch import STYLESHEET, diagrams, english, grammar
from app.views.dutch.charts import fronting
from pipeline.grammar import Reading, Realisation, ranked
from pipeline.grammar.dutch import REVERSIBLE, subject_first
from pipeline.grammar.examples import SHOWCASES
from pipeline.grammar.learning.features import GENERATION, PARSING, SUBJECT_FRONTING

SHOWN = 2
_OUTCOMES = ((True, False), (False, True), (False, False), (True, True))  # what moves, for each choice


@st.cache_resource(show_spinner="Parsing and generating")
def _derivations(sentence: str) -> tuple[list[Reading], list[Realisation]]:
    """The sentence's readings, and the word orders for the best of them."""
    readings = grammar().parse(sentence)
    return readings, grammar().generate(readings[0].logical_form)


def show() -> Answer:
    st.html(STYLESHEET)
    trained = grammar().ranker(REVERSIBLE)
    learned = trained.weights[SUBJECT_FRONTING]
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        sentence = buttons("Sentence", "sentence")
        shift = dial(f"Add to the weight of *the subject comes first* ({learned:+.2f})", "shift")
    st.caption("".join(escape.markdown(case.note) for case in SHOWCASES if case.sentence == sentence))
    ranker = trained.with_weights({SUBJECT_FRONTING: learned + shift})
    readings, orders = _derivations(sentence)

    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(f"**Parsing:** given the sentence *{sentence}*")
        _list(ranked(readings, ranker))
    with right:
        st.markdown(
            f"**Generation:** given the meaning “{english.paraphrase(readings[0].derivation.tree())}”"
        )
        _list(ranked(orders, ranker))
    weights = [learned + step for step in CHOICES["shift"]]
    shares = {
        PARSING: subject_first(readings, trained, weights),
        GENERATION: subject_first(orders, trained, weights),
    }
    charts.draw(
        "The chance that the subject comes first", fronting(weights, shares, learned + shift, learned)
    )
    note("A flat line means that the grammar leaves no choice. The Ranker page takes any sentence.")
    moves = tuple(
        len({round(share, 6) for share in subject_first(candidates, trained, weights)}) > 1
        for candidates in _derivations(CHOICES["sentence"][0])
    )
    return Answer(
        _OUTCOMES.index(moves),
        "The two directions score their derivations with the same λ, so it moves each one in which the "
        "grammar leaves a choice. A preference learned from reading is therefore a preference in writing. "
        "Drag the weight down below, then try *Hem zag de man*, where the grammar overrules any weight.",
    )


def _list(candidates: Sequence[Reading] | Sequence[Realisation]) -> None:
    for candidate in candidates[:SHOWN]:
        meaning = english.paraphrase(candidate.derivation.tree())
        st.container(border=True).html(
            diagrams.candidate(candidate.derivation, candidate.probability, [meaning])
        )
