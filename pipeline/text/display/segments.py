"""A text as its segments, each in its module's colour, with the module's name and the checker's verdict."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain, repeat
from pathlib import Path

from pipeline.text.display import palette
from pipeline.text.display.verdicts import Verdict, evidence_html, judged, lighting, verdict_html
from pipeline.turns import Segment

STYLE_SHEET = Path(__file__).with_name("segments.css").read_text(encoding="utf-8")


def segments_html(text: str, segments: Sequence[Segment], supports: Sequence[Verdict] = ()) -> str:
    """`supports` has a verdict for each segment, or is empty."""
    boxes = (
        f'<div class="segment" {coloured(s.module)} {judged(support) if support else ""}>'
        f'<span class="segment-label">{escape(s.module)}</span>'
        f'<span class="segment-text">{escape(text[s.start : s.end])}</span>'
        f"{verdict_html(support) if support else ''}</div>"
        for s, support in zip(segments, chain(supports, repeat(None)), strict=False)
    )
    return f'<div class="segments">{"".join(boxes)}</div>{lighting(supports)}'


def notebook_html(text: str, segments: Sequence[Segment], supports: Sequence[Verdict] = ()) -> str:
    """With the evidence, and the style sheet, which a page has already."""
    body = segments_html(text, segments, supports)
    return f"<style>{STYLE_SHEET}</style>{body}{evidence_html(supports)}"


def coloured(module: str) -> str:
    """The attribute that gives an element, and the style sheet, its module's colour."""
    return f'style="--module:{palette.colour(module)}"'


def marked(text: str, first: int, last: int, marks: Iterable[tuple[int, int, str, str]]) -> str:
    """Characters `first` to `last`, with each mark's tags around its span. Of overlaps, the first wins."""
    pieces, done = [], first
    for start, end, opening, closing in sorted(marks, key=lambda mark: mark[0]):
        start, end = max(start, done), min(end, last)
        if start < end:
            pieces += [escape(text[done:start]), opening, escape(text[start:end]), closing]
            done = end
    return "".join(pieces) + escape(text[done:last])
