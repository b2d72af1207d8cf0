"""How well a ranker reads. The models' evidence is cached, so measuring another ranker takes seconds."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from pipeline.inspection.segmenting import segment
from pipeline.maxent import Interval, Ranker, bootstrap
from pipeline.ranking.reading.boundaries import POSTERIOR, PROBE, word_offsets
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.readings import best_readings, rank
from pipeline.text.measures import shares
from pipeline.training.reading import ReadingData, agreeing_words
from pipeline.training.reading_probe import aligned
from pipeline.turns import Segment, Turn

SAMPLE = 300
_PUNCTUATION = tuple(",;:.!?")


@dataclass(frozen=True)
class BoundaryScores:
    """F1 from 0 to 100, for boundaries inside sentences, by exact character offset."""

    sentences: int
    ranker: Interval
    punctuation: Interval  # the floor: a boundary after every word that ends in , ; : . ! or ?
    posterior: Interval
    probe: Interval


@dataclass(frozen=True)
class Agreement:
    """The percentage of words given the weak labels' module. Those labels are a rule's, and not the truth."""

    turns: int
    ranker: Interval
    posterior: Interval
    commonest_module: Interval


@dataclass(frozen=True)
class LklgChecks:
    """Mean lklg by similarity, of people's responses."""

    turns: int
    wizard: Interval
    cmu_dog: Interval
    wizard_swapped: Interval  # each with the knowledge of another turn, drawn at random


@dataclass(frozen=True)
class Timing:
    rows: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float | None  # None on Windows


def _read(ranker: Ranker, evidence: Evidence) -> tuple[Segment, ...]:
    return best_readings(rank(ranker, evidence))[0].segments


def boundary_f1(sentences: Sequence[Turn], starts: Sequence[Sequence[int]]) -> Interval:
    pairs = [
        (set(ours) - {0}, set(t.extra["starts"]) - {0}) for t, ours in zip(sentences, starts, strict=True)
    ]
    return bootstrap([200 * len(a & b) for a, b in pairs], [len(a) + len(b) for a, b in pairs])


def boundary_scores(ranker: Ranker, data: ReadingData, only_aligned: bool = False) -> BoundaryScores:
    """On gum/test: all of it, or only the sentences whose reference offsets have not slipped."""
    found = data.evidence(data.turns("gum/test"))
    if only_aligned:
        kept = {turn.id for turn in aligned([evidence.turn for evidence in found])}
        found = [evidence for evidence in found if evidence.turn.id in kept]
    sentences = [evidence.turn for evidence in found]
    at_punctuation = [
        [
            start
            for word, start in zip(e.turn.response.split(), e.offsets[1:-1], strict=False)
            if word.endswith(_PUNCTUATION)
        ]
        for e in found
    ]
    return BoundaryScores(
        len(sentences),
        boundary_f1(sentences, [[s.start for s in _read(ranker, evidence)] for evidence in found]),
        boundary_f1(sentences, at_punctuation),
        *(
            boundary_f1(sentences, [evidence.likely_starts(source) for evidence in found])
            for source in (POSTERIOR, PROBE)
        ),
    )


def module_agreement(ranker: Ranker, data: ReadingData, name: str = "wizard/test_seen") -> Agreement:
    turns = data.turns(name, SAMPLE)
    found, weak = data.evidence(turns), data.weak_labels(turns, data.weak_starts(turns))
    words = [word_offsets(turn.response)[:-1] for turn in turns]

    def agreement(readings: Sequence[Sequence[Segment]]) -> Interval:
        agreeing = [100 * agreeing_words(*row) for row in zip(words, readings, weak, strict=True)]
        return bootstrap(agreeing, [len(offsets) for offsets in words])

    constant = (agreement([[Segment(0, len(t.response), m)] for t in turns]) for m in found[0].module_names)
    return Agreement(
        len(turns),
        agreement([_read(ranker, evidence) for evidence in found]),
        agreement([evidence.posterior_reading() for evidence in found]),
        max(constant, key=lambda interval: interval.value),
    )


def lklg_checks(ranker: Ranker, data: ReadingData) -> LklgChecks:
    def mean_lklg(turns: Sequence[Turn]) -> Interval:
        found = (shares(e.turn.response, _read(ranker, e), e.turn.knowledge) for e in data.evidence(turns))
        return bootstrap([share.lklg or 0.0 for share in found])

    wizard = data.turns("wizard/test_seen", SAMPLE)  # in random order
    swapped = [replace(turn, knowledge=wizard[i - 1].knowledge) for i, turn in enumerate(wizard)]
    return LklgChecks(len(wizard), *map(mean_lklg, (wizard, data.turns("cmu_dog/test", SAMPLE), swapped)))


def benchmark(ranker: Ranker, data: ReadingData, sizes: Sequence[int] = (1_000, 10_000)) -> list[Timing]:
    """One uncached run over wizard/test_seen, repeated as needed, and timed as it passes each size.

    Loading the models counts, and the results are kept, as they are for the page.
    """
    turns = islice(cycle(data.turns("wizard/test_seen")), max(sizes))
    results, timings = [], []
    began, cpu_began = time.perf_counter(), time.process_time()
    for result in segment(data.models, ranker, turns):
        results.append(result)
        data.progress("Segmenting", len(results), max(sizes))
        if len(results) in sizes:
            spent = time.perf_counter() - began, time.process_time() - cpu_began
            timings.append(Timing(len(results), *spent, _peak_megabytes()))
    return timings


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
