"""The derivations that compete to be a response's reading, with their features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeline.ranking.reading.boundaries import (
    CHANGES,
    CLAUSES,
    POSTERIOR,
    PROBE,
    Cuts,
    candidate_cuts,
    log_odds,
    word_offsets,
)
from pipeline.ranking.shared import kind, knowledge_words, segment_features, summed, transition_features
from pipeline.text.words import similarity
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

VARIED = 3  # in this many of the likeliest segmentations, each segment tries every module


@dataclass(frozen=True)
class Evidence:
    """What the models make of one response, word by word. The ranker's weights play no part in it."""

    turn: Turn
    module_names: Sequence[str]
    boundaries: Mapping[str, Sequence[float]]  # by source: the probability of a boundary at each gap
    modules: Mapping[str, Sequence[Sequence[float]]]  # by source: each one's probability at each word
    labels: Mapping[tuple[int, int], str]  # the weak label of each run of words that might be a segment
    stated: frozenset[int] = frozenset()  # the words that, by the checker, say what the knowledge supports

    @cached_property
    def offsets(self) -> list[int]:
        return word_offsets(self.turn.response)

    @cached_property
    def _totals(self) -> dict[str, NDArray[np.float64]]:
        logs = {source: np.log(np.maximum(rows, 1e-3)) for source, rows in self.modules.items()}
        return {source: np.pad(own.cumsum(0), ((1, 0), (0, 0))) for source, own in logs.items()}

    def log_probabilities(self, source: str, first: int, end: int) -> dict[str, float]:
        """Of each module, summed over a run of words."""
        totals = self._totals[source]
        return dict(zip(self.module_names, (totals[end] - totals[first]).tolist(), strict=True))

    def segments(self, cuts: Cuts, modules: Sequence[str]) -> tuple[Segment, ...]:
        spans = zip(pairwise(cuts), modules, strict=True)
        return tuple(Segment(self.offsets[a], self.offsets[b], module) for (a, b), module in spans)

    def likeliest_module(self, source: str, word: int) -> str:
        return max(zip(self.modules[source][word], self.module_names, strict=True))[1]

    def likeliest_over(self, source: str, first: int, end: int) -> str:
        found = self.log_probabilities(source, first, end)
        return max(found, key=found.__getitem__)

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
                if (voices := len({*modules} - {CONTEXT})) > 1:
                    features["knowledge in more than one voice"] = voices - 1.0
                passage.append(Candidate(evidence.segments(cuts, modules), features))
        yield passage
        of_segment.cache_clear()


def _module_choices(evidence: Evidence, cuts: Cuts, varied: bool) -> list[tuple[str, ...]]:
    """The rule's, the probe's and variations on those.

    A stated segment is never `context`, an opinion of the knowledge has a style, a bare fact beside it none.
    """
    spans = list(pairwise(cuts))
    by_probe = [evidence.log_probabilities(PROBE, *span) for span in spans]
    likeliest = tuple(evidence.likeliest_over(PROBE, *span) for span in spans)
    choices = [tuple(evidence.labels[span] for span in spans), likeliest]
    if varied:
        for module in evidence.module_names:
            choices.append(tuple(max(CONTEXT, module, key=own.__getitem__) for own in by_probe))
            choices.append(tuple(CONTEXT if own == CONTEXT else module for own in likeliest))
            choices += [(*likeliest[:i], module, *likeliest[i + 1 :]) for i in range(len(spans))]
    stated = [2 * sum(word in evidence.stated for word in range(*span)) > span[1] - span[0] for span in spans]

    opinions = [label if label not in (CONTEXT, PLAIN) else None for label in choices[0]]
    text, known = evidence.turn.response, knowledge_words(evidence.turn.knowledge)
    bare = [similarity(text[evidence.offsets[a] : evidence.offsets[b]], known) == 1 for a, b in spans]

    def allowed(modules: Sequence[str]) -> tuple[str, ...]:
        voice = next((module for module in modules if module != CONTEXT), PLAIN)
        found = []
        for module, is_stated, is_bare, opinion in zip(modules, stated, bare, opinions, strict=True):
            if opinion:
                module = opinion
            elif is_stated and module == CONTEXT:
                module = voice
            found.append(PLAIN if is_bare and any(opinions) and module != CONTEXT else module)
        return tuple(found)

    return list(dict.fromkeys(map(allowed, choices)))


def _boundary(evidence: Evidence, end: int) -> dict[str, float]:
    """Reading only: how sure each source is of the boundary before word `end`."""
    if end == len(evidence.offsets) - 1:
        return {}
    at_gap = {source: values[end - 1] for source, values in evidence.boundaries.items()}
    features = {"boundary at a clause break": at_gap.pop(CLAUSES)}
    if CHANGES in at_gap:
        features["boundary where the probe expects another module"] = at_gap.pop(CHANGES)
    return features | {f"boundary log-odds by the {source}": log_odds(p) for source, p in at_gap.items()}


def _module(evidence: Evidence, first: int, end: int, module: str) -> dict[str, float]:
    """Reading only: how far each source agrees with a segment's module."""
    features = {f"tens of {module} words": (end - first) / 10}
    for source in evidence.modules:
        total = evidence.log_probabilities(source, first, end)[module]
        features[f"words' module log-probability by the {source}, in tens"] = total / 10
    if (label := evidence.labels[first, end]) != module:
        features["module differs from the labelling rule's"] = 1.0
        features[f"{kind(module)} where the labelling rule says {kind(label)}"] = 1.0
    return features
