"""What has been taught on this computer: download it, remove it, or load one from elsewhere."""

from functools import partial
from typing import Literal

import streamlit as st

from app import model, permissions
from app.views import escape
from app.views.handover import try_in_compare
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.checkpoints import Checkpoint
from pipeline.teaching import archives
from pipeline.teaching.assignments import KINDS


def show() -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:  # first, so that the list has what was just loaded
        st.subheader("Load one from elsewhere", anchor=False)
        try:
            _load()
        except SegueError as error:
            st.error(escape.sentence(error))
    with left:
        st.subheader("Taught so far", anchor=False)
        taught = [checkpoint for kind in KINDS for checkpoint in checkpoints.taught(kind).values()]
        for checkpoint in taught:
            _entry(checkpoint)
        if not taught:
            st.caption("Nothing yet. What you teach stays on this computer, and can be chosen in Compare.")


def compare_button(kind: str, name: str, look: Literal["primary", "secondary"] = "secondary") -> None:
    """Compare keeps its fact and conversation."""
    key = f"teach.compare.{kind}.{name}.{look}"
    if st.button("Try it in Compare", key=key, type=look, icon=":material/view_week:"):
        try_in_compare(kind, name)


def _entry(checkpoint: Checkpoint) -> None:
    kind, name = checkpoint.kind, checkpoint.name
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"taught-{kind}-{name}"):
        st.markdown(f"**{escape.markdown(name)}** ({kind})", width="stretch")
        try:
            checkpoint.weights()
        except SegueError as error:
            st.caption(escape.sentence(error))
        else:
            compare_button(kind, name)
            st.download_button(
                "Download", partial(archives.pack, checkpoint), f"segue-{kind}-{name}.zip", "application/zip",
                key=f"teach.download.{kind}.{name}", on_click="ignore", icon=":material/download:",
            )  # fmt: skip
        if permissions.allows("train"):
            with st.popover("Remove", icon=":material/delete:"):
                if st.button(escape.markdown(f"Delete '{name}' for good"), key=f"teach.remove.{kind}.{name}"):
                    checkpoints.remove(kind, name)
                    st.rerun()


def _load() -> None:
    if not permissions.allows("train"):
        st.caption(permissions.refusal("train"))
        return
    file = st.file_uploader(
        "A zip that Segue saved", type="zip", key="teach.zip", max_upload_size=archives.LARGEST // 10**6
    )
    if not file:
        return
    archive = archives.unpack(file.getvalue())
    name = st.text_input(f"Load the {archive.kind} as", archive.name[:32], 32, key=file.file_id).strip()
    replace = name in checkpoints.taught(archive.kind) and st.checkbox(
        escape.markdown(f"Replace the {archive.kind} '{name}' that is here"), key=f"{file.file_id}.{name}"
    )
    keep = False
    if wanted := archive.foreign_classifier:
        allowed = permissions.allows("models")
        keep = allowed and st.checkbox(
            escape.markdown(f"Let it download and use the classifier {wanted[:200]}"),
            key=f"{file.file_id} keep",
        )
        st.caption("It works without its classifier too: the style's own posterior then ranks the replies.")
    if st.button("Load", icon=":material/upload:"):
        model.segue().load(file.getvalue(), name=name, replace=replace, keep_classifier=keep)
        st.success(escape.markdown(f"Loaded the {archive.kind} '{name}'."))
