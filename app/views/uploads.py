"""A drop zone whose files go into a page's inputs, and which is then empty again."""

from collections.abc import Callable

import streamlit as st

from app.views import escape
from pipeline.errors import SegueError

LARGEST = 50  # megabytes
_REFUSED = "uploads.refused"


def zone(label: str, key: str, use: Callable[[bytes, str], object], several: bool = False) -> None:
    """Calls `use` with each file's bytes and name."""
    count = st.session_state.get(f"{key}.uploads", 0)
    widget = f"{key}.upload-{count}"

    def read() -> None:
        files, refused = st.session_state[widget], []
        for file in filter(None, files if several else [files]):
            try:
                use(file.getvalue(), file.name)
            except SegueError as error:
                refused.append(str(error))
        st.session_state.update({f"{key}.uploads": count + 1, _REFUSED: {key: refused}})

    st.container(key=f"drop-{key}", width="content").file_uploader(
        label, accept_multiple_files=several, key=widget, on_change=read, max_upload_size=LARGEST
    )


def refusals(key: str) -> None:
    """Says why any of the latest files was refused."""
    for reason in st.session_state.get(_REFUSED, {}).get(key, ()):
        st.error(escape.markdown(reason))


def forget_refusals() -> None:
    st.session_state.pop(_REFUSED, None)
