"""How well a ranker reads. The models' evidence is cached, so measuring another ranker takes seconds."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from pipeline.decoding.replies import Reply
from pipeline.generator.models import Models
from pipeline.inspection.segmenting import segment
from pipeline.maxent import Interval, Ranker, bootstrap
from pipeline.ranking.reading.agreement import agreeing_words, modules_at
from pipeline.ranking.reading.boundaries import POSTERIOR, PROBE, word_offsets
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.readings import best_readings, rank
from pipeline.text.measures import shares
from pipeline.training.examples import Example
from pipeline.training.reading import ReadingData, written
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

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


def boundary_scores(ranker: Ranker, data: ReadingData) -> BoundaryScores:
    found = data.evidence(data.turns("gum/test"))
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


def module_agreement(models: Models, ranker: Ranker, replies: Sequence[Reply]) -> Interval:
    """The percentage of the replies' words that Inspect gives the module that wrote them, untold."""
    turns = [
        Turn(r.request.turn.context, r.request.turn.knowledge or r.selection.read, r.text) for r in replies
    ]
    return _agreement(models, ranker, list(map(Example, turns, (reply.segments for reply in replies))))


def written_agreement(models: Models, ranker: Ranker, split: str = "test") -> Interval:
    """The same, for the replies of `answers` and the modules that they are marked with."""
    return _agreement(models, ranker, written(split))


def _agreement(models: Models, ranker: Ranker, examples: Sequence[Example]) -> Interval:
    agreeing, sizes = [], []
    for example, result in zip(
        examples, segment(models, ranker, (own.turn for own in examples)), strict=True
    ):
        words = word_offsets(result.text)[:-1]
        agreeing.append(100 * agreeing_words(words, result.segments, example.segments))
        sizes.append(len(words))
    return bootstrap(agreeing, sizes)


def styled_words(ranker: Ranker, data: ReadingData, name: str) -> Interval:
    """The percentage of people's words that are given a style."""
    found = [modules_at(e.offsets[:-1], _read(ranker, e)) for e in data.evidence(data.turns(name, SAMPLE))]
    return bootstrap(
        [100 * sum(m not in (CONTEXT, PLAIN) for m in own) for own in found], list(map(len, found))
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
