"""The Learn page's inputs, which a link restores. A student's predictions are not among them."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from app.learn.lessons import LESSONS
from app.state import PageState
from app.views import escape
from pipeline.errors import SegueError
from pipeline.knowledge.findings import ANSWERS, NO
from pipeline.lessons.examples import (
    DENIED,
    EXAMPLES,
    LONGEST_TEXT,
    PLAN,
    QUESTIONS,
    STRENGTHS,
    STRUCTURES,
    own_turn,
)
from pipeline.turns import Turn

OWN, AS_WRITTEN = "Your own", "as written"
CHOICES: Mapping[str, tuple[Any, ...]] = {
    "lesson": tuple(range(1, len(LESSONS) + 1)),
    "example": (*EXAMPLES, OWN),
    "module": (AS_WRITTEN, *PLAN),
    "temperature": (0.1, 0.2, 0.5, 1.0, 2.0, 5.0),
    "strength": STRENGTHS,
    "structure": STRUCTURES,
    "dropped": tuple(range(2, 9)),
    "sentence": ("Jan zag de man", "Hem zag de man"),
    "shift": tuple(half / 2 for half in range(-16, 9)),
    "case": (*QUESTIONS, OWN),
    "told": ANSWERS,
}
_TEXTS = {"knowledge": "A fact", "said": "What the other person says", "response": "A good response"}
_ASKED = {"fact": "A fact", "question": "A question about it"}


def _check(state: Mapping[str, Any]) -> None:
    for name, choices in CHOICES.items():
        if state[name] not in choices:
            raise SegueError(f"its {name} is not one that the page offers")
    for name in (*_TEXTS, *_ASKED, "attempt", "claim"):
        if len(state[name]) > LONGEST_TEXT:
            raise SegueError(f"its {name} is longer than {LONGEST_TEXT} characters")


_FIRST = next(iter(EXAMPLES))
inputs = PageState(
    "learn",
    {
        "lesson": 1, "example": _FIRST,
        "knowledge": EXAMPLES[_FIRST].knowledge[0], "said": EXAMPLES[_FIRST].context[0],
        "response": EXAMPLES[_FIRST].response,
        "token": 1, "module": AS_WRITTEN,
        "draw": 1, "temperature": 1.0,
        "strength": 1.0,
        "structure": "encyclopedic", "dropped": 7, "attempt": "",
        "sentence": "Jan zag de man", "shift": 0.0,
        "case": next(iter(QUESTIONS)), "fact": DENIED.knowledge[0], "question": DENIED.context[0],
        "told": NO, "claim": "",
    },
    _check,
)  # fmt: skip


def buttons(label: str, name: str, **options: Any) -> Any:
    return st.segmented_control(label, CHOICES[name], required=True, **inputs.widget(name), **options)


def dial(label: str, name: str, **options: Any) -> Any:
    return st.select_slider(label, CHOICES[name], **inputs.widget(name), **options)


def counter(label: str, name: str, last: int) -> int:
    """A slider from 1 to `last`, as an index from 0. A value left by a longer reply is brought into range."""
    inputs.update(**{name: min(max(inputs[name], 1), last)})
    return st.slider(label, 1, last, **inputs.widget(name)) - 1


def chosen_turn() -> Turn:
    return _chosen("example", EXAMPLES, _TEXTS)


def chosen_question() -> Turn:
    return _chosen("case", QUESTIONS, _ASKED)


def _chosen(choice: str, examples: Mapping[str, Turn], texts: Mapping[str, str]) -> Turn:
    with st.container(horizontal=True, vertical_alignment="center"):
        example = buttons("Example", choice, label_visibility="collapsed")
        if example != OWN:
            turn = examples[example]
            fact, said = escape.html(turn.knowledge[0]), escape.html(turn.context[0])
            st.html(f'<div class="turn"><b>Fact</b> {fact}<br><b>They say</b> {said}</div>')
            return turn
    with st.form("own turn"):
        for name, label in texts.items():
            st.text_input(label, max_chars=LONGEST_TEXT, **inputs.widget(name))
        st.form_submit_button("Run the model")
    return own_turn(*(inputs[name] for name in texts))
