"""Detail on demand, under the replies, and the same as a web page to download."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import streamlit as st
from plotly.graph_objects import Figure

from app import model, report
from app.compare import figures
from app.compare.cards import card_html, heading_html, shortened, side_by_side, title
from app.compare.conversation import conversation_html
from app.compare.inputs import Utterance
from app.compare.sources import links_html, selection_html
from app.compare.strips import KEY_HTML, strongest
from app.compare.verdict import verdict_html
from app.views import escape
from app.views.charts import draw
from pipeline.decoding.replies import Reply, Request
from pipeline.text.measures import Shares

EXPLANATIONS = {
    "Sources": (
        "The generator reads only the selected sentences. A context segment attends to the conversation and"
        " every other segment to the knowledge. The words that a segment shares with its source are marked."
    ),
    "Boundaries": (
        "After each token, the boundary prior says how likely it is that the segment ends there. Dotted "
        "lines are the boundaries that were drawn."
    ),
    "Modules": (
        "At each boundary, the module prior says who should write next. The module that did write is "
        "ticked: sampling, a plan or the need for a styled segment can overrule the likeliest."
    ),
    "Adapters": (
        "How much a style's adapters changed the decoder's state, relative to its size, at each token. "
        "Context and plain segments have no adapters."
    ),
    "Knowledge share": (
        "pklg is the share of a reply's segments that are knowledge, and lklg the share of its words."
    ),
}


def token_figures(view: str, replies: Sequence[Reply]) -> list[Figure]:
    named = [(reply, title(reply).capitalize()) for reply in replies]
    if view == "Adapters":
        top = max((token.adapter_effect for reply in replies for token in reply.tokens), default=0.0)
        acted = [(reply, name) for reply, name in named if any(t.adapter_effect for t in reply.tokens)]
        return [figures.adapters(reply, name, top) for reply, name in acted]
    chart = figures.boundaries if view == "Boundaries" else figures.modules
    return [chart(reply, name) for reply, name in named]


def chooser() -> str | None:
    return st.segmented_control("Look closer", list(EXPLANATIONS), key="view", persist_state="session")


def show(view: str, replies: Sequence[Reply]) -> None:
    st.caption(EXPLANATIONS[view])
    if view == "Sources":
        st.html(selection_html(replies[0].selection))
        for column, reply in zip(side_by_side(len(replies)), replies, strict=True):
            column.html(_titled_links(reply))
    elif view == "Knowledge share":
        _shares(replies)
    elif drawn := token_figures(view, replies):
        places = side_by_side(len(drawn)) if view == "Modules" else [st.container() for _ in drawn]
        for number, (place, figure) in enumerate(zip(places, drawn, strict=True)):
            with place:
                draw(figure, f"{view}-{number}")
    else:
        st.info("No adapter acted in these replies. Choose a style, with a strength above 0.")


def _titled_links(reply: Reply) -> str:
    return f"<p><b>{heading_html(reply.request, reply.style)}</b></p>{links_html(reply)}"


def _by_style(replies: Sequence[Reply], by_module: bool) -> Figure:
    measure = "by module" if by_module else "by similarity"
    return figures.knowledge_shares(
        {title(r): [r.shares] for r in replies}, f"Each style, {measure}", by_module
    )


def _shares(replies: Sequence[Reply]) -> None:
    measure = st.radio(
        "A segment counts as knowledge",
        ["by similarity", "by module"],
        horizontal=True,
        captions=["half its content words are in the knowledge", "any module but context wrote it"],
    )
    by_module = measure == "by module"
    if replies[0].shares.pklg is None and not by_module:
        st.info("By similarity, pklg and lklg need knowledge.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        draw(_by_style(replies, by_module), "shares-by-style")
    with right:
        if (segue := model.if_ready()) is None:
            st.caption("The other structures follow when the model is ready.")
            return
        request, place, status = replies[0].request, st.empty(), st.empty()
        groups: dict[str, list[Shares]] = {}
        for structure in segue.structures():
            asked = replace(request, controls=replace(request.controls, structure=structure))
            groups[structure] = [reply.shares for reply in model.answer(asked, status=status)]
            with place:
                draw(
                    figures.knowledge_shares(groups, "Each structure, over the styles", by_module),
                    f"by-{structure}",
                )


def knowledge_html(request: Request) -> str:
    typed = shortened("\n".join(request.turn.knowledge), 5000)
    listed = "\n".join(filter(None, [typed, *(document.name for document in request.documents)]))
    return f'<h2>Knowledge</h2><p class="segment-text">{escape.html(listed) or "None."}</p>'


def settings_html(request: Request) -> str:
    controls = request.controls
    return (
        f'<p class="quiet">Structure {escape.html(controls.structure)}, {controls.decoding} decoding, seed '
        f"{controls.seed}, style strength {controls.strength:g}, knowledge bias "
        f"{controls.knowledge_bias:+g}. A small model wrote these replies, and they can be false.</p>"
    )


def report_parts(replies: Sequence[Reply], said: Sequence[Utterance], mark: str) -> Iterator[report.Part]:
    request, scale = replies[0].request, strongest(replies)
    cards = "".join(card_html(heading_html(request, r.style), r, mark, scale) for r in replies)
    yield f"{knowledge_html(request)}<h2>Conversation</h2>{conversation_html(said)}"
    yield f'<h2>Replies</h2>{verdict_html(replies[0])}<div class="sheet-cells">{cards}</div>{KEY_HTML}'
    yield settings_html(request)
    for view, explanation in EXPLANATIONS.items():
        yield f"<h2>{view}</h2><p>{explanation}</p>"
        if view == "Sources":
            yield selection_html(replies[0].selection) + "".join(f"<br>{_titled_links(r)}" for r in replies)
        elif view == "Knowledge share":
            yield _by_style(replies, by_module=replies[0].shares.pklg is None)
        else:
            yield from token_figures(view, replies) or ['<p class="quiet">None acted in these replies.</p>']
