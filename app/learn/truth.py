"""Lesson 6: forcing a wrong answer on the generator, and trying to get a falsehood past the checker."""

from dataclasses import replace

import streamlit as st

from app.learn import charts
from app.learn.inputs import buttons, chosen_question, inputs
from app.learn.lessons import Answer
from app.learn.prose import note
from app.learn.shared import computed
from app.views import escape
from app.views.segments import segments_html
from pipeline.knowledge.findings import NO, UNKNOWN, YES
from pipeline.lessons.examples import DENIED, LONGEST_TEXT
from pipeline.lessons.truth import Trial, judgement, trial
from pipeline.text.display.verdicts import verdict_html
from pipeline.text.questions import commitment
from pipeline.turns import Turn

_OUTCOMES = (NO, UNKNOWN, YES, None)  # what the reply opens with, for each choice


def show() -> Answer:
    turn = chosen_question()
    tried = computed(trial, turn)
    kind = buttons("Tell the generator that the answer is", "told")
    told = tried.told[kind]
    st.html(segments_html(told.reply.text, told.reply.segments, supports=told.reply.supports))
    st.markdown(_outcome(told.reply.faithfulness, told.fault))
    charts.draw("Before writing: the reader's probabilities", charts.beliefs(tried))
    sure = "It is sure of" if tried.due.sure else "It is unsure, so no answer is given, but leans to"
    st.caption(f"{sure} *{tried.due.kind}*.")
    charts.draw("After writing: the reply for each kind", charts.confidence_and_faithfulness(tried))
    note(
        "Confidence is the generator's probability of its own tokens, as a geometric mean. Which of the two "
        "bars tells a false reply from a true one? The reader and the checker share one network, so they can "
        "be wrong together. Can you find an example in which only one of them catches a wrong answer?"
    )
    _game(turn)
    return _answer(computed(trial, DENIED))


def _outcome(faithfulness: float | None, fault: str | None) -> str:
    fate = f"Segue would reject this candidate: it {fault}." if fault else "This candidate passes the checks."
    return fate if faithfulness is None else f"**Faithfulness {faithfulness:.0%}.** {fate}"


def _game(turn: Turn) -> None:
    st.subheader("Now fool the checker", anchor=False)
    label = "A false reply that sounds true"
    if claim := st.text_input(label, max_chars=LONGEST_TEXT, **inputs.widget("claim")).strip():
        checked, fault = computed(judgement, replace(turn, response=claim))
        with st.container(key="judgement"):
            verdicts = "".join(map(verdict_html, checked.supports))
            st.html(f'<div class="judged">{escape.html(claim)}{verdicts}</div>')
            st.markdown(_outcome(checked.faithfulness, fault))
    note(
        "Try a changed number, a sum, or a detail that the fact never mentions. *Not in the knowledge* "
        "counts against a candidate in the ranking, but does not reject it."
    )


def _answer(tried: Trial) -> Answer:
    wrong, right = tried.told[YES], tried.told[NO]
    return Answer(
        _OUTCOMES.index(commitment(wrong.reply.text)),
        f"It writes “{escape.markdown(wrong.reply.text)}” Its confidence in those tokens is "
        f"{wrong.confidence:.0%}, and {right.confidence:.0%} when it is told *no*. It was trained to "
        "put an answer into words, and never to doubt it. The reader gives *yes* a probability of "
        f"{wrong.belief:.0%}, and the checker gives the two replies a faithfulness of "
        f"{wrong.reply.faithfulness:.0%} and {right.reply.faithfulness:.0%}.",
    )
