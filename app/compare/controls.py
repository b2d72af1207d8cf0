"""How the replies are to be written: the styles and the structure, and under Steer the rest."""

from collections.abc import Sequence

import streamlit as st

from app.compare.cards import plan_html
from app.compare.inputs import INPUTS, STEERED, TALK, change, steered
from app.views import escape
from pipeline.decoding.replies import DECODINGS, DEFAULT_STYLES, KNOWLEDGE_BIASES, LONGEST_PLAN, STRENGTHS
from pipeline.evaluation.dials import Dial
from pipeline.turns import AUTO, CONTEXT


def choices(styles: Sequence[str], structures: Sequence[str]) -> None:
    """A name from a link is offered even if this server lacks it, so that the reply can say what is wrong."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="choices"):
        st.pills(
            "Styles",
            list(dict.fromkeys([*DEFAULT_STYLES, *styles, AUTO, *INPUTS["styles"]])),
            selection_mode="multi",
            format_func=escape.markdown,
            disabled=bool(INPUTS["plan"]),
            on_change=change,
            wrap=True,
            help="The attitude with which a fact is told. With auto, the model chooses for each segment.",
            **INPUTS.widget("styles"),
        )
        st.segmented_control(
            "Structure",
            sorted({*structures, INPUTS["structure"]}),
            required=True,
            format_func=escape.markdown,
            help="How talk and facts are mixed, as learned from a corpus.",
            on_change=change,
            wrap=True,
            **INPUTS.widget("structure"),
        )
        st.button(
            "Another take",
            icon=":material/casino:",
            type="tertiary",
            disabled=INPUTS["decoding"] == "greedy",
            on_click=lambda: change(seed=INPUTS["seed"] + 1),
        )
        st.toggle("Steer", key="steer", persist_state="session")


def steering(styles: Sequence[str]) -> Dial | None:
    """The dials, the plan and the decoding. Returns the dial whose chart was asked for."""
    if not st.session_state["steer"]:
        if names := steered():
            st.caption(escape.markdown(f"Set under Steer: {'; '.join(map(_setting, names))}."))
        return None
    with st.container(border=True, horizontal=True, key="steering"):
        strength = _dial("strength", "Style strength", STRENGTHS, 0.1, "At 0 the style's adapters are off.")
        bias = _dial("knowledge_bias", "Knowledge bias", KNOWLEDGE_BIASES, 0.5, "From chat to facts only.")
        st.selectbox(
            "Decoding",
            DECODINGS,
            on_change=change,
            help="Ranked is the best of several samples. Greedy is the paper's setting.",
            **INPUTS.widget("decoding"),
        )
        st.number_input("Seed", step=1, on_change=change, **INPUTS.widget("seed"))
        with st.container(horizontal=True, vertical_alignment="bottom", key="planning"):
            _plan([CONTEXT, *dict.fromkeys([*DEFAULT_STYLES, *styles])])
    return strength or bias


def _setting(name: str) -> str:
    if name == "plan":
        return f"the plan {' → '.join(INPUTS[name])}, which sets the styles aside"
    return f"{STEERED[name]} {INPUTS[name]:g}" if STEERED[name] else f"{INPUTS[name]} {name}"


def _dial(dial: Dial, label: str, ends: tuple[float, float], step: float, hint: str) -> Dial | None:
    with st.container(gap=None):
        st.slider(label, *ends, step=step, format="%.1f", help=hint, on_change=change, **INPUTS.widget(dial))
        asked = INPUTS["mode"] == TALK and st.button(
            "Chart its range",
            key=f"sweep-{dial}",
            icon=":material/show_chart:",
            type="tertiary",
            size="small",
        )
    return dial if asked else None


def _plan(modules: Sequence[str]) -> None:
    plan = INPUTS["plan"]

    def add() -> None:
        change(plan=(*plan, st.session_state["module"]))
        st.session_state["module"] = None

    st.pills(
        "Plan",
        modules,
        key="module",
        on_change=add,
        disabled=len(plan) >= LONGEST_PLAN,
        format_func=lambda module: escape.markdown(f"+ {module}"),
        wrap=True,
        help="Click modules in the order in which the reply should use them.",
    )
    if plan:
        st.html(f'<div class="plan">{plan_html(plan)}</div>', width="content")
        st.button(
            "Clear the plan", type="tertiary", on_click=lambda: change(plan=()), icon=":material/close:"
        )
