"""Inspecting one response, pasted or chosen from the samples. It is kept as a job of one row."""

import textwrap

import streamlit as st

from app import frame, model, permissions
from app.inspect import downloads, kept, response
from app.inspect.samples import RESPONSES
from app.state import PageState, forget_link
from pipeline.inspection.results import Segmented
from pipeline.serving.inspections.inspection import Inspection
from pipeline.serving.inspections.reader import Reader
from pipeline.serving.inspections.store import Heading
from pipeline.turns import Segment, Turn

_SAMPLE, _SHARED, _SHOWN, _IDS = "inspect.sample", "inspect.shared", "inspect.shown", "inspect.ids"
INPUTS = PageState(
    "inspect",
    next(iter(RESPONSES.values())) | {"segments": (), "verdicts": ()},  # the last two hold the corrections
    types={"segments": tuple[Segment, ...], "verdicts": tuple[tuple[int, int, str], ...]},
    on_open=lambda: st.session_state.update({_SHARED: True}),
)


def show() -> None:
    _reopen()
    INPUTS.restore()
    turn, sample = _inputs()
    actions = st.container(horizontal=True, vertical_alignment="center")
    actions.button("Segment", type="primary")  # leaving a field is what sends its text
    notices = st.container()
    if not turn.response.strip():
        _address(None)
        st.info("Paste a response, or choose a sample.")
        return

    with notices:
        result = _result(turn)
    with notices, frame.reasons():
        result = _with_shared_corrections(result)
        if (result.corrected or not sample) and turn not in _ids():
            _keep(result)
    _address(inspection := _kept(turn))
    with notices:
        kept.show_expiry(inspection)
    explanation = response.show(result, _save, "pasted")
    INPUTS.update(
        segments=result.segments if result.resegmented else (),
        verdicts=tuple((f.start, f.end, f.support.verdict) for f in result.verdicts.corrections),
    )
    with actions:
        with st.popover("Download", icon=":material/download:"):
            downloads.buttons(lambda: [result], lambda: response.report_parts(result, explanation))
        INPUTS.share()


def _inputs() -> tuple[Turn, str | None]:
    """The turn, and the name of the sample that it is, if any."""
    typed = INPUTS.values().items()
    sample = st.session_state[_SAMPLE] = next(
        (n for n, one in RESPONSES.items() if one.items() <= typed), None
    )
    st.pills("Samples", list(RESPONSES), key=_SAMPLE, on_change=_use_sample, label_visibility="collapsed")
    left, middle, right = st.columns([3, 3, 2])
    text = left.text_area("Response", height=130, **INPUTS.widget("response"))
    knowledge = middle.text_area(
        "Knowledge (optional)",
        height=130,
        placeholder="A fact, or a whole article",
        **INPUTS.widget("knowledge"),
    )
    context = right.text_area(
        "Conversation (optional)", height=130, placeholder="An utterance a line", **INPUTS.widget("context")
    )
    return Turn(_lines(context), _lines(knowledge), text, "1"), sample


def _use_sample() -> None:
    if name := st.session_state[_SAMPLE]:
        INPUTS.update(**RESPONSES[name])


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())


def _ids() -> dict[Turn, str]:
    """Of what this tab has kept. Going back to a text brings back its corrections."""
    return st.session_state.setdefault(_IDS, {})


def _kept(turn: Turn) -> Inspection | None:
    inspection = kept.find(_ids()[turn]) if turn in _ids() else None
    return inspection if inspection and inspection.results()[0].turn == turn else None


def _result(turn: Turn) -> Segmented:
    inspection = _kept(turn)
    return inspection.results()[0] if inspection else response.explained(turn)


def _with_shared_corrections(result: Segmented) -> Segmented:
    """Those of a link or a file that was just opened. They start a new job, and so overwrite none."""
    reader = Reader(model.models())
    if st.session_state.pop(_SHARED, False) and (INPUTS["segments"] or INPUTS["verdicts"]):
        result = reader.corrected(result, INPUTS["segments"], INPUTS["verdicts"])
        _keep(result)
    return result


def _keep(result: Segmented) -> None:
    """Adding knowledge to a response that has no correction yet does not make a second job of it."""
    name = textwrap.shorten(result.text[:200], 70, placeholder="…")
    heading, in_place_of = Heading(name, pasted=True), ""
    shown = kept.find(job) if (job := st.session_state.get(_SHOWN)) else None
    if shown and (shown.expires is None) == permissions.is_host():
        before = shown.results()[0]
        if before.text == result.text and not before.corrected:
            heading, in_place_of = shown.heading, shown.id
            _ids().pop(before.turn, None)
    _ids()[result.turn] = kept.add(heading, [result], in_place_of).id


def _save(result: Segmented) -> None:
    if inspection := _kept(result.turn):
        inspection.correct(0, result)
    else:
        _keep(result)


def _address(inspection: Inspection | None) -> None:
    st.session_state[_SHOWN] = inspection and inspection.id
    if inspection is None:
        st.query_params.pop(kept.PASTED, None)
    elif st.query_params.get(kept.PASTED) != inspection.id:
        forget_link()
        st.query_params[kept.PASTED] = inspection.id


def _reopen() -> None:
    asked = st.query_params.get(kept.PASTED)
    if not asked or asked == st.session_state.get(_SHOWN):
        return
    inspection = kept.find(asked)
    if inspection is None or not inspection.heading.pasted:
        st.warning(kept.GONE)
        return
    turn = inspection.results()[0].turn
    _ids()[turn] = st.session_state[_SHOWN] = asked
    INPUTS.update(
        response=turn.response, knowledge="\n".join(turn.knowledge), context="\n".join(turn.context)
    )
