"""Learn: six short lessons, each with one idea, its equation, a prediction and a live figure."""

from importlib import import_module
from pathlib import Path

import streamlit as st

from app import learn, model
from app.learn import prose
from app.learn.inputs import buttons, inputs
from app.learn.lessons import LESSONS

TURNED = "learn.turned"


def go_on(number: int) -> None:
    inputs.update(lesson=number)
    st.session_state[TURNED] = True


st.html(Path(learn.__file__).with_name("learn.css"))
inputs.restore()
bar = st.container(horizontal=True, horizontal_alignment="distribute")
with bar:
    number = buttons(
        "Lesson", "lesson", format_func=lambda n: f"{n} · {LESSONS[n - 1].name}", wrap=True,
        label_visibility="collapsed",
    )  # fmt: skip
    inputs.share()
lesson = LESSONS[number - 1]

st.title(lesson.title, anchor=False)
st.markdown(lesson.idea)
maths, beside = st.columns(2, gap="large")
with maths:
    prose.equation(lesson)
    if st.session_state.pop(TURNED, False):  # Streamlit keeps the scroll position, and runs only a new script
        scroll = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f"<script>{scroll} // lesson {number}</script>", unsafe_allow_javascript=True)
card = beside.container(border=True, key="question")
with card:
    guess = prose.ask(lesson)

st.subheader("Try it", anchor=False)
model.segue()  # a figure's module imports torch, which the loader is importing now
answer = import_module(f"app.learn.{lesson.figure}").show()
if guess is not None:
    with card:
        prose.reveal(lesson, guess, answer)
if number < len(LESSONS):
    st.button(
        f"Next: {LESSONS[number].name}", on_click=go_on, args=(number + 1,),
        icon=":material/arrow_forward:", icon_position="right",
    )  # fmt: skip
