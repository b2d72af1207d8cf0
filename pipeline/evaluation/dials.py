"""What the two dials do to one turn, across their ranges."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from pipeline.decoding.replies import KNOWLEDGE_BIASES, STRENGTHS, Candidate, Reply, Request
from pipeline.errors import SegueError
from pipeline.text.measures import shares
from pipeline.turns import AUTO, CONTEXT, PLAIN

Dial = Literal["strength", "knowledge_bias"]
Confidence = Callable[
    [str, Sequence[str]], Sequence[float]
]  # from a style and texts, as Segue.style_confidence
SETTINGS: dict[Dial, tuple[float, ...]] = {
    "strength": (STRENGTHS[0], 0.3, 0.6, 1.0, STRENGTHS[1]),
    "knowledge_bias": (KNOWLEDGE_BIASES[0], -2.0, 0.0, 2.0, KNOWLEDGE_BIASES[1]),
}


@dataclass(frozen=True)
class Reading:
    """A dial's measure at one setting, from 0 to 1. One reply is noisy, so its rivals are measured too."""

    setting: float
    style: str
    text: str
    value: float  # of the reply
    mean: float  # over all the candidates for it


def sweep(request: Request, dial: Dial) -> list[Request]:
    """The request at each setting of the dial. Refuses where the dial can change nothing."""
    if not request.documents and not any(text.strip() for text in request.turn.knowledge):
        raise SegueError("without knowledge only the context module speaks, so this dial does nothing")
    if dial == "knowledge_bias" and request.controls.plan:
        raise SegueError("the plan fixes the modules, so this dial does nothing")
    if dial == "strength" and not any(_styles(style, request) for style in request.styles):
        raise SegueError("this dial scales a style's adapters: choose a style such as positive")
    return [replace(request, controls=replace(request.controls, **{dial: s})) for s in SETTINGS[dial]]  # type: ignore[arg-type]


def readings(replies: Sequence[Reply], dial: Dial, confidence: Confidence) -> list[Reading]:
    """For strength, the confidence that a text has its style. For knowledge, lklg by module."""
    found = []
    for reply in replies:
        candidates = reply.candidates or (Candidate(reply.text, reply.segments, 1.0, {}),)
        measured: dict[str, Sequence[float]]
        if dial == "knowledge_bias":
            measured = {reply.style: [shares(c.text, c.segments, ()).lklg_module for c in candidates]}
        else:
            styles = _styles(reply.style, reply.request)
            measured = {s: confidence(s, [_in_style(c, s, len(styles)) for c in candidates]) for s in styles}
        setting = getattr(reply.request.controls, dial)
        found += [Reading(setting, s, reply.text, values[0], fmean(values)) for s, values in measured.items()]
    return found


def _styles(style: str, request: Request) -> list[str]:
    return [m for m in dict.fromkeys(request.controls.plan or [style]) if m not in (CONTEXT, PLAIN, AUTO)]


def _in_style(candidate: Candidate, style: str, styles: int) -> str:
    """The whole text, unless a plan has put several styles in it."""
    own = (candidate.text[s.start : s.end] for s in candidate.segments if s.module == style)
    return candidate.text if styles == 1 else " ".join(own)
