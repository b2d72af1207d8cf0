"""The two measures: concept accuracy for parsing, and GTM for generation."""

import math
from collections.abc import Sequence, Set

from pipeline.grammar.formalism.logical_form import Triple


def concept_overlap(found: Set[Triple], gold: Set[Triple]) -> tuple[int, int]:
    """The triples in both sets, and the size of the larger. Concept accuracy is the one over the other."""
    return len(found & gold), max(len(found), len(gold))


def gtm(found: Sequence[str], gold: Sequence[str]) -> float:
    """The F-score of √Σ(run length²) over matching runs of words, from 0 to 1. Longer runs match first."""
    places: dict[str, list[int]] = {}
    for j, word in enumerate(gold):
        places.setdefault(word, []).append(j)
    hits = {(i, j) for i, word in enumerate(found) for j in places.get(word, ())}
    squares = 0
    while hits:
        runs: dict[tuple[int, int], int] = {}
        for i, j in sorted(hits, reverse=True):
            runs[i, j] = 1 + runs.get((i + 1, j + 1), 0)
        (first, other), length = max(runs.items(), key=lambda run: run[1])
        squares += length * length
        hits = {(i, j) for i, j in hits if not (first <= i < first + length or other <= j < other + length)}
    return 2 * math.sqrt(squares) / (len(found) + len(gold)) if squares else 0.0
