"""What Segue knows: an example, typed text, and documents."""

from typing import Any

import streamlit as st

from app import frame, links, model
from app.compare.cards import shortened
from app.compare.examples import EXAMPLES, Example
from app.compare.inputs import INPUTS, alternating, new_turn, request_of, state_of
from app.views import escape, uploads
from pipeline.errors import SegueError
from pipeline.knowledge.documents import read_document
from pipeline.knowledge.findings import Document

OWN = "Your own"
_PREPARED = "compare._prepared"


def examples() -> None:
    """Presenter mode has no room for a row of them."""
    values = INPUTS.values().items()
    chosen = next(
        (name for name, one in EXAMPLES.items() if all(v in values for v in state_of(one).items())), None
    )
    key = "example-list" if frame.presenting() else "example"
    st.session_state[key] = chosen
    options: dict[str, Any] = {
        "key": key,
        "on_change": _choose,
        "args": (key,),
        "label_visibility": "collapsed",
    }
    if frame.presenting():
        st.selectbox("Example", [*EXAMPLES, OWN], index=None, placeholder="Examples", **options)
    else:
        st.pills("Example", [*EXAMPLES, OWN], **options)


def _choose(key: str) -> None:
    if name := st.session_state[key]:
        new_turn(**state_of(EXAMPLES.get(name, Example("", ""))))


def panel() -> None:
    st.text_area(
        "Knowledge",
        height="content",
        placeholder="Type a fact, paste an article, or add documents below",
        on_change=lambda: new_turn(waiting=not st.session_state.get("next")),  # a question may come with it
        **INPUTS.widget("knowledge"),
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="documents"):
        uploads.zone(
            ":material/upload_file: Add documents: PDF, Word and more", "documents", _add, several=True
        )
        for number, document in enumerate(INPUTS["documents"]):
            st.button(
                escape.markdown(shortened(document.name, 28)),
                f"document-{number}",
                f"{len(document.passages):,} passages. Click to remove it.",
                _remove,
                (document,),
                icon=":material/close:",
                icon_position="right",
                size="small",
            )
    uploads.refusals("documents")
    for note in filter(None, (document.note for document in INPUTS["documents"])):
        st.caption(escape.markdown(note))


def prepare() -> None:
    """Embeds new documents while the user thinks of a question, which then need not wait for that."""
    from pipeline.knowledge import selection

    for document in INPUTS["documents"]:
        if document not in st.session_state.get(_PREPARED, ()):
            with st.spinner(escape.markdown(f"Reading {document.name}")):
                selection.prepare(model.models(), document)
    st.session_state[_PREPARED] = INPUTS["documents"]


def _add(data: bytes, name: str) -> None:
    """A document takes the place of its namesake, and of an example."""
    documents = (*(d for d in INPUTS["documents"] if d.name != name), read_document(data, name))
    changed: dict[str, Any] = {"documents": documents}
    for example in EXAMPLES.values():
        if INPUTS["knowledge"] == example.knowledge:
            changed |= {"knowledge": ""}
        if INPUTS["conversation"] == alternating(example.conversation):
            changed |= {"conversation": ()}
    try:
        request_of({**INPUTS.defaults, "documents": documents})
        links.from_file(INPUTS.page, links.to_file(INPUTS.page, INPUTS.values() | changed))
    except SegueError as error:
        raise SegueError(f"with {name} there is too much knowledge: {error}") from error
    new_turn(waiting=True, **changed)


def _remove(document: Document) -> None:
    new_turn(waiting=True, documents=tuple(d for d in INPUTS["documents"] if d != document))
