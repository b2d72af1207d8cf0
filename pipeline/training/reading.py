"""The reading direction's training contexts. With the writing direction's, they train the dialogue ranker."""

import gzip
import hashlib
import json
import random
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.maxent import Context, Derivation
from pipeline.ranking.reading import probe as reading_probe
from pipeline.ranking.reading.boundaries import PROBE
from pipeline.ranking.reading.candidates import Evidence, candidates
from pipeline.ranking.reading.evidence import STRUCTURE, Witnesses
from pipeline.store.paths import cache_dir
from pipeline.text.words import vocabulary
from pipeline.training import parsing
from pipeline.training.examples import Progress, silent
from pipeline.training.reading_probe import aligned, fit_probe
from pipeline.turns import CONTEXT, Segment, Turn, read_turns

EVIDENCE_VERSION = 2  # raise it when a change to the candidates or the labelling makes cached evidence stale
DIALOGUE_TURNS = 300  # of each corpus
_BATCH = 32


@dataclass(frozen=True)
class ReadingData:
    """The sets under `data` as the models see them, cached until a checkpoint changes."""

    data: Path
    models: Models
    progress: Progress = silent

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.models)

    def turns(self, name: str, size: int | None = None) -> list[Turn]:
        """With a `size`, a fixed random sample of the turns that have knowledge."""
        turns = read_turns(self.data / f"{name}.jsonl.gz")
        if size is None:
            return turns
        turns = [turn for turn in turns if turn.knowledge and turn.response.strip()]
        return random.Random(0).sample(turns, min(size, len(turns)))

    def evidence(
        self, turns: Sequence[Turn], by_probe: Sequence[list[float]] | None = None
    ) -> list[Evidence]:
        def compute() -> list[Any]:
            rows = []
            for first in range(0, len(turns), _BATCH):
                part = slice(first, first + _BATCH)
                for e in self.witnesses.evidence(turns[part], by_probe and by_probe[part]):
                    rows.append([e.module_names, e.boundaries, e.modules, list(e.labels.items())])
                self.progress("Reading", len(rows), len(turns))
            return rows

        folders = [checkpoints.find("style", name).folder for name in self.witnesses.styles]
        folders += [checkpoints.find("structure", STRUCTURE).folder, reading_probe.FOLDER]
        weights = [
            hashlib.sha1((folder / checkpoints.WEIGHTS).read_bytes()).hexdigest() for folder in folders
        ]
        rows = _cached("evidence", (turns, by_probe, weights, self.models.fast), compute)
        return [
            Evidence(turn, names, boundaries, modules, {(a, b): label for (a, b), label in labels})
            for turn, (names, boundaries, modules, labels) in zip(turns, rows, strict=True)
        ]

    def weak_starts(self, turns: Sequence[Turn]) -> list[list[int]]:
        """The boundaries that the generator is taught, from a parse."""

        def compute() -> list[list[int]]:
            docs = parsing.parser().pipe(turn.response for turn in turns)
            return [
                parsing.segment_starts(d, vocabulary(t.knowledge)) for t, d in zip(turns, docs, strict=True)
            ]

        return _cached("starts", turns, compute)

    def weak_labels(self, turns: Sequence[Turn], starts: Sequence[Sequence[int]]) -> list[list[Segment]]:
        def compute() -> list[Any]:
            return [
                [(s.start, s.end, s.module) for s in row] for row in self.witnesses.weak_labels(turns, starts)
            ]

        rows = _cached("labels", (turns, starts, self.witnesses.styles), compute)
        return [[Segment(*segment) for segment in row] for row in rows]

    def gum(self) -> tuple[list[Turn], reading_probe.Probe, list[list[float]]]:
        """The usable sentences of gum/dev, the probe fitted to them, and its held-out probabilities."""
        sentences = aligned(self.turns("gum/dev"))

        def compute() -> list[Any]:
            probe, held_out = fit_probe(self.witnesses.gap_encoder, sentences)
            return [{name: weight.tolist() for name, weight in probe.state_dict().items()}, held_out]

        weights, held_out = _cached("probe", sentences, compute)
        return sentences, reading_probe.Probe.of({n: torch.tensor(w) for n, w in weights.items()}), held_out


def _cached(name: str, inputs: Any, compute: Callable[[], Any]) -> Any:
    key = hashlib.sha1(repr(inputs).encode()).hexdigest()[:16]
    path = cache_dir() / "reading" / f"{name}-{EVIDENCE_VERSION}-{key}.json.gz"
    if not path.exists():
        content = gzip.compress(json.dumps(compute()).encode(), 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(content)
        path.with_suffix(".part").replace(path)
    return json.loads(gzip.decompress(path.read_bytes()))


def reading_contexts(data: ReadingData, dialogue_turns: int = DIALOGUE_TURNS) -> list[Context]:
    """A context for each passage of gum/dev, and of turns from wizard/dev and cmu_dog/dev.

    In GUM the reference is the linguists' boundaries. In dialogue it is the weak labels, which mark only
    sentences and free clauses; the probe's boundaries are added to them, or the ranker would learn to cut
    more coarsely wherever there is knowledge.
    """
    sentences, _, held_out = data.gum()
    contexts = []
    for evidence in data.evidence(sentences, held_out):
        starts = evidence.turn.extra["starts"]
        ends = [*starts[1:], len(evidence.turn.response)]
        contexts += _contexts(evidence, [Segment(a, b, CONTEXT) for a, b in zip(starts, ends, strict=True)])
    for name in ("wizard/dev", "cmu_dog/dev"):
        turns = data.turns(name, dialogue_turns)
        found = data.evidence(turns)
        starts = [
            sorted({*weak, *e.likely_starts(PROBE)})
            for e, weak in zip(found, data.weak_starts(turns), strict=True)
        ]
        for evidence, reference in zip(found, data.weak_labels(turns, starts), strict=True):
            contexts += _contexts(evidence, reference)
    return contexts


def _contexts(evidence: Evidence, reference: Sequence[Segment]) -> list[Context]:
    """A derivation's quality is its boundary F1 plus its share of words in the reference's module."""
    contexts = []
    for passage in candidates(evidence):
        start, end = passage[0].segments[0].start, passage[0].segments[-1].end
        words = [offset for offset in evidence.offsets if start <= offset < end]
        expected = {start, *(segment.start for segment in reference if start < segment.start < end)}
        derivations = []
        for candidate in passage:
            found = {segment.start for segment in candidate.segments}
            f1 = 2 * len(found & expected) / (len(found) + len(expected))
            quality = f1 + agreeing_words(words, candidate.segments, reference) / len(words)
            derivations.append(Derivation(candidate.features, quality))
        contexts.append(Context(derivations))
    return contexts


def agreeing_words(offsets: Sequence[int], ours: Sequence[Segment], theirs: Sequence[Segment]) -> int:
    """Of the words at `offsets`, how many have the same module in both."""

    def modules(segments: Sequence[Segment]) -> list[str]:
        starts = [segment.start for segment in segments]
        return [segments[bisect_right(starts, offset) - 1].module for offset in offsets]

    return sum(a == b for a, b in zip(modules(ours), modules(theirs), strict=True))
