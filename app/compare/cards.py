"""The replies, side by side."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.compare.inputs import plan_html
from app.views import escape
from app.views.segments import segments_html, swatch_html
from pipeline.decoding.replies import Reply, Request
from pipeline.turns import AUTO, CONTEXT

SHOWN_UTTERANCES = 6


def title(reply: Reply) -> str:
    return "your plan" if reply.request.controls.plan else reply.style


def heading_html(request: Request, style: str) -> str:
    if request.controls.plan:
        return plan_html(request.controls.plan)
    return swatch_html(CONTEXT if style == AUTO else style) + escape.html(style.capitalize())


def card_html(heading: str, reply: Reply | None, mark: str = "") -> str:
    """`heading` is HTML. `mark` says why this is not the finished, live reply."""
    mark = "draft" if reply and reply.draft else mark
    tag = f'<span class="tag">{mark}</span>' if mark else ""
    body = segments_html(reply.text, reply.segments, reply.unsupported) if reply else ""
    if reply and reply.unsupported:
        found = ", ".join(dict.fromkeys(reply.text[start:end] for start, end in reply.unsupported))
        body += f'<p class="quiet">⚠ Not in the knowledge or the conversation: {escape.html(found)}</p>'
    return (
        f'<div class="reply {mark or "finished"}"><div class="reply-heading">{heading}{tag}</div>{body}</div>'
    )


def side_by_side(count: int, border: bool = False) -> list[DeltaGenerator]:
    """Up to three in a row, and four as two and two."""
    across = 2 if count == 4 else min(count, 3)
    return [column for _ in range(0, count, across) for column in st.columns(across, border=border)][:count]


class Cards:
    """A card for each style of a request, drawn again whenever the drafts have grown."""

    def __init__(self, request: Request) -> None:
        columns = side_by_side(len(request.styles), border=True)
        self._headings = [heading_html(request, style) for style in request.styles]
        self._bodies = [column.container(height="stretch").empty() for column in columns]
        self.footers = [
            column.container(horizontal=True, key=f"actions-{i}") for i, column in enumerate(columns)
        ]

    def show(self, replies: Sequence[Reply], mark: str = "") -> None:
        """Without replies, the cards stand empty."""
        for i, (body, heading) in enumerate(zip(self._bodies, self._headings, strict=True)):
            body.html(card_html(heading, replies[i] if replies else None, mark))


def conversation_html(utterances: Sequence[str], ours_last: bool = False) -> str:
    """The end of a conversation as speech bubbles, with the user's on the right."""
    latest = list(enumerate(reversed(utterances[-SHOWN_UTTERANCES:]), int(ours_last)))
    bubbles = (
        f'<div class="bubble {"ours" if back % 2 else "theirs"}">{escape.html(shortened(text, 400))}</div>'
        for back, text in reversed(latest)
    )
    return f'<div class="conversation">{"".join(bubbles)}</div>'


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
