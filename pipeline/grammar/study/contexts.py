"""The treebank as the ranker's data: for each sentence its readings, for each tree its sentences."""

import gzip
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from pipeline import maxent
from pipeline.grammar.charts.outline import Member, Outline, Phrase
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.associations import Associations
from pipeline.grammar.learning.features import GENERATION, PARSING, features
from pipeline.grammar.learning.model import Model
from pipeline.grammar.learning.scoring import concept_overlap, gtm
from pipeline.store import cache

Progress: TypeAlias = Callable[[str, int, int], None]

LONGEST = 100  # words; a longer treebank sentence gets no output, and so scores zero
DIRECTIONS = (PARSING, GENERATION)
# What the candidates depend on. The features are not among these, so changing one keeps the cache.
_SOURCES = [
    Path(__file__),
    *(
        file
        for folder in ("formalism", "charts", "learning")
        for file in sorted(Path(__file__).parents[1].glob(f"{folder}/*.*"))
        if file.name not in ("features.py", "associations.py")
    ),
]


@dataclass(frozen=True)
class Scored:
    """One sentence's candidates in one direction. A candidate's quality is its `hits` over its `size`."""

    words: int
    outlines: Sequence[Outline]
    hits: Sequence[float]
    sizes: Sequence[float]
    complete: Sequence[bool]

    @property
    def qualities(self) -> list[float]:
        return [hits / max(size, 1) for hits, size in zip(self.hits, self.sizes, strict=True)]

    def context(self, direction: str, associations: Associations) -> maxent.Context:
        """Without the phrases that all candidates have, since those change no probability."""
        common = set.intersection(*(set(outline.phrases) for outline in self.outlines))
        outlines = [replace(o, phrases=[p for p in o.phrases if p not in common]) for o in self.outlines]
        pairs = zip(outlines, self.qualities, strict=True)
        return maxent.Context([maxent.Derivation(features(o, direction, associations), q) for o, q in pairs])


def scored(model: Model, example: Example, direction: str) -> Scored:
    """Parses the raw sentence, or generates from the gold tree. The gold derivation is never added."""
    words = [token.text.lower() for token in example.tokens]
    if len(words) > LONGEST:
        return Scored(
            len(words), [Outline([], {})], [0], [len(example.triples) if direction == PARSING else 1], [False]
        )
    results: list[tuple[float, float]]
    if direction == PARSING:
        candidates = model.readings(example.tokens)
        results = [concept_overlap(model.triples(c.derivation), example.triples) for c in candidates]
    else:
        candidates = model.realisations(model.logical_form(example.tree))
        results = [(gtm(c.derivation.spoken, words), 1) for c in candidates]
    hits, sizes = zip(*results, strict=True)
    return Scored(
        len(words), [c.outline for c in candidates], hits, sizes, [c.derivation.complete for c in candidates]
    )


def score_all(
    model: Model, examples: Sequence[Example], stage: str, progress: Progress
) -> dict[str, list[Scored]]:
    results: dict[str, list[Scored]] = {direction: [] for direction in DIRECTIONS}
    for done, example in enumerate(examples, 1):
        for direction in DIRECTIONS:
            results[direction].append(scored(model, example, direction))
        progress(stage, done, len(examples))
    return results


def cached(
    inputs: Iterable[object], compute: Callable[[], Mapping[str, list[Scored]]]
) -> Mapping[str, list[Scored]]:
    """Keeps candidates on disk, under a key made of their inputs and of the code that makes them."""
    return cache.cached(cache.entry("dutch", *inputs, *_SOURCES), compute, _dump, _read)


def _dump(results: Mapping[str, list[Scored]]) -> bytes:
    return gzip.compress("".join(_lines(results)).encode(), compresslevel=1)


def _lines(results: Mapping[str, list[Scored]]) -> Iterator[str]:
    for direction, contexts in results.items():
        for context in contexts:
            numbers: dict[Phrase, int] = {}
            outlines = [
                (
                    [numbers.setdefault(phrase, len(numbers)) for phrase in o.phrases],
                    o.scores,
                    o.words,
                    o.tags,
                )
                for o in context.outlines
            ]
            row = (
                direction,
                context.words,
                list(numbers),
                outlines,
                context.hits,
                context.sizes,
                context.complete,
            )
            yield json.dumps(row) + "\n"


def _read(content: bytes) -> Mapping[str, list[Scored]]:
    results: dict[str, list[Scored]] = defaultdict(list)
    with gzip.open(io.BytesIO(content), "rt", encoding="utf-8") as file:
        for direction, words, rows, outlines, *rest in map(json.loads, file):
            phrases = [tuple(map(Member._make, row)) for row in rows]
            outlines = [
                Outline([phrases[number] for number in numbers], *more) for numbers, *more in outlines
            ]
            results[direction].append(Scored(words, outlines, *rest))
    return results
