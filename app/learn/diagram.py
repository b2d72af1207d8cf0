"""The model at one step of a reply, as HTML: encoder, decoder, next-word candidates and the reply so far."""

from itertools import pairwise

from app.views import escape
from app.views.segments import coloured, segments_html
from pipeline.lessons.tracing import Trace, View, token_name
from pipeline.turns import CONTEXT, PLAIN, Segment


def diagram_html(trace: Trace, index: int, module: str) -> str:
    """Token `index`, from 0, as `module` would take it."""
    view = trace.tokens[index].views[module]
    stages = {
        "1 · Encoder, and the attention mask": _source(trace, view),
        "2 · Decoder": _modules(trace, index, module),
        "3 · Next-token candidates": _candidates(view),
    }
    arrow = '<div class="arrow" aria-hidden="true">→</div>'
    boxes = arrow.join(f'<div class="stage"><h6>{name}</h6>{body}</div>' for name, body in stages.items())
    reply = f'<div class="stage written"><h6>4 · The reply so far</h6>{_reply(trace, index)}</div>'
    return f'<div class="diagram" {coloured(module)}>{boxes}{reply}</div>'


def _source(trace: Trace, view: View) -> str:
    strongest = max(view.attention[1:-1])  # the markers at either end would outshine the words
    tokens = [
        f'<span class="token" style="--share:{min(weight / strongest, 1):.0%}" '
        f'title="{weight:.1%} of the attention">{escape.html(text)}</span>'
        for text, weight in zip(trace.source, view.attention, strict=True)
    ]
    parts = {"K, knowledge": slice(trace.split), "C, conversation": slice(trace.split, None)}
    return "".join(
        f'<div class="part {state}"><small><b>{name}</b>: {state}</small>{"".join(tokens[part])}</div>'
        for name, part in parts.items()
        for state in ["visible" if any(view.visible[part]) else "masked"]
    )


def _modules(trace: Trace, index: int, active: str) -> str:
    token = trace.tokens[index]
    sees = {CONTEXT: "attends to C, and hears the style's voice", PLAIN: "attends to K"}
    boxes = "".join(
        f'<div class="part {"visible" if name == active else "idle"}" {coloured(name)}>'
        f"<b>{escape.html(name)}</b> <small>{sees.get(name, 'attends to K, with adapters')}</small></div>"
        for name in token.views
    )
    if active != token.module:
        note = f"What if? This step was really taken by {token.module}."
    elif token.module_probabilities is None:
        note = "No boundary yet, so the module carries on."
    else:
        chances = ", ".join(f"{name} {p:.0%}" for name, p in token.module_probabilities.items())
        note = f"A segment opens, and the plan picks {active}. The prior would say: {chances}."
    return f'{boxes}<div class="quiet">{escape.html(note)}</div>'


def _candidates(view: View) -> str:
    return "".join(
        f'<div class="candidate" style="--share:{p:.1%}">'
        f"<span>{escape.html(token_name(text))}</span><span>{p:.1%}</span></div>"
        for text, p in view.candidates
    )


def _reply(trace: Trace, index: int) -> str:
    tokens = trace.tokens[: index + 1]
    text, openings = "", []
    for token in tokens:
        if token.module_probabilities is not None:
            openings.append((len(text) + token.text.startswith(" "), token.module))
        text += token.text
    segments = [Segment(a, b, module) for (a, module), (b, _) in pairwise([*openings, (len(text), "")])]
    if index + 1 == len(trace.tokens):
        outcome = "The reply ends."
    else:
        outcome = "The segment ends." if trace.ends_segment(index) else "The segment goes on."
    return (
        f'{segments_html(text, segments)}<div class="quiet">'
        f"It wrote “{escape.html(token_name(tokens[-1].text))}”. "
        f"The prior's chance of a boundary here is {tokens[-1].boundary_probability:.0%}. {outcome}</div>"
    )
