"""The derivations that compete to be a response's reading, with their features."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from pipeline.ranking.reading.boundaries import (
    CLAUSES,
    POSTERIOR,
    PRIOR,
    Cuts,
    candidate_cuts,
    log_odds,
    word_offsets,
)
from pipeline.ranking.shared import kind, knowledge_words, segment_features, summed, transition_features
from pipeline.turns import CONTEXT, Segment, Turn

VARIED = 4  # in this many of the likeliest segmentations, each segment tries every module


@dataclass(frozen=True)
class Evidence:
    """What the models make of one response, word by word. The ranker's weights play no part in it."""

    turn: Turn
    module_names: Sequence[str]
    boundaries: Mapping[str, Sequence[float]]  # by source: the probability of a boundary at each gap
    modules: Mapping[str, Sequence[Sequence[float]]]  # by source: for a segment opening at each word
    labels: Mapping[tuple[int, int], str]  # the weak label of each run of words that might be a segment

    @cached_property
    def offsets(self) -> list[int]:
        return word_offsets(self.turn.response)

    def segments(self, cuts: Cuts, modules: Sequence[str]) -> tuple[Segment, ...]:
        spans = zip(pairwise(cuts), modules, strict=True)
        return tuple(Segment(self.offsets[a], self.offsets[b], module) for (a, b), module in spans)

    def likeliest_module(self, source: str, word: int) -> str:
        return max(zip(self.modules[source][word], self.module_names, strict=True))[1]

    def likely_cuts(self, source: str) -> Cuts:
        """One source's own segmentation of the whole response."""
        inner = (gap + 1 for gap, probability in enumerate(self.boundaries[source]) if probability > 0.5)
        return 0, *inner, len(self.offsets) - 1

    def likely_starts(self, source: str) -> list[int]:
        return [self.offsets[word] for word in self.likely_cuts(source)[:-1]]

    def posterior_reading(self) -> tuple[Segment, ...]:
        cuts = self.likely_cuts(POSTERIOR)
        return self.segments(cuts, [self.likeliest_module(POSTERIOR, word) for word in cuts[:-1]])


@dataclass(frozen=True)
class Candidate:
    segments: tuple[Segment, ...]
    features: dict[str, float]


def candidates(evidence: Evidence) -> Iterator[list[Candidate]]:
    """The competitors for each passage in turn."""
    known = knowledge_words(evidence.turn.knowledge)

    @cache
    def of_segment(first: int, end: int, module: str) -> dict[str, float]:
        (segment,) = evidence.segments((first, end), [module])
        features = segment_features(evidence.turn.response, segment, known) | _boundary(evidence, end)
        return features | _module(evidence, first, end, module) if known else features

    for proposed in candidate_cuts(evidence.boundaries):
        passage = []
        for rank, cuts in enumerate(proposed):
            choices = (
                _module_choices(evidence, cuts, rank < VARIED) if known else [(CONTEXT,) * len(cuts[1:])]
            )
            for modules in choices:
                parts = [of_segment(*span, m) for span, m in zip(pairwise(cuts), modules, strict=True)]
                features = summed([*parts, transition_features(modules, known)])
                passage.append(Candidate(evidence.segments(cuts, modules), features))
        yield passage
        of_segment.cache_clear()


def _module_choices(evidence: Evidence, cuts: Cuts, varied: bool) -> list[tuple[str, ...]]:
    labels = tuple(evidence.labels[span] for span in pairwise(cuts))
    choices = [labels]
    choices += [tuple(evidence.likeliest_module(s, word) for word in cuts[:-1]) for s in evidence.modules]
    if varied:
        choices += [
            (*labels[:i], m, *labels[i + 1 :]) for i in range(len(labels)) for m in evidence.module_names
        ]
    return list(dict.fromkeys(choices))


def _boundary(evidence: Evidence, end: int) -> dict[str, float]:
    """Reading only: how sure each source is of the boundary before word `end`."""
    if end == len(evidence.offsets) - 1:
        return {}
    at_gap = {source: values[end - 1] for source, values in evidence.boundaries.items()}
    features = {"boundary at a clause break": at_gap.pop(CLAUSES)}
    if PRIOR in at_gap:
        features["boundary where the prior was asked"] = 1.0
    return features | {f"boundary log-odds by the {source}": log_odds(p) for source, p in at_gap.items()}


def _module(evidence: Evidence, first: int, end: int, module: str) -> dict[str, float]:
    """Reading only: how far each source agrees with a segment's module."""
    index = evidence.module_names.index(module)
    features = {
        f"module log-probability by the {source}": math.log(max(values[first][index], 1e-3))
        for source, values in evidence.modules.items()
    }
    if (label := evidence.labels[first, end]) != module:
        features["module differs from the labelling rule's"] = 1.0
        features[f"{kind(module)} where the labelling rule says {kind(label)}"] = 1.0
    return features
