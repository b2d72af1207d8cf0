"""Teaching without a file: a dozen plain replies to rewrite. The address holds the rewrites."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app import model
from app.views import escape
from pipeline.decoding.replies import Request
from pipeline.teaching.samples import TO_REWRITE, rewritten
from pipeline.turns import PLAIN, Turn

LONGEST = 200  # characters
_KEYS = [f"reply{number}" for number in range(1, len(TO_REWRITE) + 1)]
_PLAIN = "teach.plain"


def is_begun() -> bool:
    return any(key in st.query_params for key in _KEYS)


def ask() -> tuple[tuple[Turn, ...], list[DeltaGenerator]]:
    """The turns rewritten so far, and a place for each plain reply."""
    st.markdown(
        "**Rewrite each reply in your own voice.** Keep its fact, and its yes, no or “I don't know”. "
        "This page's address keeps what you write."
    )
    places, responses, cards = [], [], st.container(height=560, border=False)
    for key, turn in zip(_KEYS, TO_REWRITE, strict=True):
        with cards.container(border=True, gap="xsmall"):
            asked, known = escape.html(turn.context[0]), escape.html(turn.knowledge[0])
            st.html(f'<strong>{asked}</strong> <span class="quiet">Knowledge: {known}</span>')
            places.append(st.empty())
            _show(places[-1], st.session_state.get(_PLAIN, {}).get(turn, "…"))
            responses.append(
                st.text_input(
                    f"Your reply to: {escape.markdown(turn.context[0])}", max_chars=LONGEST, key=key,
                    placeholder="In your voice", label_visibility="collapsed", live="1s",
                    bind="query-params", persist_state="session",
                )
            )  # fmt: skip
    return rewritten(responses), places


def fill(places: Sequence[DeltaGenerator]) -> None:
    """Call it last, so that the form can be used while the model writes."""
    written = st.session_state.setdefault(_PLAIN, {})
    for place, turn in zip(places, TO_REWRITE, strict=False):
        if turn not in written:
            written[turn] = model.answer(Request(turn, (PLAIN,)), status=place)[0].text
            _show(place, written[turn])


def _show(place: DeltaGenerator, text: str) -> None:
    place.html(f'<div class="plain-reply"><span class="quiet">Plain:</span> {escape.html(text)}</div>')
