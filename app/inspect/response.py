"""One response in full: its segments to correct, its measures, and how the ranker came to it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import streamlit as st

from app import frame, model, report
from app.inspect import figures
from app.inspect.editor import editor, turn_html
from app.views import escape
from app.views.charts import draw
from app.views.segments import segments_html
from pipeline.errors import SegueError
from pipeline.inspection.results import Explanation, Segmented
from pipeline.serving.inspections.reader import Reader, Weights
from pipeline.turns import CONTEXT, Turn

WORDS_CHARTED = 60
NEEDS_KNOWLEDGE = (
    "Verdicts, pklg, lklg and modules need knowledge. Without it, only boundaries mean anything."
)
FAITHFULNESS_HELP = "The probability that the knowledge supports every claim of the response."
PKLG_HELP = "The share of segments with at least half of their content words in the knowledge."
LKLG_HELP = "The share of words that are in such segments."
_BY_MODULE_HELP = "As by similarity, but counting every segment whose module is not context."
Save = Callable[[Segmented], None]


def explained(turn: Turn, weights: Weights = None) -> Segmented:
    """The ranker's reading of a turn. The last one is kept, since every click draws the page again."""
    asked, kept = st.session_state.get("inspect.explained", (None, None))
    if asked != (turn, weights):
        reader = Reader(model.models())
        with st.spinner("Reading the response"):
            kept = next(reader.read([turn], weights, explain=True))
            st.session_state["inspect.explained"] = (turn, weights), kept
    return kept


def show(result: Segmented, keep: Save, key: str, weights: Weights = None) -> Explanation:
    with st.container():  # a spinner that came and went would move the editor, and take its focus
        explanation, reader = explained(result.turn, weights).explanation, Reader(model.models())
    assert explanation is not None

    @frame.reasons()
    def save(corrected: Segmented) -> None:
        keep(reader.rechecked(corrected))

    with st.container(border=True):
        editor(result, explanation, [CONTEXT, *model.segue().styles()], save, f"editor-{key}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "To correct it, click between two words to split, click × to join, or choose another module "
                "or verdict. Point at a segment to light its evidence. Bold words are in the knowledge.",
                width="stretch",
            )
            if result.corrected:
                undone = result.uncorrected()
                st.button("Undo corrections", on_click=save, args=(undone,), icon=":material/undo:")
    _measures(result)
    if not frame.presenting():
        words, others, sides = st.tabs(
            ["Word by word", "Other readings", "Ranker, posterior and weak labels"]
        )
        with words:
            _word_by_word(explanation)
        with others:
            _alternatives(result, explanation, save)
        with sides:
            for column, (title, note, html) in zip(st.columns(3), _sides(result, explanation), strict=True):
                column.markdown(f"**{title}**")
                column.caption(note)
                column.html(html)
    return explanation


def _measures(result: Segmented) -> None:
    shares = result.shares
    with st.container(horizontal=True, key="response-measures"):
        if result.faithfulness is not None:
            st.metric("Faithfulness", f"{result.faithfulness:.2f}", help=FAITHFULNESS_HELP)
        st.metric("Segments", len(result.segments))
        if shares.pklg is not None:
            st.metric("pklg, by similarity", f"{shares.pklg:.2f}", help=PKLG_HELP)
            st.metric("lklg, by similarity", f"{shares.lklg:.2f}", help=LKLG_HELP)
            st.metric("pklg, by module", f"{shares.pklg_module:.2f}", help=_BY_MODULE_HELP)
            st.metric("lklg, by module", f"{shares.lklg_module:.2f}", help=_BY_MODULE_HELP)
    if shares.pklg is None:
        st.info(NEEDS_KNOWLEDGE)
    try:
        from pipeline.text.language import require_english

        require_english(replace(result.turn, knowledge=(), context=(result.text,)))
    except SegueError as error:
        st.warning(escape.sentence(error))


def _word_by_word(explanation: Explanation) -> None:
    every = range(len(explanation.words))
    parts = [every[first : first + WORDS_CHARTED] for first in every[::WORDS_CHARTED]]
    shown = parts[0]
    if len(parts) > 1:
        shown = st.selectbox(
            "Words", parts, format_func=lambda part: f"{part[0] + 1} to {part[-1] + 1}", width=220
        )
    draw(figures.word_probabilities(explanation, shown))
    st.caption(
        "The **probe** was taught linguists' boundaries and the modules of written replies. The "
        "**posterior** reads the whole response and no knowledge. The **ranker** weighs the two, summed here "
        "over its candidates. The **prior**, which reads the turn and only the words so far, has no say."
    )


def _alternatives(result: Segmented, explanation: Explanation, save: Save) -> None:
    for number, reading in enumerate(explanation.readings):
        chance, text, action = st.columns([1, 9, 1.4], vertical_alignment="center")
        chance.markdown(f"**{percent(reading.probability)}**")
        text.html(segments_html(result.text, reading.segments))
        chosen = reading.segments == result.segments
        action.button(
            "In use" if chosen else "Use this", key=f"inspect.use.{number}", disabled=chosen,
            on_click=save, args=(result.with_segments(reading.segments),),
        )  # fmt: skip


def percent(probability: float) -> str:
    return "under 0.1%" if probability < 0.001 else f"{probability:.1%}"


def _sides(result: Segmented, explanation: Explanation) -> list[tuple[str, str, str]]:
    sides = (
        ("Ranker", "The likeliest candidate, on all the evidence.", explanation.readings[0].segments),
        ("Posterior", "From the response alone, with no knowledge.", explanation.posterior),
        ("Weak labels", "The labelling rule, between clause breaks.", explanation.weak_labels),
    )
    return [(title, note, segments_html(result.text, segments)) for title, note, segments in sides]


def report_parts(result: Segmented, explanation: Explanation) -> Iterator[report.Part]:
    yield segments_html(result.text, result.segments, supports=result.supports)
    yield f'<p class="quiet">{summary(result)}</p>{turn_html(result, explanation)}<h2>Word by word</h2>'
    yield figures.word_probabilities(explanation, range(min(len(explanation.words), WORDS_CHARTED)))
    yield "<h2>The likeliest readings</h2>"
    for reading in explanation.readings:
        yield f"<h3>{percent(reading.probability)}</h3>{segments_html(result.text, reading.segments)}"
    for title, note, html in _sides(result, explanation)[1:]:
        yield f'<h2>{title}</h2><p class="quiet">{note}</p>{html}'


def summary(result: Segmented) -> str:
    shares = result.shares
    text = (
        "No knowledge."
        if shares.pklg is None
        else f"By similarity, pklg {shares.pklg:.2f}, lklg {shares.lklg:.2f}."
    )
    if result.faithfulness is not None:
        text = f"Faithfulness {result.faithfulness:.2f}. {text}"
    return text + " Corrected by hand." * result.corrected
