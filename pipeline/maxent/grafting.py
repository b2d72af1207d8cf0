"""Feature selection by grafting: grow the model by the features that the data pulls at hardest."""

from collections.abc import Iterable

import numpy as np

from pipeline.errors import SegueError
from pipeline.maxent.data import Context, Dataset
from pipeline.maxent.ranker import Ranker
from pipeline.maxent.training import Objective, prepared


def graft(
    contexts: Iterable[Context] | Dataset,
    count: int,
    *,
    variance: float = 1.0,
    step: int = 1,
    threshold: float = 1e-3,
) -> Ranker:
    """A model of at most `count` features, whose weights are listed in the order of selection.

    Each round adds the `step` unused features with the steepest gradient and refits all the weights.
    A feature that repeats a chosen one has little gradient left, so it comes late or never.
    Selection ends early when no gradient exceeds `threshold`.
    """
    if count < 1 or step < 1:
        raise SegueError("grafting needs to select at least one feature a round")
    data = prepared(contexts, min_contexts=1)
    whole = Objective(data, variance)
    weights = np.zeros(len(data.names))
    chosen: list[int] = []
    while len(chosen) < count:
        pull = np.abs(whole(weights)[1])
        pull[chosen] = 0
        steepest = np.argsort(-pull, kind="stable")[: min(step, count - len(chosen))]
        new = [int(column) for column in steepest if pull[column] > threshold]
        if not new:
            break
        chosen += new
        weights[chosen] = Objective(data.with_features(chosen), variance).minimise(weights[chosen], 100, 1e-8)
    return Ranker({data.names[column]: float(weights[column]) for column in chosen})
