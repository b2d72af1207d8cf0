"""The Dutch subject: a sentence's readings and a reading's sentences, ranked by the same weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from app import frame
from app.ranker import editor, experiment, structure
from app.state import PageState
from app.views import escape
from app.views.charts import draw
from app.views.dutch import charts, diagrams, english, grammar
from app.views.waterfall import waterfall
from pipeline.errors import SegueError
from pipeline.grammar import MAX_WORDS, MODELS, Reading, Realisation, ranked
from pipeline.grammar.dutch import REVERSIBLE, subject_first, subject_note
from pipeline.grammar.examples import SHOWCASES
from pipeline.grammar.learning.features import GENERATION, PARSING, SUBJECT_FRONTING
from pipeline.grammar.study.report import SYSTEMS
from pipeline.maxent import Ranker

REACH = 8.0  # of the slider, either side of zero
VIEWS = ("Why it won", "Trees and matrices", "One weight, two rankings", "The experiment", "The grammar")


@st.cache_resource(max_entries=64, show_spinner="Parsing")
def _readings(sentence: str) -> list[Reading]:
    return grammar().parse(sentence)


@st.cache_resource(max_entries=64, show_spinner="Generating")
def _realisations(sentence: str, reading: int, changes: Mapping[int | str, str]) -> list[Realisation]:
    meaning = grammar().edit(_readings(sentence)[reading].logical_form, changes)
    return grammar().generate(meaning, seeking="" if changes else sentence)


def _learned(model: str) -> float:
    return round(grammar().ranker(model).weights[SUBJECT_FRONTING], 2)


def _check(state: Mapping[str, Any]) -> None:
    if state["model"] not in MODELS or state["view"] not in VIEWS:
        raise SegueError("it names a model or a view that does not exist")
    if not abs(state["weight"]) <= REACH or state["reading"] < 0:
        raise SegueError("its weight or its reading is out of range")


def page_state() -> PageState:
    """`reading` counts in the reversible model's order, so that a pick stays put when the ranking moves."""
    defaults = {
        "sentence": SHOWCASES[0].sentence, "model": REVERSIBLE, "weight": _learned(REVERSIBLE), "reading": 0,
        "view": VIEWS[0], "changes": [],
    }  # fmt: skip
    return PageState("ranker", defaults, _check)


def show() -> None:
    inputs = page_state()
    inputs.restore()
    _sentence_input(inputs)
    ranker = _weights_input(inputs)
    try:
        parsed = _readings(inputs["sentence"])
    except SegueError as error:
        st.error(escape.sentence(error))
        parsed = []
    if parsed:
        picked = inputs["reading"] if inputs["reading"] < len(parsed) else 0
        readings = ranked(parsed, ranker)
        changes = editor.changes(parsed[picked].logical_form, inputs)
        sentences = ranked(_realisations(inputs["sentence"], picked, changes), ranker)
        left, right = st.columns(2, gap="large")
        with left:
            _list_readings(readings, parsed, picked, inputs)
        with right:
            st.subheader("Generation: how to say it?", anchor=False)
            editor.show(parsed[picked].logical_form, inputs)
            _list_sentences(sentences, parsed[picked], bool(changes))

    view = st.segmented_control(
        "View", VIEWS, required=True, label_visibility="collapsed", **inputs.widget("view")
    )
    if view == "The experiment":
        experiment.show()
    elif view == "The grammar":
        structure.show_grammar(grammar())
    elif parsed and view == "Trees and matrices":
        structure.show_reading(parsed[picked], grammar().edit(parsed[picked].logical_form, changes))
    elif parsed and view == "Why it won":
        left, right = st.columns(2, gap="large")
        with left:
            _explain(readings, ranker, "reading")
        with right:
            _explain(sentences, ranker, "sentence")
    elif parsed:
        _sweep(readings, sentences, ranker, inputs)


def _sentence_input(inputs: PageState) -> None:
    examples = {showcase.topic: showcase for showcase in SHOWCASES}
    current = next((s for s in SHOWCASES if s.sentence == inputs["sentence"].strip()), None)
    st.session_state["ranker.example"] = current and current.topic

    def use_example() -> None:
        if topic := st.session_state["ranker.example"]:
            inputs.update(sentence=examples[topic].sentence, reading=0, changes=[])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            f"A Dutch sentence of up to {MAX_WORDS} words", on_change=inputs.update,
            kwargs={"reading": 0, "changes": []}, **inputs.widget("sentence"),
        )  # fmt: skip
        inputs.share()
    st.pills(
        "Examples", list(examples), key="ranker.example", on_change=use_example, label_visibility="collapsed"
    )
    if current:
        st.markdown(escape.markdown(current.note))


