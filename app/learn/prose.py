"""Draws a lesson's words: its equation, its notes, and its predict-then-reveal question."""

import streamlit as st

from app import frame
from app.learn.lessons import Answer, Lesson


def note(text: str) -> None:
    """Detail, which presenter mode leaves out."""
    if not frame.presenting():
        st.caption(text)


def equation(lesson: Lesson) -> None:
    st.latex(lesson.equation)
    st.markdown("\n".join(f"- ${symbol}$: {meaning}" for symbol, meaning in lesson.symbols))
    note(lesson.source)


def ask(lesson: Lesson) -> int | None:
    """The student's prediction, once they have asked for the answer. It cannot be changed after that."""
    revealed = f"learn.revealed.{lesson.figure}"
    locked = revealed in st.session_state
    st.markdown(f"**Predict first.** {lesson.question}")
    guess = st.radio(
        "Your prediction", range(len(lesson.choices)), index=None, format_func=lesson.choices.__getitem__,
        key=f"learn.guess.{lesson.figure}", persist_state="session", disabled=locked,
        label_visibility="collapsed",
    )  # fmt: skip
    if not locked:
        st.button(
            "Reveal", type="primary", disabled=guess is None,
            on_click=lambda: st.session_state.update({revealed: guess}),
        )  # fmt: skip
    return st.session_state.get(revealed)


def reveal(lesson: Lesson, guess: int, answer: Answer) -> None:
    right = lesson.choices[answer.choice]
    if guess == answer.choice:
        st.success(f"**As you predicted: {right[0].lower()}{right[1:]}.** {answer.reason}")
    else:
        st.warning(f"**The answer: {right[0].lower()}{right[1:]}.** {answer.reason}")
