"""What surrounds every page: the style sheet, presenter mode, and a one-line reason for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from app import model
from app.views import escape
from pipeline.errors import SegueError
from pipeline.text.display import segments

ICON = str(Path(__file__).with_name("icon.svg"))
_OWN, _COMPARE, _PRESENTER = (
    (Path(__file__).parent / name).read_text(encoding="utf-8")
    for name in ("style.css", "compare/compare.css", "presenter.css")
)
STYLE_SHEET = segments.STYLE_SHEET + _OWN + _COMPARE


def presenting() -> bool:
    """Presenter mode has large type, and a page should leave out its detail."""
    return bool(st.session_state.get("presenter"))


def run(page: StreamlitPage) -> None:
    st.logo(str(Path(__file__).with_name("logo.svg")))
    st.html(f"<style>{STYLE_SHEET}</style>")
    st.html(f"<style>{_PRESENTER if presenting() else 'html { font-size: 16px !important; }'}</style>")
    st.toggle("Presenter", key="presenter", help="Large type, and no detail")
    with reasons():
        page.run()
    model.start()


@contextmanager
def reasons() -> Iterator[None]:
    """Shows a SegueError as one line. A dialog or a fragment needs its own, since it can run alone."""
    try:
        yield
    except SegueError as error:
        st.error(escape.sentence(error))
