"""A response that can be corrected by clicking, beside its evidence and the knowledge words that it uses."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from app.views import escape
from app.views.segments import coloured
from pipeline.inspection.results import Explanation, Segmented
from pipeline.knowledge.findings import VERDICTS
from pipeline.text.display.verdicts import SIGNS, as_evidence, deciding, judged, lighting
from pipeline.text.words import WORD, vocabulary
from pipeline.turns import CONTEXT, Segment

_HERE = Path(__file__).parent
_SCRIPT, _SHEET = ((_HERE / name).read_text(encoding="utf-8") for name in ("editor.js", "editor.css"))
_UTTERANCE_SHOWN = 400  # characters


def editor(
    result: Segmented,
    explanation: Explanation,
    modules: Sequence[str],
    save: Callable[[Segmented], None],
    key: str,
) -> None:
    def apply() -> None:
        nonlocal result  # a second click may come before the page has been drawn again
        edit: Mapping[str, Any] = st.session_state[key].edit or {}
        starts = [segment.start for segment in result.segments]
        if edit.get("module") in modules and edit["offset"] in starts:
            result = result.with_module(starts.index(edit["offset"]), edit["module"])
        elif edit.get("verdict") in VERDICTS and edit["offset"] in starts and result.supports:
            result = result.with_verdict(starts.index(edit["offset"]), edit["verdict"])
        elif set(edit) == {"offset"}:
            result = result.with_boundary_toggled(edit["offset"])
        save(result)

    known = vocabulary(result.turn.knowledge)
    pieces = "".join(_piece(result, i, known, modules) for i in range(len(result.segments)))
    html = f'<div class="segments">{pieces}</div><div class="turn">{turn_html(result, explanation)}</div>'
    component = st.components.v2.component(
        "segment_editor", html='<div class="editor"></div>', css=_SHEET, js=_SCRIPT, isolate_styles=False
    )
    component(data={"html": html + lighting(result.supports)}, key=key, on_edit_change=apply)


def _piece(result: Segmented, index: int, known: frozenset[str], modules: Sequence[str]) -> str:
    segment = result.segments[index]
    names = {module: module for module in [*modules, segment.module]}
    menu = _menu("module", "segment-label", names, segment.module, segment.start, index)
    attributes = verdict = join = ""
    if result.supports:
        support, names = result.supports[index], {name: f"{SIGNS[name]} {name}" for name in VERDICTS}
        corrected = support.probability == 1 and result.verdicts.is_corrected(segment)
        names[support.verdict] += ", corrected" if corrected else f" {support.probability:.0%}"
        verdict = _menu("verdict", "verdict", names, support.verdict, segment.start, index)
        attributes = judged(support)
    if segment.end < len(result.text):
        join = f'<button class="join" {_gap(segment.end, "Join these two segments")}>×</button>'
    return (
        f'<div class="piece"><div class="segment" data-segments="{index}" {coloured(segment.module)} '
        f'{attributes}>{menu}<span class="segment-text">{_words(result.text, segment, known)}</span>'
        f"{verdict}</div>{join}</div>"
    )


def _menu(field: str, look: str, names: Mapping[str, str], chosen: str, start: int, index: int) -> str:
    options = "".join(
        f'<option value="{escape.html(value)}"{" selected" * (value == chosen)}>{escape.html(name)}</option>'
        for value, name in names.items()
    )
    return (
        f'<select class="{look}" data-field="{field}" data-start="{start}" data-name="{field}-{start}" '
        f'aria-label="{field.title()} of segment {index + 1}">{options}</select>'
    )


def _gap(offset: int, action: str) -> str:
    return f'data-offset="{offset}" data-name="gap-{offset}" title="{action}" aria-label="{action}"'


def _words(text: str, segment: Segment, known: frozenset[str]) -> str:
    parts: list[str] = []
    for word in re.finditer(r"\S+", text[segment.start : segment.end]):
        if parts:
            gap = _gap(segment.start + word.start(), f"Split before {escape.html(word[0][:30])}")
            parts.append(f'<span class="gap" role="button" tabindex="0" {gap}> </span>')
        parts.append(_marked(word[0], lambda found: 'class="known"' if found in known else None))
    return "".join(parts)


def turn_html(result: Segmented, explanation: Explanation) -> str:
    """The last utterance, and the knowledge with each word in the colour of a segment that uses it."""
    users = defaultdict(list)
    for index, segment in enumerate(result.segments):
        for word in vocabulary([result.text[segment.start : segment.end]]):
            users[word].append(index)

    def link(word: str) -> str | None:
        if word not in users:
            return None
        module = max((result.segments[i].module for i in users[word]), key=lambda name: name != CONTEXT)
        return f'class="linked" data-segments="{" ".join(map(str, users[word]))}" {coloured(module)}'

    parts = []
    for said in result.turn.context[-1:]:
        said = said if len(said) <= _UTTERANCE_SHOWN else f"… {said[-_UTTERANCE_SHOWN:]}"
        parts.append(f'<div class="quiet">In reply to</div><p>{escape.html(said)}</p>')
    evidence = deciding(result.supports)
    others = [
        line for line in explanation.knowledge if line in evidence or not any(line in e for e in evidence)
    ]
    if shown := [line for line in evidence if line not in others] + others:
        parts.append('<div class="quiet">Knowledge</div>')
        parts += [f"<p>{as_evidence(sentence, _marked(sentence, link))}</p>" for sentence in shown]
    if explanation.knowledge_left_out:
        total = len(explanation.knowledge) + explanation.knowledge_left_out
        parts.append(
            f'<p class="quiet">These are the nearest of its {total:,} sentences. All were compared.</p>'
        )
    return "".join(parts)


def _marked(text: str, attributes: Callable[[str], str | None]) -> str:
    """The text as HTML, with a span around each word for which there are attributes."""
    parts, done = [], 0
    for word in WORD.finditer(text):
        if found := attributes(word[0].lower()):
            parts += [escape.html(text[done : word.start()]), f"<span {found}>{escape.html(word[0])}</span>"]
            done = word.end()
    return "".join(parts) + escape.html(text[done:])
