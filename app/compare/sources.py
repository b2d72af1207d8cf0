"""Where the replies came from: the sentences selected, and the words that each segment drew on."""

from app.compare.cards import shortened
from app.views import escape
from app.views.segments import highlighted_html, swatch_html
from pipeline.decoding.replies import Reply
from pipeline.knowledge.findings import Selection
from pipeline.text.word_links import linked_words
from pipeline.turns import CONTEXT

SHOWN_SENTENCES = 8
READ_UTTERANCES = 3


def selection_html(selection: Selection) -> str:
    if not selection.total:
        return '<p class="quiet">There is no knowledge to select from.</p>'
    rows = "".join(
        f"<tr><td>{'✓' * s.selected}</td><td>{s.probability:.0%}</td>"
        f'<td style="width:80%;opacity:{1 if s.selected else 0.65}">{escape.html(s.text)} '
        f'<span class="quiet">{escape.html(s.source)}</span></td></tr>'
        for s in selection.sentences[:SHOWN_SENTENCES]
    )
    rest = selection.total - len(selection.sentences[:SHOWN_SENTENCES])
    return (
        f'<table class="rows"><tr><th>Selected</th><th>Probability</th><th>Sentence</th></tr>{rows}</table>'
        + (f'<p class="quiet">And {rest:,} less likely.</p>' if rest else "")
    )


def links_html(reply: Reply) -> str:
    """Each segment beside what its module can attend to, with the words that they share marked in both."""
    rows = []
    for segment in reply.segments:
        piece, module = reply.text[segment.start : segment.end].strip(), segment.module
        heard = [shortened(text, 600) for text in reply.request.turn.context[-READ_UTTERANCES:]]
        name, sources = (
            ("conversation", heard) if module == CONTEXT else ("knowledge", reply.selection.selected)
        )
        used = [(text, spans) for text in sources if (spans := linked_words(text, [piece], module))]
        source = "<br>".join(highlighted_html(text, spans) for text, spans in used)
        rows.append(
            '<tr><td style="width:45%">'
            f'<span class="quiet">{swatch_html(module)}{escape.html(module)}</span><br>'
            f"{highlighted_html(piece, linked_words(piece, sources, module))}</td>"
            f'<td><span class="quiet">{"From" if used else "No word from"} the {name}</span><br>'
            f"{source}</td></tr>"
        )
    return f'<table class="rows">{"".join(rows)}</table>'
