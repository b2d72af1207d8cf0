"""Choosing what to teach, and from which examples."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app import permissions
from app.teach import rewriting, runs
from app.views import columns, escape
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.pretrained import hub
from pipeline.teaching.assignments import EFFORTS, FEWEST, KINDS, Assignment, Kind, usable
from pipeline.teaching.samples import SAMPLES, sample_turns
from pipeline.turns import DEFAULT_STRUCTURE, Turn
from pipeline.turns.writing import spreadsheet_csv

SAMPLE, FILE, CLASSIFIER = "A sample", "My own examples", "A classifier"
REWRITING = "Rewriting a dozen replies"
_UPLOAD = "teach.upload"
_SHOWN = 200


def _kept(name: str) -> dict:
    return {"key": f"teach.{name}", "persist_state": "session"}


def show() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        kind = st.segmented_control(
            "What to teach", KINDS, default="style", required=True, format_func=str.title, **_kept("kind")
        )
        sources = [SAMPLE, REWRITING, FILE, CLASSIFIER] if kind == "style" else [SAMPLE, FILE]
        if rewriting.is_begun():
            st.session_state.setdefault("teach.source.style", REWRITING)
        source = st.radio("From", sources, horizontal=True, **_kept(f"source.{kind}"))
        sample, classifier, label = "", "", ""
        if source == SAMPLE:
            names = [name for name, own in SAMPLES.items() if own == kind]
            sample = st.pills("Sample", names, default=names[0], required=True, **_kept(f"sample.{kind}"))
        elif source != REWRITING:
            _ask_for_file(kind, source)
        if source == CLASSIFIER:
            classifier, label = _ask_for_classifier()
    places: list[DeltaGenerator] = []
    with right:
        if source == REWRITING:
            turns, places = rewriting.ask()
            with left:
                _count(kind, turns, "replies can be used")
                _download("Download your replies", turns, "my-style")
        else:
            turns = sample_turns(sample) if sample else columns.turns(_UPLOAD)
            _preview(kind, turns, sample, source == CLASSIFIER)
    with left:
        name = st.text_input("Name", placeholder=sample or "such as cheerful", max_chars=32, **_kept("name"))
        name = name.strip() or sample
        replace = name in checkpoints.taught(kind) and st.checkbox(
            escape.markdown(f"Replace the {kind} '{name}' that was taught before"),
            key=f"teach.replace.{kind}.{name}",
        )
        parent, effort, seed = _ask_for_settings(kind)
        allowed = permissions.allows("train")
        if st.button(f"Teach the {kind}", type="primary", icon=":material/play_arrow:", disabled=not allowed):
            try:
                runs.start(
                    Assignment(
                        kind=kind, name=name, turns=turns, parent=parent, classifier=classifier, label=label,
                        effort=effort, seed=seed, replace=replace,
                    )
                )  # fmt: skip
            except SegueError as error:
                st.error(escape.sentence(error))
        if not allowed:
            st.caption(permissions.refusal("train"))
    rewriting.fill(places)


def _ask_for_file(kind: Kind, source: str) -> None:
    wanted = f"{FEWEST[kind]} or more rows with knowledge and response columns, and context if you have it"
    if source == CLASSIFIER:
        wanted = "A corpus, if you have one: a response column, or a remark on each line"
    columns.uploader(wanted, _UPLOAD)


def _ask_for_classifier() -> tuple[str, str]:
    allowed = permissions.allows("models")
    model = st.text_input(
        "Text classifier", placeholder=hub.SENTIMENT.name, disabled=not allowed,
        help="Its name on the Hugging Face hub, or a folder. It is downloaded when teaching starts.",
        **_kept("classifier"),
    )  # fmt: skip
    if not allowed:
        st.caption(permissions.refusal("models"))
    label = st.text_input("Its label for the style", placeholder="such as negative", **_kept("label"))
    return (model.strip() if allowed else "") or hub.SENTIMENT.name, label.strip()


def _ask_for_settings(kind: Kind) -> tuple[str, float, int]:
    structures = sorted(checkpoints.available("structure"), key=lambda name: name != DEFAULT_STRUCTURE)
    with st.expander("Settings"):
        about = "Structure to start from" if kind == "structure" else "Structure to train it under"
        parent = st.selectbox(about, structures, **_kept("parent"))
        effort = st.slider(
            "Effort", *EFFORTS, 1.0, 0.05, help="Multiplies the number of training steps", **_kept("effort")
        )
        return parent, effort, st.number_input("Seed", 0, 2**32 - 1, **_kept("seed"))


def _preview(kind: Kind, turns: tuple[Turn, ...], sample: str, corpus: bool) -> None:
    if corpus:
        st.info(
            "The model writes replies in the shipped styles, and learns from those that the classifier and "
            "the checker both accept. Where too few have the style, it tries a corpus's short remarks."
        )
    elif not turns:
        st.info("Choose a CSV, Excel or JSON Lines file. Any sample can be downloaded as a pattern.")
    if not turns:
        return
    _count(kind, turns, "model-written examples" if sample else "turns can be used", corpus)
    shown = pd.DataFrame(_rows(turns[:_SHOWN])).map(lambda text: text[:500])
    widths = {column: st.column_config.TextColumn(width=260) for column in shown}
    st.dataframe(shown, hide_index=True, height=320, row_height=56, column_config=widths)
    if sample:
        _download("Download as a pattern for your own", turns, sample)


def _count(kind: Kind, turns: tuple[Turn, ...], what: str, corpus: bool = False) -> None:
    try:
        count = len(usable(kind, turns, corpus))
    except SegueError as error:
        (st.warning if turns else st.caption)(escape.sentence(error))
    else:
        used = f"{count:,}" if count == len(turns) else f"{count:,} of the {len(turns):,}"
        st.markdown(f"**{used} {what}.** A few are kept out of the training, to try the result on.")


def _rows(turns: tuple[Turn, ...]) -> list[dict[str, str]]:
    return [
        {"response": t.response, "knowledge": "\n".join(t.knowledge), "context": "\n".join(t.context)}
        for t in turns
    ]


def _download(label: str, turns: tuple[Turn, ...], name: str) -> None:
    st.download_button(
        label, spreadsheet_csv(_rows(turns)), f"{name}.csv", "text/csv", on_click="ignore",
        icon=":material/download:", disabled=not turns,
    )  # fmt: skip
