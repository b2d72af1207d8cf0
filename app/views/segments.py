"""Modules' colours in a page: segments, highlights and legends. Draw the HTML with st.html."""

from collections.abc import Iterable

from app.views import escape
from pipeline.text.display.segments import coloured, marked, segments_html
from pipeline.text.display.verdicts import as_evidence, evidence_html
from pipeline.turns import Segment

__all__ = [
    "as_evidence",
    "coloured",
    "evidence_html",
    "highlighted_html",
    "legend_html",
    "segments_html",
    "swatch_html",
]


def highlighted_html(text: str, spans: Iterable[Segment]) -> str:
    """A running text, such as knowledge, with some spans in a module's colour. They need not tile it."""
    marks = [
        (
            s.start,
            s.end,
            f'<span class="linked" title="{escape.html(s.module)}" {coloured(s.module)}>',
            "</span>",
        )
        for s in spans
    ]
    return f'<span class="segment-text">{marked(text, 0, len(text), marks)}</span>'


def swatch_html(module: str) -> str:
    return f'<span class="swatch" {coloured(module)}></span>'


def legend_html(modules: Iterable[str]) -> str:
    entries = (f"<span>{swatch_html(m)}{escape.html(m)}</span>" for m in dict.fromkeys(modules))
    return f'<div class="legend">{"".join(entries)}</div>'
