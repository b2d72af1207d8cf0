"""The replies, side by side."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.compare.strips import strip_html, strongest
from app.views import escape
from app.views.segments import as_evidence, evidence_html, segments_html, swatch_html
from pipeline.decoding.replies import Reply, Request
from pipeline.knowledge.findings import CONTRADICTED
from pipeline.serving.citations import cited, is_far
from pipeline.turns import AUTO, CONTEXT


def title(reply: Reply) -> str:
    return "your plan" if reply.request.controls.plan else reply.style


def plan_html(plan: Sequence[str]) -> str:
    return " → ".join(f"<span>{swatch_html(module)}{escape.html(module)}</span>" for module in plan)


def heading_html(request: Request, style: str) -> str:
    if request.controls.plan:
        return plan_html(request.controls.plan)
    return swatch_html(CONTEXT if style == AUTO else style) + escape.html(style.capitalize())


def reply_html(reply: Reply) -> str:
    """Its segments, each with the checker's verdict, and its notes."""
    notes = "".join(f'<p class="reply-note">{escape.html(note)}</p>' for note in reply.notes)
    return segments_html(reply.text, reply.segments, supports=reply.supports) + notes


def citation_html(reply: Reply) -> str:
    """What the reply rests on, and any other sentence that contradicts it."""
    sentence = cited(reply)
    against = [s for s in reply.supports if s.verdict == CONTRADICTED]
    others = evidence_html([s for s in against if not sentence or s.evidence != sentence.text])
    if sentence is None:
        return others
    where = escape.html(sentence.source)
    lead = "Closest" if is_far(reply) else "Source"
    quoted = as_evidence(sentence.text, escape.html(shortened(sentence.text, 300)))
    return f'<div class="citation"><b>{lead}</b> <cite>{where}</cite> <q>{quoted}</q></div>{others}'


def card_html(heading: str, reply: Reply | None, mark: str = "", scale: float = 0.0) -> str:
    """`heading` is HTML. `mark` says why this is not the finished, live reply. `scale` is the strip's."""
    mark = "draft" if reply and reply.draft else mark
    tags = f'<span class="tag">{mark}</span>' if mark else ""
    body = reply_html(reply) if reply else ""
    if reply and not reply.draft:
        body += citation_html(reply) + strip_html(reply, scale)
        if reply.faithfulness is not None:
            tags += (
                '<span class="faithfulness" title="The probability that every claim is supported">'
                f"faithfulness <b>{reply.faithfulness:.2f}</b></span>"
            )
    heading = f'<div class="reply-heading"><span>{heading}</span>{tags}</div>'
    return f'<div class="reply {mark or "finished"}">{heading}{body}</div>'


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
        scale = strongest(replies)
        for i, (body, heading) in enumerate(zip(self._bodies, self._headings, strict=True)):
            body.html(card_html(heading, replies[i] if replies else None, mark, scale))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
