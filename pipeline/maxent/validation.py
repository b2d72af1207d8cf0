"""How good a ranker is, and how sure we can be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.errors import SegueError
from pipeline.maxent.data import Context, Dataset, Floats
from pipeline.maxent.ranker import Ranker
from pipeline.maxent.training import train


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Validation:
    """Held-out results, beside those of choosing at random and of always choosing the best."""

    contexts: int
    folds: int
    accuracy: Interval  # the share of contexts in which a best derivation comes first
    random_accuracy: float
    quality: Interval  # the mean quality of the derivation that comes first
    random_quality: float
    oracle_quality: float


def bootstrap(
    values: Sequence[float] | Floats,
    sizes: Sequence[float] | Floats | None = None,
    *,
    samples: int = 2000,
    seed: int = 0,
) -> Interval:
    """The mean of `values`, or Σ values / Σ sizes. For a paired test, pass two systems' differences."""
    ratios = resampled(values, np.ones(len(values)) if sizes is None else sizes, samples, seed)
    return Interval(float(ratios[0]), *np.percentile(ratios[1:], [2.5, 97.5]).tolist())


def resampled(
    values: Sequence[float] | Floats, sizes: Sequence[float] | Floats, samples: int = 2000, seed: int = 0
) -> Floats:
    """Σ values / Σ sizes, and then the same of each resample. Calls with one seed and length pair up."""
    from scipy import stats  # slow to import, and ranking does not need it

    def ratio(above: Floats, below: Floats, axis: int = -1) -> Floats:
        return above.sum(axis) / np.where(below.any(axis), below.sum(axis), 1)

    data = np.asarray(values, dtype=float), np.asarray(sizes, dtype=float)
    if len(values) < 2:  # SciPy refuses to resample one item
        return np.full(samples + 1, ratio(*data))
    found = stats.bootstrap(data, ratio, n_resamples=samples, paired=True, method="percentile", rng=seed)
    return np.append(ratio(*data), found.bootstrap_distribution)


def cross_validate(
    contexts: Iterable[Context] | Dataset,
    fit: Callable[[Dataset], Ranker] = train,
    *,
    folds: int = 10,
    seed: int = 0,
) -> Validation:
    """Scores each context with a model that `fit` trained without it. Tied scores are drawn by lot."""
    data = Dataset.of(contexts).informative()
    if not 2 <= folds <= len(data):
        raise SegueError(
            f"cannot make {folds} folds of {len(data)} contexts with derivations of differing quality"
        )
    fold_of = np.random.default_rng(seed).permutation(len(data)) % folds
    picked = np.zeros(len(data.quality))
    for fold in range(folds):
        ranker = fit(data.subset(np.flatnonzero(fold_of != fold)))
        held_out = data.subset(np.flatnonzero(fold_of == fold))
        picked[np.repeat(fold_of == fold, data.sizes)] = ranker.choices(held_out)
    by_lot = 1 / data.spread(data.sizes.astype(float))
    is_best = data.best(data.quality) > 0

    def per_context(values: Floats) -> Floats:
        return np.add.reduceat(values, data.starts)

    return Validation(
        contexts=len(data),
        folds=folds,
        accuracy=bootstrap(per_context(picked * is_best), seed=seed),
        random_accuracy=float(per_context(by_lot * is_best).mean()),
        quality=bootstrap(per_context(picked * data.quality), seed=seed),
        random_quality=float(per_context(by_lot * data.quality).mean()),
        oracle_quality=float(np.maximum.reduceat(data.quality, data.starts).mean()),
    )
