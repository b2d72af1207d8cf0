"""Past work, to reopen, rename or delete."""

from collections.abc import Iterable

import streamlit as st

from app import frame, permissions
from app.inspect import job, kept
from app.views import escape
from pipeline.serving.inspections.store import Entry

LISTED = 20
LONGEST_NAME = 200


def show() -> None:
    entries = kept.own()
    if not entries:
        st.info("Nothing yet. Files, pasted responses and their corrections are kept here as you work.")
    kept.show_expiry()
    if len(entries) > LISTED:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            wanted = st.text_input("Name contains").strip().casefold()
            entries = [entry for entry in entries if wanted in entry.heading.name.casefold()]
            page = st.selectbox("Page", range(1, (len(entries) - 1) // LISTED + 2), width=120) or 1
        entries = entries[(page - 1) * LISTED : page * LISTED]
    for entry in entries:
        _line(entry)
    if permissions.is_host() and (theirs := kept.library().store.entries(visitors=True)):
        with st.container(horizontal=True, vertical_alignment="center"):
            last = kept.when(max(entry.expires or 0 for entry in theirs))
            st.caption(f"Visitors' jobs: {len(theirs):,}. The last expires on {last}.", width="stretch")
            _offer_to_delete("Delete them", theirs, "visitors")


def _line(entry: Entry) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"past-{entry.id}"):
        name, about = escape.html(entry.heading.name), escape.html(" · ".join(_facts(entry)))
        st.html(f'<b>{name}</b><div class="quiet">{about}</div>', width="stretch")
        st.button("Open", key=f"inspect.open.{entry.id}", on_click=_open, args=(entry,), type="primary")
        with st.popover("Rename", icon=":material/edit:"):
            key, old = f"inspect.name.{entry.id}", entry.heading.name[:LONGEST_NAME]
            st.text_input("Name", old, LONGEST_NAME, key, on_change=_rename, args=(entry, key))
        _offer_to_delete("Delete", [entry], entry.id)


def _facts(entry: Entry) -> Iterable[str]:
    yield kept.when(entry.created)
    yield "pasted" if entry.heading.pasted else job.responses(entry.total)
    if entry.due:
        yield f"{entry.due:,} still to do"
    if entry.corrected:
        yield f"{entry.corrected:,} corrected"
    if entry.expires is not None:
        yield f"expires on {kept.when(entry.expires)}"


def _offer_to_delete(label: str, entries: list[Entry], key: str) -> None:
    with st.popover(label, icon=":material/delete:", key=f"inspect.deleting.{key}"):
        st.caption("The responses and their corrections are erased. This cannot be undone.")
        st.button("Delete for good", key=f"inspect.delete.{key}", on_click=_delete, args=(entries,))


def _open(entry: Entry) -> None:
    mode, parameter = (kept.ONE, kept.PASTED) if entry.heading.pasted else (kept.FILE, kept.JOB)
    st.session_state[kept.MODE], st.query_params[parameter] = mode, entry.id


@frame.reasons()
def _rename(entry: Entry, key: str) -> None:
    if (name := st.session_state[key].strip()) and (inspection := kept.find(entry.id)):
        inspection.rename(name)


@frame.reasons()
def _delete(entries: list[Entry]) -> None:
    for entry in entries:
        kept.library().delete(entry.id)
