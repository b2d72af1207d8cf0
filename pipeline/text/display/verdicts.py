"""The checker's verdict on a segment, and the sentence that decides it.

Pointing at a segment, or focusing it, lights its evidence wherever that stands on the page. That takes
only CSS, so it works in a downloaded page and in a notebook too.
"""

import hashlib
from collections.abc import Iterable
from html import escape
from typing import Protocol

SIGNS = {"supported": "✓", "contradicted": "✗", "not in the knowledge": "?", "no claim": "–"}


class Verdict(Protocol):
    """What is drawn of a `Support`."""

    @property
    def verdict(self) -> str: ...

    @property
    def probability(self) -> float: ...

    @property
    def evidence(self) -> str | None: ...


def verdict_html(support: Verdict) -> str:
    return (
        f'<span class="verdict" data-verdict="{escape(support.verdict)}">'
        f"{SIGNS[support.verdict]} {escape(support.verdict)} {support.probability:.0%}</span>"
    )


def judged(support: Verdict) -> str:
    """The attributes of a segment that has a verdict."""
    attributes = f'data-verdict="{escape(support.verdict)}"'
    if support.evidence:
        attributes += f' data-rests-on="{_key(support.evidence)}" tabindex="0"'
        attributes += f' title="Evidence: {escape(support.evidence)}"'
    return attributes


def as_evidence(sentence: str, html: str | None = None) -> str:
    """A sentence of the knowledge, lit with the segments that rest on it. `html` is it, already marked up."""
    return f'<span class="evidence" data-evidence="{_key(sentence)}">{html or escape(sentence)}</span>'


def evidence_html(supports: Iterable[Verdict]) -> str:
    """Each deciding sentence once, for where the knowledge is not shown."""
    quotes = "".join(f"<li>{as_evidence(sentence)}</li>" for sentence in deciding(supports))
    return quotes and f'<ul class="evidence-list" aria-label="Evidence">{quotes}</ul>'


def lighting(supports: Iterable[Verdict]) -> str:
    """The rules that tie segments to their evidence, both ways. CSS cannot compare attributes."""
    pairs = [
        (f'[data-rests-on="{key}"]', f'[data-evidence="{key}"]') for key in map(_key, deciding(supports))
    ]
    rules = ",".join(
        f":root:has({one}:is(:hover,:focus-within)) {other}"
        for pair in pairs
        for one, other in (pair, pair[::-1])
    )
    return rules and f"<style>{rules}{{--lit:1}}</style>"


def deciding(supports: Iterable[Verdict]) -> list[str]:
    return list(dict.fromkeys(support.evidence for support in supports if support.evidence))


def _key(sentence: str) -> str:
    return hashlib.sha256(ascii(sentence.split()).encode()).hexdigest()[:12]
