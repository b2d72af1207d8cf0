"""What many segmented responses have in common, and how groups of them differ."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import stats

from pipeline.inspection.results import Segmented
from pipeline.turns import CONTEXT, PLAIN

ALL, BLANK, OTHERS = "all", "(blank)", "(the others)"
START, END = "(start)", "(end)"
POSITIONS = 5


@dataclass(frozen=True)
class Measure:
    """A number for each response, or None where it needs knowledge and the turn has none."""

    of: Callable[[Segmented], float | None]
    is_share: bool = True


def _with_knowledge(value: Callable[[Segmented], float]) -> Measure:
    return Measure(lambda result: None if result.shares.pklg is None else value(result))


PKLG, LKLG = "pklg (by similarity)", "lklg (by similarity)"
SEGMENTS, LENGTH = "segments a response", "words a segment"
_MEASURES = {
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


def grouped(results: Sequence[Segmented], column: str | None, most: int = 12) -> dict[str, list[Segmented]]:
    """By a column's value, in order of appearance. Beyond the `most` largest, groups are pooled."""
    if column is None:
        return {ALL: list(results)}
    keys = [cell_text(result.turn.extra.get(column)).strip() or BLANK for result in results]
    counts = Counter(keys)
    kept = {key for key, _ in counts.most_common(most if len(counts) <= most else most - 1)}
    groups = defaultdict(list)
    for key, result in zip(keys, results, strict=True):
        groups[key if key in kept else OTHERS].append(result)
    return dict(sorted(groups.items(), key=lambda group: group[0] == OTHERS))


@dataclass(frozen=True)
class Estimate:
    """A mean or a difference of means, from `count` responses, with its 95% interval where it has one."""

    value: float
    count: int
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        return f"{self.value:.2f}" + (" [{:.2f}, {:.2f}]".format(*self.interval) if self.interval else "")

    @property
    def excludes_zero(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)


def mean(results: Sequence[Segmented], measure: Measure) -> Estimate | None:
    """With Student's t interval, kept within what the measure can be. Equal values give no interval."""
    sample = np.array(values(results, measure))
    if not len(sample):
        return None
    centre = float(sample.mean())
    if not np.ptp(sample):
        return Estimate(centre, len(sample))
    half = float(stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample))
    ceiling = 1 if measure.is_share else math.inf
    return Estimate(centre, len(sample), (max(centre - half, 0), min(centre + half, ceiling)))


def difference(ours: Sequence[Segmented], theirs: Sequence[Segmented], measure: Measure) -> Estimate | None:
    """Our mean less theirs, with Welch's interval: the groups are taken as independent."""
    a, b = np.array(values(ours, measure)), np.array(values(theirs, measure))
    if not len(a) or not len(b):
        return None
    centre, count = float(a.mean() - b.mean()), len(a) + len(b)
    if min(len(a), len(b)) < 2 or not (np.ptp(a) or np.ptp(b)):
        return Estimate(centre, count)
    spread_a, spread_b = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    freedom = (spread_a + spread_b) ** 2 / (spread_a**2 / (len(a) - 1) + spread_b**2 / (len(b) - 1))
    half = float(stats.t.ppf(0.975, freedom) * math.sqrt(spread_a + spread_b))
    return Estimate(centre, count, (centre - half, centre + half))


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
