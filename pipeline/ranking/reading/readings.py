"""Reading: given a response and its turn, rank segmentations with their modules."""

import heapq
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pipeline.maxent import Ranker
from pipeline.ranking.reading.candidates import Candidate, Evidence, candidates
from pipeline.turns import Segment


@dataclass(frozen=True)
class Reading:
    """One derivation of a whole response, and its probability among the candidates."""

    segments: tuple[Segment, ...]
    probability: float


Ranked = list[list[tuple[float, Candidate]]]  # for each passage, its candidates from the likeliest down


def rank(ranker: Ranker, evidence: Evidence) -> Ranked:
    ranked = []
    for passage in candidates(evidence):
        probabilities = ranker.probabilities([candidate.features for candidate in passage])
        ranked.append(sorted(zip(probabilities, passage, strict=True), key=lambda pair: -pair[0]))
    return ranked


def best_readings(ranked: Ranked, count: int = 1) -> list[Reading]:
    """The likeliest ways to choose one candidate from each passage. Passages are independent."""
    beam: list[tuple[float, tuple[Candidate, ...]]] = [(0.0, ())]
    for passage in ranked:
        longer = (
            (log_p + math.log(p), (*chosen, candidate))
            for log_p, chosen in beam
            for p, candidate in passage[:count]
            if p > 0
        )
        beam = heapq.nlargest(count, longer, key=lambda pair: pair[0])
    return [Reading(tuple(chain(*(c.segments for c in chosen))), math.exp(log_p)) for log_p, chosen in beam]


def marginals(
    ranked: Ranked, offsets: Sequence[int], module_names: Sequence[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Summed over the candidates: a boundary's probability, [gaps], and each module's, [words, modules]."""
    opens, modules = np.zeros(len(offsets) - 1), np.zeros((len(offsets) - 1, len(module_names)))
    for probability, candidate in chain(*ranked):
        for segment in candidate.segments:
            first, end = bisect_left(offsets, segment.start), bisect_left(offsets, segment.end)
            opens[first] += probability
            modules[first:end, module_names.index(segment.module)] += probability
    return opens[1:], modules
