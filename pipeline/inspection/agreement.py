"""How well each measure agrees with a column of the user's own labels."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from pipeline.errors import SegueError
from pipeline.inspection import estimates
from pipeline.inspection.comparisons import Comparison, cells
from pipeline.inspection.estimates import Estimate
from pipeline.inspection.statistics import FAITHFULNESS
from pipeline.turns import Turn

AUC, SPEARMAN, KAPPA = "AUC", "Spearman's rho", "Cohen's kappa at 0.5"
MOST_LABELS = 12
_BLOCKS = 100  # more units than this are left out a block at a time
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}  # among numbers


@dataclass(frozen=True)
class Target:
    """What a measure should follow: the labels as numbers, or 1 for one label and 0 for the rest."""

    name: str
    values: np.ndarray  # NaN where a row has no label
    binary: bool


@dataclass(frozen=True)
class Agreement:
    measure: str
    target: str
    statistic: str
    estimate: Estimate


def targets(turns: Sequence[Turn], column: str) -> list[Target]:
    texts = cells(turns, column)
    labels = [text.casefold() for text in texts]
    try:
        numbers = np.array([math.nan if label in _MISSING else _number(label) for label in labels])
    except ValueError:
        names = {
            label: texts[labels.index(label)] for label, _ in Counter(labels).most_common(MOST_LABELS + 2)
        }
        names.pop("", None)
        if len(names) > MOST_LABELS:
            raise SegueError(
                f"the column {column!r} holds no labels: they must be numbers, or up to {MOST_LABELS} names"
            ) from None
        found = [
            Target(name, np.array([label == own if label else math.nan for label in labels], float), True)
            for own, name in sorted(names.items())
        ]
        return _if_varied(found, len(names), column)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) == 2:
        higher = texts[int(np.nanargmax(numbers))]
        return [Target(higher, np.where(np.isnan(numbers), math.nan, numbers == distinct[1]), True)]
    return _if_varied([Target("(as a number)", numbers, False)], len(distinct), column)


def _number(label: str) -> float:
    return float({"true": "1", "false": "0"}.get(label, label).replace(",", "."))


def _if_varied(found: list[Target], labels: int, column: str) -> list[Target]:
    if labels < 2:
        raise SegueError(f"agreement needs two different labels, and the column {column!r} has {labels}")
    return found


def agreements(comparison: Comparison, column: str) -> Iterator[Agreement]:
    """Over all the groups together, on the rows that have both a label and a value."""
    found = targets([result.turn for result in comparison.results], column)
    for measure, values in comparison.values.items():
        for target in found:
            rows = ~np.isnan(values) & ~np.isnan(target.values)
            names = [AUC, KAPPA][: 1 + (measure == FAITHFULNESS)] if target.binary else [SPEARMAN]
            for name in names:
                statistic, least = _STATISTICS[name]
                estimate = _resampled(statistic, values[rows], target.values[rows], comparison.units[rows])
                if estimate:
                    yield Agreement(measure, target.name, name, estimate.within(least, 1))


def _auc(values: np.ndarray, labels: np.ndarray) -> float:
    positive = labels.sum()
    wins = stats.rankdata(values) @ labels - positive * (positive + 1) / 2
    return wins / (positive * (len(labels) - positive))


def _spearman(values: np.ndarray, labels: np.ndarray) -> float:
    return np.corrcoef(stats.rankdata(values), stats.rankdata(labels))[0, 1]


def _kappa(values: np.ndarray, labels: np.ndarray) -> float:
    said = values >= 0.5
    chance = said.mean() * labels.mean() + (1 - said.mean()) * (1 - labels.mean())
    return ((said == labels).mean() - chance) / (1 - chance)


Statistic = Callable[[np.ndarray, np.ndarray], float]
_STATISTICS: dict[str, tuple[Statistic, float]] = {
    AUC: (_auc, 0),
    SPEARMAN: (_spearman, -1),
    KAPPA: (_kappa, -1),
}


def _resampled(
    statistic: Statistic, values: np.ndarray, labels: np.ndarray, units: np.ndarray
) -> Estimate | None:
    def on(rows: np.ndarray) -> float:
        if len(np.unique(labels[rows])) < 2:
            return math.nan
        with np.errstate(invalid="ignore"):  # a measure that does not vary has no correlation
            return float(statistic(values[rows], labels[rows]))

    if math.isnan(value := on(np.ones(len(values), bool))):
        return None
    distinct, places = np.unique(units, return_inverse=True)
    blocks = np.random.default_rng(0).permutation(len(distinct))[places] % _BLOCKS
    replicates = np.array([on(blocks != block) for block in np.unique(blocks)])
    return estimates.with_interval(
        value, len(values), estimates.jackknife_variance(replicates), len(replicates) - 1
    )