def _weights_input(inputs: PageState) -> Ranker:
    def reset() -> None:
        inputs.update(weight=_learned(inputs["model"]))

    with st.container(horizontal=True, vertical_alignment="center", gap="medium", border=True):
        model = st.segmented_control(
            "Weights for both rankings", MODELS, format_func=SYSTEMS.__getitem__, required=True,
            on_change=reset,
            help="The reversible model learned from both directions, each of the others from one.",
            **inputs.widget("model"),
        )  # fmt: skip
        weight = st.slider(
            f"Weight of subject fronting (learned: {_learned(model):+.2f})", -REACH, REACH, step=0.01,
            format="%+.2f", **inputs.widget("weight"),
        )  # fmt: skip
        untouched = weight == _learned(model)
        st.button("Reset", on_click=reset, disabled=untouched, icon=":material/restart_alt:")
    ranker = grammar().ranker(model)
    return ranker if untouched else ranker.with_weights({SUBJECT_FRONTING: weight})


def _is_leading(rank: int, candidate: Reading | Realisation) -> bool:
    """The winner and the runner-up are always shown, and a third if it has a real chance."""
    return rank < 2 or (rank == 2 and candidate.probability >= 0.02)


def _list_readings(
    readings: Sequence[Reading], parsed: Sequence[Reading], picked: int, inputs: PageState
) -> None:
    st.subheader("Parsing: what does it mean?", anchor=False)
    if not readings[0].derivation.complete:
        st.warning("No full parse. These are the best fragments.", icon=":material/broken_image:")
    numbers = {reading.derivation: number for number, reading in enumerate(parsed)}

    def row(reading: Reading) -> None:
        number = numbers[reading.derivation]
        rival = next((other for other in readings if other is not reading), reading)
        meaning = english.paraphrase(reading.derivation.tree())
        is_plain = meaning and meaning != english.paraphrase(rival.derivation.tree())
        notes = [
            meaning and f"“{meaning}”",
            "" if is_plain else diagrams.differences(reading.triples, rival.triples),
        ]
        key = "rk-reading-picked" if number == picked else f"rk-reading-{number}"
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=key):
            st.html(diagrams.candidate(reading.derivation, reading.probability, notes))
            st.button(
                "Picked" if number == picked else "Pick", key=f"ranker.pick.{number}",
                type="primary" if number == picked else "secondary", on_click=inputs.update,
                kwargs={"reading": number, "changes": []}, help="Generate from this reading",
            )  # fmt: skip

    first = [r for rank, r in enumerate(readings) if _is_leading(rank, r) or numbers[r.derivation] == picked]
    for reading in first:
        row(reading)
    rest = [reading for reading in readings if reading not in first]
    if rest and st.toggle(f"Show {len(rest)} more", key="ranker.more-readings", persist_state="session"):
        for reading in rest:
            row(reading)
    if note := subject_note(readings):
        st.caption(escape.markdown(note))


def _list_sentences(sentences: Sequence[Realisation], reading: Reading, changed: bool) -> None:
    if not sentences[0].derivation.complete:
        st.warning(
            "No rule joins all the parts, so they are set side by side.", icon=":material/broken_image:"
        )

    def is_typed(sentence: Realisation) -> bool:
        return sentence.derivation.spoken == reading.derivation.spoken

    def row(rank: int, sentence: Realisation) -> None:
        other = "The changed meaning" if changed else "Same meaning, said otherwise"
        notes = ["The sentence as typed" if is_typed(sentence) else other]
        notes += [f"number {rank + 1}"] if not _is_leading(rank, sentence) else []
        st.container(border=True).html(diagrams.candidate(sentence.derivation, sentence.probability, notes))

    rest = []
    for rank, sentence in enumerate(sentences):
        if _is_leading(rank, sentence) or is_typed(sentence):
            row(rank, sentence)
        else:
            rest.append((rank, sentence))
    if rest and st.toggle(f"Show {len(rest)} more", key="ranker.more-sentences", persist_state="session"):
        for rank, sentence in rest:
            row(rank, sentence)


def _explain(candidates: Sequence[Reading] | Sequence[Realisation], ranker: Ranker, noun: str) -> None:
    if len(candidates) < 2:
        st.info(f"Only one {noun} is left, so the weights have nothing to decide.")
        return
    contributions = ranker.explain(candidates[0].features, candidates[1].features)
    if not contributions:
        st.info(f"This model has no feature that tells the first two {noun}s apart: they tie.")
        return
    st.markdown(f"**Why the first {noun} beats the second**")
    most = 5 if frame.presenting() else 7
    draw(waterfall(contributions, label=english.feature, highlight=SUBJECT_FRONTING, most=most), noun)


def _sweep(
    readings: Sequence[Reading], sentences: Sequence[Realisation], ranker: Ranker, inputs: PageState
) -> None:
    weights = [step * REACH / 20 for step in range(-20, 21)]
    shares = {
        PARSING: subject_first(readings, ranker, weights),
        GENERATION: subject_first(sentences, ranker, weights),
    }
    st.markdown("**The chance that a subject comes first**, in each direction. A flat line means no choice.")
    draw(charts.fronting(weights, shares, inputs["weight"], _learned(inputs["model"])), "sweep")
