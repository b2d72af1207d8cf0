"""What is measured of each response, and how many responses are distributed."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import CONTRADICTED, NOT_IN_KNOWLEDGE
from pipeline.turns import CONTEXT, PLAIN

START, END = "(start)", "(end)"
POSITIONS = 5
FIFTHS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")
_MOST_BINS = 20
Groups = Mapping[str, Sequence[Segmented]]


@dataclass(frozen=True)
class Measure:
    """A number for each response, or None where it needs knowledge and the turn has none."""

    of: Callable[[Segmented], float | None]
    is_share: bool = True


def _with_knowledge(value: Callable[[Segmented], float]) -> Measure:
    return Measure(lambda result: None if result.shares.pklg is None else value(result))


def _with_verdict(verdict: str) -> Measure:
    return Measure(lambda r: float(any(s.verdict == verdict for s in r.supports)) if r.supports else None)


FAITHFULNESS, PKLG, LKLG = "faithfulness", "pklg (by similarity)", "lklg (by similarity)"
SEGMENTS, LENGTH = "segments a response", "words a segment"
CHARTED = (FAITHFULNESS, PKLG, LKLG, SEGMENTS, LENGTH)
_MEASURES = {
    FAITHFULNESS: Measure(lambda result: result.faithfulness),
    "has a contradicted segment": _with_verdict(CONTRADICTED),
    "has a segment not in the knowledge": _with_verdict(NOT_IN_KNOWLEDGE),
    PKLG: Measure(lambda result: result.shares.pklg),
    LKLG: Measure(lambda result: result.shares.lklg),
    "pklg (by module)": _with_knowledge(lambda result: result.shares.pklg_module),
    "lklg (by module)": _with_knowledge(lambda result: result.shares.lklg_module),
    SEGMENTS: Measure(lambda result: len(result.segments), is_share=False),
    LENGTH: Measure(lambda result: len(result.text.split()) / len(result.segments), is_share=False),
}


def modules_in(results: Sequence[Segmented]) -> list[str]:
    used = {segment.module for result in results for segment in result.segments}
    return [module for module in (CONTEXT, PLAIN) if module in used] + sorted(used - {CONTEXT, PLAIN})


def measures(results: Sequence[Segmented]) -> dict[str, Measure]:
    """The standard measures, and how often each style that occurs is used."""

    def uses(style: str) -> Measure:
        return _with_knowledge(lambda result: float(any(s.module == style for s in result.segments)))

    styles = [module for module in modules_in(results) if module not in (CONTEXT, PLAIN)]
    return _MEASURES | {f"has a {style} segment": uses(style) for style in styles}


def values(results: Sequence[Segmented], measure: Measure) -> list[float]:
    return [value for result in results if (value := measure.of(result)) is not None]


def cell_text(cell: Any) -> str:
    return "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def extra_columns(results: Sequence[Segmented]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.turn.extra))


def with_modules(results: Sequence[Segmented]) -> list[Segmented]:
    """Without knowledge every segment is context by default, which says nothing about the speaker."""
    return [result for result in results if result.shares.pklg is not None]


def segment_lengths(results: Sequence[Segmented]) -> list[int]:
    return [len(result.text[s.start : s.end].split()) for result in results for s in result.segments]


def transitions(results: Sequence[Segmented]) -> Counter[tuple[str, str]]:
    return Counter(
        pair
        for result in with_modules(results)
        for pair in pairwise([START, *(segment.module for segment in result.segments), END])
    )


def positions(results: Sequence[Segmented]) -> Mapping[str, list[float]]:
    """For each module, its mean share of the text in each fifth of a response."""
    results = with_modules(results)
    found: dict[str, list[float]] = {module: [0.0] * POSITIONS for module in modules_in(results)}
    for result in results:
        scale = POSITIONS / len(result.text)
        for segment in result.segments:
            start, end = segment.start * scale, segment.end * scale
            for part in range(int(start), min(math.ceil(end), POSITIONS)):
                found[segment.module][part] += (min(end, part + 1) - max(start, part)) / len(results)
    return found


def transition_counts(groups: Groups) -> tuple[list[str], list[str], list[np.ndarray]]:
    """The rows' names, the columns' names, and for each group how often a column follows a row."""
    modules = modules_in([result for group in groups.values() for result in group])
    before, after = [START, *modules], [*modules, END]
    found = map(transitions, groups.values())
    return before, after, [np.array([[counts[a, b] for b in after] for a in before]) for counts in found]


@dataclass(frozen=True)
class Histogram:
    title: str
    bins: tuple[str, ...]
    counts: Mapping[str, np.ndarray]  # by group

    def shares(self, group: str) -> np.ndarray:
        """Of the group's own total, so that groups of unequal size compare."""
        return self.counts[group] / max(self.counts[group].sum(), 1)


def histograms(groups: Groups) -> list[Histogram]:
    """One for each charted measure that has values. Length counts segments, and the others responses."""
    found = []
    for name in CHARTED:
        samples = {
            label: segment_lengths(group) if name == LENGTH else values(group, _MEASURES[name])
            for label, group in groups.items()
        }
        if every := [value for sample in samples.values() for value in sample]:
            starts, bins = _tenths() if _MEASURES[name].is_share else _whole_bins(every)
            places = {label: np.digitize(sample, starts[1:]) for label, sample in samples.items()}
            counts = {label: np.bincount(own, minlength=len(bins)) for label, own in places.items()}
            found.append(Histogram(name, tuple(bins), counts))
    return found


def _tenths() -> tuple[Sequence[float], list[str]]:
    return [i / 10 for i in range(10)], [f"{i / 10:g}–{(i + 1) / 10:g}" for i in range(10)]


def _whole_bins(sample: Sequence[float]) -> tuple[Sequence[float], list[str]]:
    """Equal bins up to the largest value. A last one takes outliers that would crush the rest."""
    largest, usual = int(max(sample)), int(np.quantile(sample, 0.99, method="lower"))
    reach = largest if largest <= max(2 * usual, _MOST_BINS) else max(usual, 1)
    width = math.ceil(reach / _MOST_BINS)
    starts = list(range(1, min(reach + width, largest) + 1, width))
    spans = pairwise([*starts, largest + 1])
    return starts, [f"{start:,}" if end == start + 1 else f"{start:,}–{end - 1:,}" for start, end in spans]
