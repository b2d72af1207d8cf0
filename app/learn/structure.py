"""Lesson 4: pklg and lklg of each structure, and a game against F1."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from app.learn import charts
from app.learn.inputs import buttons, chosen_turn, dial, inputs
from app.learn.lessons import Answer
from app.learn.prose import note
from app.learn.shared import computed
from app.views import escape
from app.views.segments import segments_html
from pipeline.lessons import structure
from pipeline.lessons.examples import LONGEST_TEXT
from pipeline.lessons.structure import Sample
from pipeline.turns import Turn


def show() -> Answer:
    turn = chosen_turn()
    groups = computed(structure.samples, turn)
    left, right = st.columns([3, 2], gap="large")
    with left:
        name = buttons("Structure", "structure")
        st.html(_samples_html(groups[name]))
    with right:
        means = {key: structure.mean_shares(group) for key, group in groups.items()}
        charts.draw(f"The mean of {len(groups[name])} replies each", charts.structure_shares(means))
        note(
            "Colours show the module, but the shares go by words in common with the fact, so the two can "
            "disagree. These are a few replies to one turn: the Results page has whole test sets."
        )
    _game(turn, name, groups[name])
    nonsense = structure.in_alphabetical_order(turn)
    return Answer(
        round(2 * nonsense.f1),
        f"“{escape.markdown(nonsense.text)}” scores {100 * nonsense.f1:.0f}. F1 counts a bag of words, "
        "blind to order, grammar and truth. Below, try to beat the model with a reply that nobody would "
        "want.",
    )


def _samples_html(group: Sequence[Sample]) -> str:
    """A reply that was drawn several times stands once, with its count."""
    rows = (
        f"{segments_html(s.text, s.segments)}<span>{f'×{count}' if count > 1 else ''}</span>"
        f"<span>{s.shares.pklg:.2f}</span><span>{s.shares.lklg:.2f}</span>"
        for s, count in Counter(group).most_common()
    )
    heading = "<b></b><b></b><b>pklg</b><b>lklg</b>"
    return "".join(f'<div class="sample">{row}</div>' for row in (heading, *rows))


def _game(turn: Turn, name: str, group: Sequence[Sample]) -> None:
    st.subheader("Now game F1", anchor=False)
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.markdown(f"**Reference:** {escape.markdown(turn.response)}")
        attempt = st.text_input("Your reply", max_chars=LONGEST_TEXT, **inputs.widget("attempt"))
        dropped = dial("Hide the copying: leave out one word in", "dropped")
        floors = structure.floors(turn, dropped)
        st.caption("  \n".join(f"**{row.label}:** {escape.markdown(row.text)}" for row in floors[1:]))
        note(
            "Copied is the share of a reply's four-word runs that are in the fact. The examples' references "
            "are model-written."
        )
    own = [structure.scored("Your reply", attempt, turn)] if attempt.strip() else []
    with right:
        rows = [structure.mean_scored(f"The model, {name}", group, turn), *floors, *own]
        charts.draw("Scores out of 100", charts.f1_scores(rows))
