"""Changing the picked reading's logical form: a noun's number or a verb's tense."""

import streamlit as st

from app.state import PageState
from app.views import escape
from app.views.dutch import english
from pipeline.grammar import attributes
from pipeline.grammar.formalism.logical_form import Node

_OPEN_UP_TO = 4  # with more attributes than this, the controls start folded away


def changes(meaning: Node, inputs: PageState) -> dict[int | str, str]:
    """The page keeps a change as "place=value". One that does not fit this logical form is ignored."""
    return {
        attribute.place: value
        for attribute in attributes(meaning)
        for value in attribute.options
        if value != attribute.value and f"{attribute.place}={value}" in inputs["changes"]
    }


def show(meaning: Node, inputs: PageState) -> None:
    offered, current, nodes = attributes(meaning), changes(meaning, inputs), list(meaning.walk())
    if not offered:
        return

    def change(place: int, key: str) -> None:
        wanted = {**current, place: st.session_state[key]}
        inputs.update(changes=[f"{where}={value}" for where, value in wanted.items()])

    panel = st.expander(
        "Change the logical form, and agreement follows", expanded=len(offered) <= _OPEN_UP_TO
    )
    with panel, st.container(horizontal=True):
        for attribute in offered:
            key = f"ranker.attribute.{attribute.place}.{attribute.options[0]}"
            st.session_state[key] = current.get(attribute.place, attribute.value)
            gloss = english.gloss(nodes[attribute.place].word)
            st.segmented_control(
                escape.markdown(attribute.lemma + (f" ({gloss})" if gloss else "")), attribute.options,
                required=True, key=key, on_change=change, args=(attribute.place, key),
            )  # fmt: skip
