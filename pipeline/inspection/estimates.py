"""Means and differences with 95% intervals, where values come in units that are resampled whole.

Variances are the jackknife's, which leaves out one unit at a time. Where every value is its own unit, it
gives exactly Student's interval, the paired t-test and Welch's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

_NO_SPREAD = 1e-10  # a standard error below this is rounding


@dataclass(frozen=True)
class Estimate:
    """A figure from `count` responses or pairs. Values that do not vary give it no interval and no test."""

    value: float
    count: int
    interval: tuple[float, float] | None = None
    p: float | None = None  # two-sided, of a difference

    def __str__(self) -> str:
        """Two decimals, or up to four where an end of a difference's interval would read as zero."""
        ends = self.interval or ()
        digits = next((n for n in (2, 3) if self.p is None or all(round(end, n) for end in ends)), 4)
        value, *shown = (f"{number:z.{digits}f}" for number in (self.value, *ends))
        return f"{value} [{', '.join(shown)}]" if shown else value

    def within(self, low: float, high: float) -> "Estimate":
        if self.interval is None:
            return self
        return replace(self, interval=(max(self.interval[0], low), min(self.interval[1], high)))


@dataclass(frozen=True)
class Sample:
    values: np.ndarray
    units: np.ndarray  # for each value, the number of its conversation or turn

    def means_without(self, units: np.ndarray) -> np.ndarray:
        """The mean without each of `units` in turn. They are sorted, and include the sample's own."""
        places = np.searchsorted(units, self.units)
        sums, counts = (np.bincount(places, weights, len(units)) for weights in (self.values, None))
        return (sums.sum() - sums) / (counts.sum() - counts)


def jackknife_variance(replicates: np.ndarray) -> float:
    return float((len(replicates) - 1) * replicates.var())


def with_interval(value: float, count: int, variance: float, freedom: float, test: bool = False) -> Estimate:
    error = math.sqrt(variance)
    if not error > _NO_SPREAD:
        return Estimate(value, count)
    half = float(stats.t.ppf(0.975, freedom)) * error
    p = float(2 * stats.t.sf(abs(value) / error, freedom)) if test else None
    return Estimate(value, count, (value - half, value + half), p)


def mean(sample: Sample, test: bool = False) -> Estimate:
    value, count, units = float(sample.values.mean()), len(sample.values), np.unique(sample.units)
    if len(units) < 2:
        return Estimate(value, count)
    return with_interval(value, count, jackknife_variance(sample.means_without(units)), len(units) - 1, test)


def difference(ours: Sample, theirs: Sample) -> Estimate:
    """Our mean less theirs. A unit that has values on both sides is left out of both at once."""
    value, count = float(ours.values.mean() - theirs.values.mean()), len(ours.values) + len(theirs.values)
    sides = [(sample, np.unique(sample.units)) for sample in (ours, theirs)]
    freedoms = [len(units) - 1 for _, units in sides]
    if not min(freedoms):
        return Estimate(value, count)
    variances = [jackknife_variance(sample.means_without(units)) for sample, units in sides]
    variance = sum(variances)
    if not math.sqrt(variance) > _NO_SPREAD:
        return Estimate(value, count)
    freedom = variance**2 / sum(v**2 / f for v, f in zip(variances, freedoms, strict=True))  # Satterthwaite
    every = np.union1d(ours.units, theirs.units)
    if len(every) < sum(freedoms) + 2:
        variance = jackknife_variance(ours.means_without(every) - theirs.means_without(every))
        freedom = min(freedom, len(every) - 1)
    return with_interval(value, count, variance, freedom, test=True)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's correction. A pair that could not be tested still counts as a pair."""
    raw = np.array([1.0 if p is None else p for p in ps])
    order = np.argsort(raw)
    raw[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)), 1)
    return [None if p is None else float(corrected) for p, corrected in zip(ps, raw, strict=True)]
