"""Refitting the ranker to a user's corrections. docs/reading.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.inspection.results import Segmented
from pipeline.maxent import Dataset, Ranker
from pipeline.maxent.data import Floats
from pipeline.maxent.training import Objective
from pipeline.ranking.reading.agreement import agreement, contexts
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.evidence import Witnesses
from pipeline.ranking.reading.readings import best_readings, rank
from pipeline.turns import Segment

FEWEST = 30  # corrected responses
FOLDS = 5
VARIANCE = 0.5  # of each weight, around the one that it had
AGREEMENT = "Agreement is the mean of the F1 of segments' starts and the share of words with your module."

Lesson = tuple[Evidence, Sequence[Segment]]  # what the models make of a response, and the user's reading


@dataclass(frozen=True)
class Learned:
    """The agreements run from 0 to 1. For the second, each response is read by weights that never saw it."""

    ranker: Ranker
    agreement_before: float
    agreement_after: float
    held_out: int


def learn(models: Models, ranker: Ranker, corrected: Sequence[Segmented]) -> Learned:
    if len(corrected) < FEWEST:
        raise SegueError(f"learning takes {FEWEST} corrected responses, and there are {len(corrected)}")
    witnesses = Witnesses(models)
    return refitted(ranker, [(witnesses.evidence(result.turn), result.segments) for result in corrected])


def refitted(ranker: Ranker, lessons: Sequence[Lesson]) -> Learned:
    """Cross-validated, with the copies of one response in one fold. The ranker then learns from them all."""
    texts = {text: i for i, text in enumerate(sorted({evidence.turn.response for evidence, _ in lessons}))}
    folds = [texts[evidence.turn.response] % FOLDS for evidence, _ in lessons]
    taught = [(fold, c) for fold, lesson in zip(folds, lessons, strict=True) for c in contexts(*lesson)]
    data, owners = Dataset.of(context for _, context in taught), np.array([fold for fold, _ in taught])
    without = {fold: _fitted(ranker, data.subset(np.flatnonzero(owners != fold))) for fold in set(folds)}
    return Learned(
        _fitted(ranker, data),
        fmean(_agreement(ranker, *lesson) for lesson in lessons),
        fmean(_agreement(without[fold], *lesson) for fold, lesson in zip(folds, lessons, strict=True)),
        len(lessons),
    )


class _Moved(Objective):
    """As a function of the change to the weights, so that the prior is centred on those at the start."""

    def __init__(self, data: Dataset, start: Floats) -> None:
        super().__init__(data, np.inf)
        self.start = start

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        loss, gradient = super().__call__(self.start + weights)
        return loss + float(weights @ weights) / (2 * VARIANCE), gradient + weights / VARIANCE


def _fitted(ranker: Ranker, data: Dataset) -> Ranker:
    if not len(data := data.informative()):
        return ranker
    start = ranker.vector(data)
    weights = start + _Moved(data, start).minimise(np.zeros_like(start), iterations=200, tolerance=1e-8)
    return ranker.with_weights(dict(zip(data.names, weights.tolist(), strict=True)))


def _agreement(ranker: Ranker, evidence: Evidence, reference: Sequence[Segment]) -> float:
    return agreement(evidence.offsets, best_readings(rank(ranker, evidence))[0].segments, reference)
