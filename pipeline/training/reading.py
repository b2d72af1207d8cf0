"""The reading direction's training data: for the probe, and for the dialogue ranker."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.maxent import Context
from pipeline.ranking.reading import probe as reading_probe
from pipeline.ranking.reading.agreement import contexts, modules_at
from pipeline.ranking.reading.boundaries import PROBE, clause_breaks, word_offsets
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.evidence import STRUCTURE, Witnesses
from pipeline.ranking.reading.modules import MODULES
from pipeline.store import cache, paths
from pipeline.store.cards import WEIGHTS
from pipeline.training import answers
from pipeline.training.examples import Example, Progress, silent
from pipeline.training.reading_modules import fit_module_head
from pipeline.training.reading_probe import fit_boundary_head
from pipeline.turns import CONTEXT, Segment, Turn, read_turns

DIALOGUE_TURNS = 50  # of each corpus, for the ranker; with more it hears fewer styles, true or false
KEPT_FOR_RANKER = 150  # turns of cmu_dog/dev that the probe never sees
_CODE = ("ranking/reading/*.py", "knowledge/weak_labels.py", "generator/scoring.py", "text/words.py")
# An Evidence's boundaries, modules and labels.
_Stored = tuple[dict[str, list[float]], dict[str, list[list[float]]], list[tuple[tuple[int, int], str]]]


@dataclass(frozen=True)
class ReadingData:
    """The sets under `data` as the models see them, cached until a checkpoint or the code changes."""

    data: Path
    models: Models
    progress: Progress = silent

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.models)

    def turns(self, name: str, size: int | None = None, after: int = 0) -> list[Turn]:
        """With a `size`, so many of the turns that have knowledge, in a fixed random order."""
        turns = read_turns(self.data / f"{name}.jsonl.gz")
        if size is None:
            return turns
        turns = [turn for turn in turns if turn.knowledge and turn.response.strip()]
        return random.Random(0).sample(turns, len(turns))[after : after + size]

    def evidence(
        self, turns: Sequence[Turn], by_probe: Sequence[list[float]] | None = None
    ) -> list[Evidence]:
        """Without the checker, which is slow and has no weight to learn."""

        def make() -> list[_Stored]:
            rows: list = []
            for i, turn in enumerate(turns):
                found = self.witnesses.unchecked(turn, by_probe[i] if by_probe else None)
                rows.append((found.boundaries, found.modules, list(found.labels.items())))
                self.progress("Reading", len(rows), len(turns))
            return rows

        family = self.witnesses.family
        folders = [checkpoints.find("style", name, family).folder for name in self.witnesses.styles]
        folders += [checkpoints.find("structure", STRUCTURE, family).folder, reading_probe.FOLDER]
        code = [file for pattern in _CODE for file in sorted((paths.ROOT / "pipeline").glob(pattern))]
        place = cache.entry(
            "reading", turns, by_probe, self.models.fast, *(f / WEIGHTS for f in folders), *code
        )
        rows = cache.cached_json(place, make, list[_Stored])
        return [
            Evidence(turn, MODULES, boundaries, modules, dict(labels))
            for turn, (boundaries, modules, labels) in zip(turns, rows, strict=True)
        ]


def written(split: str) -> list[Example]:
    """The replies of `answers`, with their true segments. Train lends dev some surprised ones."""
    train = _replies("train")
    lent = {own.turn.id for own in train if own.style == "surprised"}.intersection(
        turn.id for turn in answers.turns("train")[::80]
    )
    if split == "train":
        return [own for own in train if own.turn.id not in lent]
    return _replies(split) + [
        e for e in train if split == "dev" and e.turn.id in lent and e.style == "surprised"
    ]


def _replies(split: str) -> list[Example]:
    turns = (turn for turn in answers.turns(split) if turn.knowledge)
    return [
        Example.joined(replace(t, extra={}), pieces) for t in turns for pieces in t.extra["replies"].values()
    ]


def module_examples(data: ReadingData) -> list[Example]:
    """Written replies teach the styles. People's, labelled by the rule, teach that most talk has none."""
    turns = data.turns("wizard/train", 2000) + data.turns("mtrag/dev", 100)
    turns += data.turns("cmu_dog/dev", 800, after=KEPT_FOR_RANKER)
    starts = [
        [
            0,
            *(
                at
                for at, cut in zip(word_offsets(t.response)[1:], clause_breaks(t.response), strict=False)
                if cut
            ),
        ]
        for t in turns
    ]
    return written("train") + list(map(Example, turns, data.witnesses.weak_labels(turns, starts)))


def train_probe(data: ReadingData) -> reading_probe.Probe:
    encoder = data.witnesses.encoder
    boundary, held_out = fit_boundary_head(encoder, data.turns("gum/dev"))
    module = fit_module_head(encoder, module_examples(data), progress=data.progress)
    return reading_probe.Probe(boundary, module, held_out)


def held_out(probe: reading_probe.Probe, sentences: Sequence[Turn]) -> list[list[float]]:
    """The cross-validated probabilities for each sentence of gum/dev."""
    gaps = [len(turn.response.split()) - 1 for turn in sentences]
    if sum(gaps) != len(probe.held_out):
        raise SegueError("the probe was trained on another gum/dev: run `segue reading probe` first")
    return [own.tolist() for own in probe.held_out.split(gaps)]


def reading_contexts(data: ReadingData, dialogue_turns: int = DIALOGUE_TURNS) -> list[Context]:
    """A context for each passage of gum/dev, of answers/dev, and of turns from wizard/dev and cmu_dog/dev.

    The reference is the linguists' boundaries, the true modules, or the labelling rule's. Only GUM marks
    every unit, so the others get the probe's boundaries: the ranker would otherwise learn to cut more
    coarsely wherever there is knowledge.
    """
    sentences, examples = data.turns("gum/dev"), written("dev")
    people = [turn for name in ("wizard/dev", "cmu_dog/dev") for turn in data.turns(name, dialogue_turns)]
    taught: list[tuple[Evidence, Sequence[Segment]]] = []
    for evidence in data.evidence(sentences, held_out(data.witnesses.probe, sentences)):
        starts = sorted({0, *evidence.turn.extra["starts"]})
        taught.append((evidence, _segments(evidence, starts, [CONTEXT] * len(starts))))
    for example, evidence in zip(examples, data.evidence([own.turn for own in examples]), strict=True):
        starts = sorted({*(segment.start for segment in example.segments), *evidence.likely_starts(PROBE)})
        taught.append((evidence, _segments(evidence, starts, modules_at(starts, example.segments))))
    found = data.evidence(people)
    taught += zip(
        found, data.witnesses.weak_labels(people, [e.likely_starts(PROBE) for e in found]), strict=True
    )
    return [context for evidence, reference in taught for context in contexts(evidence, reference)]


def _segments(evidence: Evidence, starts: Sequence[int], modules: Sequence[str]) -> list[Segment]:
    spans = pairwise([*starts, len(evidence.turn.response)])
    return [Segment(*span, module) for span, module in zip(spans, modules, strict=True)]
