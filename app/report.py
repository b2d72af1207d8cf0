"""A comparison or an inspection as one HTML file that opens without a network."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import streamlit as st
from plotly.graph_objects import Figure

from app.frame import STYLE_SHEET
from app.views import escape

Part: TypeAlias = str | Figure  # HTML in which users' text is already escaped, or a figure
_PAGE = """
body { font: 17px/1.5 system-ui, sans-serif; color: #1B2030; background: white; max-width: 75rem;
       margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; } table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: 0.4em 0.8em; border-bottom: 1px solid #DDD; }
article { border-top: 1px solid #DDD; padding: 0.5rem 0 1rem; overflow-wrap: anywhere; }
article p, article details { margin: 0.4em 0; }
"""


def document(title: str, parts: Iterable[Part]) -> str:
    """The style sheet is inlined, and so is Plotly's script if there is a figure."""
    body, has_script = [], False
    for part in parts:
        if isinstance(part, Figure):
            figure = Figure(part).update_layout(template="plotly_white")
            body.append(
                figure.to_html(
                    full_html=False, include_plotlyjs=not has_script, config={"displayModeBar": False}
                )
            )
            has_script = True
        else:
            body.append(part)
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><link rel="icon" href="data:,">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape.html(title)}</title><style>{_PAGE}{STYLE_SHEET}</style></head>"
        f"<body><h1>{escape.html(title)}</h1>{''.join(body)}</body></html>"
    )


def download_button(title: str, parts: Callable[[], Iterable[Part]], file_name: str) -> None:
    """`parts` is called only on a click, in another thread: it cannot use Streamlit."""
    st.download_button(
        "Download as a web page",
        lambda: document(title, parts()),
        file_name,
        "text/html",
        on_click="ignore",
        icon=":material/download:",
        width="stretch",
    )
