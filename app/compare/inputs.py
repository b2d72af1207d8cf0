"""What the user asks for: the turn, the styles and the controls. A shared link holds exactly these."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

import streamlit as st

from app.compare.examples import EXAMPLES, turn_of
from app.state import PageState
from app.views import escape
from app.views.segments import swatch_html
from pipeline.decoding.replies import (
    DECODINGS,
    DEFAULT_STYLES,
    KNOWLEDGE_BIASES,
    LONGEST_PLAN,
    STRENGTHS,
    Controls,
    Reply,
    Request,
)
from pipeline.errors import SegueError
from pipeline.evaluation.dials import Dial
from pipeline.turns import AUTO, CONTEXT, PLAIN

_PAUSE = "compare._pause"
EDITING, LISTENING = "editing", "listening"  # why no replies are being written: see `pause`


def request_of(state: Mapping[str, Any]) -> Request:
    """A plan names every module, which leaves a style nothing to decide: it gets one reply."""
    controls = Controls(**{field.name: state[field.name] for field in fields(Controls)})
    turn = turn_of(state["knowledge"], state["conversation"])
    return Request(turn, (PLAIN,) if controls.plan else tuple(dict.fromkeys(state["styles"])), controls)


def _check(state: Mapping[str, Any]) -> None:
    request_of({**state, "styles": state["styles"] or [PLAIN]})
    if any(not 0 < len(name) <= 32 for name in (*state["styles"], *state["plan"], state["structure"])):
        raise SegueError("it has a name that no style or structure can have")


INPUTS = PageState(
    "compare",
    asdict(next(iter(EXAMPLES.values()))) | {"styles": list(DEFAULT_STYLES)} | asdict(Controls()),
    _check,
)


def pause() -> str | None:
    """EDITING after the knowledge alone has changed; LISTENING while the conversation ends with our reply."""
    reason, texts = st.session_state.get(_PAUSE, (None, None))
    return reason if texts == (INPUTS["knowledge"], INPUTS["conversation"]) else None


def _pause(reason: str | None) -> None:
    st.session_state[_PAUSE] = reason, (INPUTS["knowledge"], INPUTS["conversation"])


def _resume() -> None:
    if pause() == EDITING:
        _pause(None)


def _change(**values: Any) -> None:
    INPUTS.update(**values)
    _resume()


def say(utterance: str) -> None:
    lines = [INPUTS["conversation"].strip(), " ".join(utterance.split())]
    INPUTS.update(conversation="\n".join(filter(None, lines)))


def continue_with(reply: Reply) -> None:
    say(reply.text)
    _pause(LISTENING)


def turn_inputs() -> None:
    typed = {name: INPUTS[name] for name in ("knowledge", "conversation")}
    st.session_state["example"] = next((n for n, e in EXAMPLES.items() if asdict(e) == typed), None)
    st.pills(
        "Example",
        [*EXAMPLES, "Your own"],
        key="example",
        on_change=_choose_example,
        label_visibility="collapsed",
    )
    left, right = st.columns([3, 2])
    left.text_area(
        "Knowledge",
        height=124,
        placeholder="Paste a fact, a fact sheet or a whole article",
        on_change=_pause,
        args=(EDITING,),
        **INPUTS.widget("knowledge"),
    )
    right.text_area(
        "Conversation",
        height=124,
        placeholder="Ask a question. One utterance a line, the latest last.",
        on_change=_pause,
        args=(None,),
        **INPUTS.widget("conversation"),
    )


def _choose_example() -> None:
    if name := st.session_state["example"]:
        INPUTS.update(**asdict(EXAMPLES[name]) if name in EXAMPLES else {"knowledge": "", "conversation": ""})
        _pause(None)


def choices(styles: Sequence[str], structures: Sequence[str]) -> None:
    """A name from a link is offered even if this server lacks it, so that the reply can say what is wrong."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("Write replies", type="primary", icon=":material/edit:", on_click=_pause, args=(None,))
        st.button(
            "Another take",
            icon=":material/casino:",
            disabled=INPUTS["decoding"] == "greedy",
            on_click=lambda: _change(seed=INPUTS["seed"] + 1),
        )
        st.pills(
            "Styles",
            list(dict.fromkeys([*DEFAULT_STYLES, *styles, AUTO, *INPUTS["styles"]])),
            selection_mode="multi",
            format_func=escape.markdown,
            disabled=bool(INPUTS["plan"]),
            on_change=_resume,
            help="The attitude with which a fact is told. With auto, the model chooses for each segment.",
            **INPUTS.widget("styles"),
        )
        st.segmented_control(
            "Structure",
            sorted({*structures, INPUTS["structure"]}),
            required=True,
            format_func=escape.markdown,
            help="How talk and facts are mixed, as learned from a corpus.",
            on_change=_resume,
            **INPUTS.widget("structure"),
        )
        steered = any(
            INPUTS[n] != INPUTS.defaults[n] for n in ("strength", "knowledge_bias", "plan", "decoding")
        )
        st.session_state.setdefault("steer", steered)
        st.toggle("Steer", key="steer", persist_state="session", help="Dials, a plan, and the decoding")


def steering(styles: Sequence[str]) -> Dial | None:
    """The dials, the plan and the decoding. Returns the dial whose chart was asked for."""
    if not st.session_state["steer"]:
        return None
    with st.container(border=True):
        first, second, third, fourth, fifth = st.columns([3, 3, 6, 2, 2], gap="medium")
        with first:
            strength = _dial(
                "strength", "Style strength", STRENGTHS, 0.1, "At 0 the style's adapters are off."
            )
        with second:
            bias = _dial(
                "knowledge_bias", "Knowledge bias", KNOWLEDGE_BIASES, 0.5, "From chat to facts only."
            )
        with third:
            _plan([CONTEXT, *dict.fromkeys([*DEFAULT_STYLES, *styles])])
        fourth.selectbox(
            "Decoding",
            DECODINGS,
            on_change=_resume,
            **INPUTS.widget("decoding"),
            help="Ranked is the best of several samples. Greedy is the paper's setting.",
        )
        fifth.number_input("Seed", step=1, on_change=_resume, **INPUTS.widget("seed"))
    return strength or bias


def _dial(dial: Dial, label: str, ends: tuple[float, float], step: float, hint: str) -> Dial | None:
    st.slider(label, *ends, step=step, format="%.1f", help=hint, on_change=_resume, **INPUTS.widget(dial))
    asked = st.button("Chart its range", key=f"sweep-{dial}", icon=":material/show_chart:", type="tertiary")
    return dial if asked else None


def _plan(modules: Sequence[str]) -> None:
    plan = INPUTS["plan"]

    def add() -> None:
        _change(plan=(*plan, st.session_state["module"]))
        st.session_state["module"] = None

    st.pills(
        "Plan",
        modules,
        key="module",
        on_change=add,
        disabled=len(plan) >= LONGEST_PLAN,
        format_func=lambda module: escape.markdown(f"+ {module}"),
        help="Click modules in the order in which the reply should use them.",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if plan:
            st.html(plan_html(plan), width="content")
            st.button(
                "Clear the plan", type="tertiary", on_click=lambda: _change(plan=()), icon=":material/close:"
            )
        else:
            st.caption("No plan: the model chooses the modules.")


def plan_html(plan: Sequence[str]) -> str:
    return " → ".join(f"<span>{swatch_html(module)}{escape.html(module)}</span>" for module in plan)
