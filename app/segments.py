"""A text as its segments, each in its module's colour and under its name. Draw the HTML with st.html."""

from collections.abc import Iterable, Sequence

from app import escape, palette
from pipeline.turns import Segment

Span = tuple[int, int]
_UNSUPPORTED = '<mark title="In neither the knowledge nor the conversation">'


def segments_html(text: str, segments: Sequence[Segment], unsupported: Sequence[Span] = ()) -> str:
    """The `unsupported` spans get a wavy underline."""
    marks = [(start, end, _UNSUPPORTED, "</mark>") for start, end in unsupported]
    boxes = (
        f'<div class="segment" {coloured(s.module)}>'
        f'<span class="segment-label">{escape.html(s.module)}</span>'
        f'<span class="segment-text">{_marked(text, s.start, s.end, marks)}</span></div>'
        for s in segments
    )
    return f'<div class="segments">{"".join(boxes)}</div>'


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
    return f'<span class="segment-text">{_marked(text, 0, len(text), marks)}</span>'


def swatch_html(module: str) -> str:
    return f'<span class="swatch" {coloured(module)}></span>'


def legend_html(modules: Iterable[str]) -> str:
    entries = (f"<span>{swatch_html(m)}{escape.html(m)}</span>" for m in dict.fromkeys(modules))
    return f'<div class="legend">{"".join(entries)}</div>'


def coloured(module: str) -> str:
    """The attribute that gives an element, and the style sheet, its module's colour."""
    return f'style="--module:{palette.colour(module)}"'


def _marked(text: str, first: int, last: int, marks: Iterable[tuple[int, int, str, str]]) -> str:
    """Characters `first` to `last`, with each mark's tags around its span. Of overlaps, the first wins."""
    pieces, done = [], first
    for start, end, opening, closing in sorted(marks, key=lambda mark: mark[0]):
        start, end = max(start, done), min(end, last)
        if start < end:
            pieces += [escape.html(text[done:start]), opening, escape.html(text[start:end]), closing]
            done = end
    return "".join(pieces) + escape.html(text[done:last])
