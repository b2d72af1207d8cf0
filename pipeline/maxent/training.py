"""Estimating the weights: L-BFGS on the conditional likelihood, under a Gaussian prior."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize

from pipeline.errors import SegueError
from pipeline.maxent.data import Context, Dataset, Floats
from pipeline.maxent.ranker import Ranker


class Objective:
    """The negative log posterior of the weights.

    A context's best derivations share the observed probability 1. The gradient is the left side of
    equation 5 of the slides, summed over the two directions, plus the prior's term λᵢ / σ².
    """

    def __init__(self, data: Dataset, variance: float) -> None:
        if not variance > 0:
            raise SegueError(f"the prior's variance must be above 0, not {variance}")
        self.data, self.variance = data, variance
        self.observed = data.best(data.quality)

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        data = self.data
        scores = data.matrix @ weights
        scores -= data.spread(np.maximum.reduceat(scores, data.starts))
        log_p = scores - data.spread(np.log(np.add.reduceat(np.exp(scores), data.starts)))
        loss = -self.observed @ log_p + weights @ weights / (2 * self.variance)
        return float(loss), data.matrix.T @ (np.exp(log_p) - self.observed) + weights / self.variance

    def minimise(self, start: Floats, iterations: int, tolerance: float, scaled: bool = False) -> Floats:
        """`scaled` measures each weight by the loss's rough curvature there. The optimum is the same."""
        unit = np.ones(len(start))
        if scaled:
            squares = self.data.matrix.power(2).sum(axis=0) / self.data.sizes.mean()
            unit = 1 / np.sqrt(squares / 4 + 1 / self.variance)

        def objective(steps: Floats) -> tuple[float, Floats]:
            loss, gradient = self(steps * unit)
            return loss, gradient * unit

        options = {"maxiter": iterations, "ftol": tolerance, "gtol": 1e-8}
        return minimize(objective, start / unit, jac=True, method="L-BFGS-B", options=options).x * unit


def prepared(contexts: Iterable[Context] | Dataset, min_contexts: int) -> Dataset:
    """Only the contexts and features that can tell derivations apart."""
    data = Dataset.of(contexts).informative()
    if not len(data):
        raise SegueError("nothing to learn from: no context has one derivation better than another")
    data = data.centred()
    return data.with_features(np.flatnonzero(data.relevance() >= max(min_contexts, 1)))


def train(
    contexts: Iterable[Context] | Dataset,
    *,
    variance: float = 1.0,
    min_contexts: int = 1,
    iterations: int = 500,
    tolerance: float = 1e-10,
    start: Ranker | None = None,
    scaled: bool = False,
) -> Ranker:
    """Fits one weight per feature. Pass the contexts of both directions together for a reversible model.

    `variance` is the prior's σ² (`math.inf` for no prior). A feature is kept if it tells derivations
    apart in `min_contexts` contexts. Training stops once the loss falls by less than the share `tolerance`.
    The optimum is unique, so a `start` near it only saves time. So does `scaled`, where some features
    are far larger or commoner than others.
    """
    data = prepared(contexts, min_contexts)
    objective = Objective(data, variance)
    if not data.names:
        return Ranker({})
    weights = objective.minimise((start or Ranker({})).vector(data), iterations, tolerance, scaled)
    return Ranker(dict(zip(data.names, weights.tolist(), strict=True)))
