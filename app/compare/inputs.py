"""What the user asks for, and the request that it makes. A link or a saved file holds exactly these."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import streamlit as st

from app import links
from app.compare.examples import EXAMPLES, Example
from app.state import PageState
from app.views import uploads
from app.views.turns import turn_of
from pipeline.decoding.replies import DEFAULT_STYLES, Controls, Request
from pipeline.errors import SegueError
from pipeline.knowledge.findings import Document
from pipeline.turns import PLAIN

MODES = TALK, SHEET = "Conversation", "Style sheet"
STEERED = {"plan": "plan", "strength": "style strength", "knowledge_bias": "knowledge bias", "decoding": ""}


@dataclass(frozen=True)
class Utterance:
    text: str
    ours: bool = False  # a reply, and not the user's
    modules: tuple[str, ...] = ()  # those that wrote it, if Segue did
    source: str = ""  # the file and the place that it cited


def alternating(lines: str) -> tuple[Utterance, ...]:
    return tuple(Utterance(**said) for said in links.alternating(lines.splitlines()))


def state_of(example: Example) -> dict[str, Any]:
    conversation = alternating(example.conversation)
    return {"knowledge": example.knowledge, "documents": (), "conversation": conversation}


def request_of(state: Mapping[str, Any]) -> Request:
    """A plan names every module, which leaves a style nothing to decide: it gets one reply."""
    controls = Controls(**{field.name: state[field.name] for field in fields(Controls)})
    lines = "\n".join(" ".join(utterance.text.split()) for utterance in state["conversation"])
    styles = (PLAIN,) if controls.plan else tuple(dict.fromkeys(state["styles"]))
    return Request(turn_of(state["knowledge"], lines), styles, controls, documents=state["documents"])


def _check(state: Mapping[str, Any]) -> None:
    request_of({**state, "styles": state["styles"] or [PLAIN]})
    spoken = [module for utterance in state["conversation"] for module in utterance.modules]
    if any(
        not 0 < len(name) <= 32 for name in (*state["styles"], *state["plan"], state["structure"], *spoken)
    ):
        raise SegueError("it has a name that no style or structure can have")
    if state["mode"] not in MODES:
        raise SegueError("its mode is damaged")


def steered() -> Sequence[str]:
    """The controls under Steer that are not at their defaults."""
    return [name for name in STEERED if INPUTS[name] != INPUTS.defaults[name]]


def _show_steering() -> None:
    if steered():
        st.session_state["steer"] = True


INPUTS: PageState = PageState(
    "compare",
    state_of(next(iter(EXAMPLES.values())))
    | {"waiting": False, "mode": TALK, "questions": "", "styles": list(DEFAULT_STYLES)}
    | asdict(Controls()),
    _check,
    types={"documents": tuple[Document, ...], "conversation": tuple[Utterance, ...]},
    on_open=_show_steering,
)


def new_turn(*, waiting: bool = False, **values: Any) -> None:
    """An overruled verdict belongs to its turn. New knowledge is `waiting` for a question about it."""
    uploads.forget_refusals()
    INPUTS.update(answer=None, waiting=waiting, **values)


def change(**values: Any) -> None:
    """Any change to the controls writes replies."""
    INPUTS.update(waiting=False, **values)
