"""Asking the probe, the posterior, the prior and the labelling rule about responses."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from pipeline.generator import checkpoints
from pipeline.generator.families import BART
from pipeline.generator.model import Generator
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.generator.tokens import Source
from pipeline.knowledge.weak_labels import label_modules, sentiments
from pipeline.pretrained.hub import SENTIMENT
from pipeline.ranking.reading import probe as reading_probe
from pipeline.ranking.reading.boundaries import (
    CLAUSES,
    POSTERIOR,
    PRIOR,
    PROBE,
    blended_odds,
    candidate_cuts,
    clause_breaks,
    is_loose_mark,
    word_offsets,
)
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.probe import GapEncoder, Probe
from pipeline.ranking.shared import knowledge_words
from pipeline.text.sentences import sentences
from pipeline.text.words import vocabulary
from pipeline.turns import CONTEXT, Segment, Turn

STRUCTURE = "general"  # tuned on neither Wizard nor CMU_DoG, so it favours neither
STYLES = ("positive", "negative")  # what users teach never changes how a response is read
TOSS_UP = 0.15  # the prior is slow, so it is asked only where log-odds are this near 0


@dataclass(frozen=True)
class Opinions:
    """One source's probabilities: of a boundary at each gap, and of each module at each word."""

    boundaries: list[float]
    modules: list[Sequence[float]]


@dataclass(frozen=True)
class Witnesses:
    """The models that have a say in reading. It keeps nothing about a response."""

    models: Models

    @property
    def styles(self) -> list[str]:
        return [name for name in STYLES if name in checkpoints.available("style")]

    @property
    def gap_encoder(self) -> GapEncoder:
        return GapEncoder(self.models.bart.embedding, self.models.bart.encoder, self.models.tokens_of(BART))

    def evidence(
        self, turns: Sequence[Turn], by_probe: Sequence[list[float]] | None = None
    ) -> list[Evidence]:
        """`by_probe` stands in for the shipped probe, for texts that it was trained on."""
        if by_probe is None:
            probe = self.models.once("probe", lambda: Probe.load(reading_probe.FOLDER))
            by_probe = probe.probabilities(self.gap_encoder, [turn.response for turn in turns])
        generator = self.models.generator(STRUCTURE, self.styles)
        return [self._evidence(generator, turn, found) for turn, found in zip(turns, by_probe, strict=True)]

    def prior(self, turn: Turn) -> Opinions:
        return self._opinions(
            self.models.generator(STRUCTURE, self.styles), turn.response, self._source(turn)
        )

    def weak_labels(
        self, turns: Sequence[Turn], starts: Sequence[Sequence[int]]
    ) -> list[tuple[Segment, ...]]:
        discriminators = sentiments(self.models.classifier(SENTIMENT.name))
        return label_modules(turns, starts, {name: discriminators[name] for name in self.styles})

    def _evidence(self, generator: Generator, turn: Turn, by_probe: list[float]) -> Evidence:
        text = turn.response
        asked = {POSTERIOR: self._opinions(generator, text)}
        by_probe = _between_real_words(text, by_probe)
        blend = blended_odds({PROBE: by_probe, POSTERIOR: asked[POSTERIOR].boundaries})
        if any(abs(odds) < TOSS_UP for odds in blend):
            asked[PRIOR] = self._opinions(generator, text, self._source(turn))
        boundaries = {
            PROBE: by_probe,
            **{s: o.boundaries for s, o in asked.items()},
            CLAUSES: clause_breaks(text),
        }
        spans = sorted({span for cuts in chain(*candidate_cuts(boundaries)) for span in pairwise(cuts)})
        modules = {source: opinions.modules for source, opinions in asked.items()}
        labels = dict(zip(spans, self._labels(turn, spans), strict=True))
        return Evidence(turn, generator.module_names, boundaries, modules, labels)

    def _opinions(self, generator: Generator, text: str, source: Source | None = None) -> Opinions:
        """The generator's scores, from tokens to words. It reads the words with single spaces between."""
        text = " ".join(text.split())
        scores = score(generator, self.models.tokens, text, source)
        firsts = [0, *(bisect_left(scores.starts, offset) for offset in word_offsets(text)[1:-1])]
        boundaries = _between_real_words(text, [scores.boundary[token - 1] for token in firsts[1:]])
        return Opinions(boundaries, [scores.modules[token] for token in firsts])

    def _source(self, turn: Turn) -> Source:
        """The encoder takes only so much: the knowledge sentence nearest the response, and one utterance."""
        every = sentences(turn.knowledge)
        nearest = [every[i] for i in nearest_first(every, turn.response)[:1]]
        return self.models.tokens.source(nearest, [text[-1000:] for text in turn.context[-1:]])

    def _labels(self, turn: Turn, spans: Sequence[tuple[int, int]]) -> list[str]:
        """The rule looks only at a segment's own words, so each is given only those of the knowledge."""
        if not (known := knowledge_words(turn.knowledge)):
            return [CONTEXT] * len(spans)
        offsets = word_offsets(turn.response)
        pieces = [turn.response[offsets[first] : offsets[end]] for first, end in spans]
        alone = [Turn(knowledge=tuple(vocabulary([piece]) & known), response=piece) for piece in pieces]
        return [segment.module for (segment,) in self.weak_labels(alone, [[0]] * len(alone))]


def nearest_first(texts: Sequence[str], response: str) -> list[int]:
    """The texts' indices, by how many content words each shares with the response."""
    used = vocabulary([response])
    return sorted(range(len(texts)), key=lambda i: -len(used & vocabulary([texts[i]])))


def _between_real_words(text: str, boundaries: Sequence[float]) -> list[float]:
    return [0.0 if is_loose_mark(word) else p for word, p in zip(text.split()[1:], boundaries, strict=True)]
