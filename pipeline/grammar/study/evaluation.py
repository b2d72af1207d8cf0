"""Scoring and timing the grammar on a treebank."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

import numpy as np

from pipeline.grammar.dutch import Dutch
from pipeline.grammar.formalism.text import tokenise
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.features import GENERATION, PARSING
from pipeline.grammar.study.contexts import DIRECTIONS, Progress, scored

SHORT = 15  # words, punctuation aside: the length up to which the headline figures are given


@dataclass(frozen=True)
class Evaluation:
    """All from 0 to 100, over every sentence. Fragments are scored like any other output."""

    sentences: int
    concept_accuracy: float
    gtm: float
    parse_coverage: float  # the share of sentences with a full parse
    generation_coverage: float  # the share of gold trees whose best sentence is not made of fragments


@dataclass(frozen=True)
class Benchmark:
    sentences: int
    median_seconds: dict[str, float]  # by the clock
    median_cpu_seconds: dict[str, float]
    slowest_cpu_seconds: dict[str, float]
    round_trip: float  # the share of sentences that their best reading generates, from 0 to 100
    round_trip_unaided: float  # the same without `seeking`


def evaluate(dutch: Dutch, examples: Sequence[Example], model: str, progress: Progress) -> Evaluation:
    ranker = dutch.ranker(model)
    chosen: dict[str, list[tuple[float, float, bool]]] = {direction: [] for direction in DIRECTIONS}
    for done, example in enumerate(examples, 1):
        for direction in DIRECTIONS:
            found = scored(dutch.model, example, direction)
            candidates = found.context(direction, dutch.associations).derivations
            best = int(np.argmax([ranker.score(candidate.features) for candidate in candidates]))
            chosen[direction].append((found.hits[best], found.sizes[best], found.complete[best]))
        progress("Parsing and generating", done, len(examples))
    (hits, sizes, parsed), (gtms, _, generated) = (np.array(chosen[d]).T for d in (PARSING, GENERATION))
    shares = (hits.sum() / sizes.sum() if sizes.any() else 1, gtms.mean(), parsed.mean(), generated.mean())
    return Evaluation(len(examples), *(round(100 * float(share), 2) for share in shares))


def benchmark(dutch: Dutch, sentences: Sequence[str], progress: Progress) -> Benchmark:
    """Times `parse`, and `generate` from the best reading, once each and ranking included."""
    clock: dict[str, list[float]] = {"parse": [], "generate": []}
    cpu: dict[str, list[float]] = {"parse": [], "generate": []}
    unaided, aided = [], []
    for done, sentence in enumerate(sentences, 1):
        times = [(time.perf_counter(), time.process_time())]
        meaning = dutch.parse(sentence)[0].logical_form
        times.append((time.perf_counter(), time.process_time()))
        realisations = dutch.generate(meaning)
        times.append((time.perf_counter(), time.process_time()))
        for task, start, end in zip(clock, times, times[1:], strict=False):
            clock[task].append(end[0] - start[0])
            cpu[task].append(end[1] - start[1])
        words = tuple(token.text.lower() for token in tokenise(sentence))
        unaided.append(any(r.derivation.spoken == words for r in realisations))
        realisations = realisations if unaided[-1] else dutch.generate(meaning, seeking=sentence)
        aided.append(any(r.derivation.spoken == words for r in realisations))
        progress("Timing", done, len(sentences))
    return Benchmark(
        len(sentences),
        {task: round(median(seconds), 4) for task, seconds in clock.items()},
        {task: round(median(seconds), 4) for task, seconds in cpu.items()},
        {task: round(max(seconds), 4) for task, seconds in cpu.items()},
        round(100 * mean(aided), 2),
        round(100 * mean(unaided), 2),
    )
