"""How well the checker agrees with the labels of the test files. Figures are percentages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from pipeline.generator.models import Models
from pipeline.knowledge.support import check
from pipeline.maxent import Interval, bootstrap
from pipeline.text.words import similarity, vocabulary
from pipeline.training.checker import is_faithful
from pipeline.training.support.written import written
from pipeline.turns import Turn

SAMPLES = 2000


@dataclass(frozen=True)
class Agreement:
    """One measure of the checker's `faithfulness`, and the same of content-word overlap alone."""

    responses: int
    checker: Interval
    overlap: Interval


def auc(scores: ArrayLike, labels: ArrayLike) -> Interval:
    """How often a true row scores above a false one. A tie counts half."""
    values, true = np.asarray(scores), np.asarray(labels, bool)
    groups, rng = (values[true], values[~true]), np.random.default_rng(0)

    def area(above: np.ndarray, below: np.ndarray) -> float:
        ranks = rankdata(np.concatenate([above, below]))[: len(above)]
        return float(100 * (ranks.mean() - (len(above) + 1) / 2) / len(below))

    drawn = [area(*(rng.choice(group, len(group)) for group in groups)) for _ in range(SAMPLES)]
    return Interval(area(*groups), *np.percentile(drawn, [2.5, 97.5]).tolist())


def _scores(models: Models, turns: Sequence[Turn]) -> tuple[list[float], list[float]]:
    checked = check(models, [(turn, ()) for turn in turns])
    overlap = [similarity(turn.response, vocabulary(turn.knowledge)) for turn in turns]
    return [one.faithfulness or 0.0 for one in checked], overlap


def auc_with_people(models: Models, turns: Sequence[Turn]) -> Agreement:
    """For the turns of `begin` (Fully attributable against the rest) or of `mtrag` (4 against less)."""
    labels = list(map(is_faithful, turns))
    return Agreement(len(turns), *(auc(scores, labels) for scores in _scores(models, turns)))


def written_pairs(models: Models) -> Agreement:
    """The share on the right side of 0.5, of model-written true paraphrases and false near-copies."""
    marked = written("test")

    def right(scores: Sequence[float]) -> Interval:
        return bootstrap(
            [100 * ((score >= 0.5) == one.faithful) for score, one in zip(scores, marked, strict=True)]
        )

    return Agreement(len(marked), *map(right, _scores(models, [one.turn for one in marked])))
