"""The work that this server keeps, and which of it a visitor may see."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

import streamlit as st

from app import permissions
from pipeline.inspection.results import Segmented
from pipeline.serving.inspections.inspection import Inspection
from pipeline.serving.inspections.library import VISITORS_DAYS, Library
from pipeline.serving.inspections.store import Entry, Heading
from pipeline.turns import Turn

JOB, PASTED = "job", "pasted"  # the parameters of the address that hold an id
MODE, MODES = "inspect.mode", ("One response", "A file", "Past work")
ONE, FILE, PAST = MODES
GONE = "That inspection was deleted, or has expired. Open its export, or the file itself, again."
_VISITED = "inspect.visited"


@st.cache_resource(show_spinner=False)
def library() -> Library:
    return Library()


def add(heading: Heading, items: Sequence[Turn | Segmented], in_place_of: str = "") -> Inspection:
    return _visited(library().add(heading, items, not permissions.is_host(), in_place_of))


def find(job: str) -> Inspection | None:
    inspection = library().get(job)
    return inspection and _visited(inspection)


def _visited(inspection: Inspection) -> Inspection:
    if inspection.expires is not None:  # to be given the address of the host's is no right to delete it
        st.session_state.setdefault(_VISITED, set()).add(inspection.id)
    return inspection


def own() -> list[Entry]:
    """Latest first. A visitor has no account, so theirs are those made or opened in this tab."""
    store = library().store
    visited = filter(None, map(store.entry, st.session_state.get(_VISITED, ())))
    hosts = store.entries() if permissions.is_host() else []
    return sorted([*hosts, *visited], key=lambda entry: -entry.created)


def show_expiry(inspection: Inspection | None = None) -> None:
    if inspection is None and not permissions.is_host():
        st.caption(f"What you add is kept on the host's computer for {VISITORS_DAYS} days.")
    elif inspection and inspection.expires is not None:
        st.caption(
            f"This expires on {when(inspection.expires, zone=True)}. Until then its address opens it, for "
            "you and for anyone you give that to. Download it to keep it."
        )


def when(moment: float, zone: bool = False) -> str:
    """On the visitor's clock."""
    local = datetime.fromtimestamp(moment, timezone(timedelta(minutes=-(st.context.timezone_offset or 0))))
    return f"{local.day} {local:%b %Y, %H:%M}" + f" {local:%Z}" * zone
