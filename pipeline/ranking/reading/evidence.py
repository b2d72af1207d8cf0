"""Asking the probe, the posterior, the labelling rule, the checker and the prior about a response."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

from pipeline.generator import checkpoints
from pipeline.generator.families import Family
from pipeline.generator.model import Generator, Structure
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.generator.tokens import Source
from pipeline.knowledge.findings import SUPPORTED
from pipeline.knowledge.support import check
from pipeline.knowledge.weak_labels import label_modules, sentiments
from pipeline.pretrained.hub import SENTIMENT
from pipeline.ranking.reading.boundaries import (
    CHANGES,
    CLAUSES,
    POSTERIOR,
    PROBE,
    blended_cuts,
    candidate_cuts,
    clause_breaks,
    is_loose_mark,
    word_offsets,
)
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.encoder import GapEncoder
from pipeline.ranking.reading.modules import MODULES, STYLES
from pipeline.ranking.reading.probe import Probe
from pipeline.ranking.shared import knowledge_words
from pipeline.runtime.sessions import between_graphs
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentences
from pipeline.text.words import content_words, vocabulary
from pipeline.turns import CONTEXT, Segment, Turn

STRUCTURE = "general"  # tuned on neither Wizard nor CMU_DoG, so it favours neither


@dataclass(frozen=True)
class Opinions:
    """One source's probabilities: of a boundary at each gap, and of each of MODULES at each word."""

    boundaries: list[float]
    modules: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Witnesses:
    """The models that have a say in reading. It keeps nothing about a response."""

    models: Models

    @cached_property
    def family(self) -> Family:
        return checkpoints.family_of(STRUCTURE)

    @cached_property
    def styles(self) -> list[str]:
        return [name for name in STYLES if name in checkpoints.available("style", self.family)]

    @property
    def encoder(self) -> GapEncoder:
        return self.models.once("gap encoder", lambda: GapEncoder(self.models))

    @property
    def probe(self) -> Probe:
        return self.models.once("probe", Probe.load)

    def evidence(self, turn: Turn) -> Evidence:
        found = self.unchecked(turn)
        return replace(found, stated=self._stated(found))

    def unchecked(self, turn: Turn, by_probe: Sequence[float] | None = None) -> Evidence:
        """All that the ranker has weights for. `by_probe` stands in for texts that the probe has seen."""
        text, probe, encoder, posterior = turn.response, self.probe, self.encoder, self._posterior()
        with between_graphs():
            by_probe = probe.boundary.probabilities(encoder, text) if by_probe is None else by_probe
            changes, by_word = probe.module(encoder, turn)
            opinions = self._opinions(posterior, text)
        boundaries = {
            PROBE: _between_real_words(text, by_probe),
            POSTERIOR: opinions.boundaries,
            CLAUSES: clause_breaks(text),
        }
        if knowledge_words(turn.knowledge):
            boundaries[CHANGES] = _between_real_words(text, changes)
        spans = sorted({span for cuts in chain(*candidate_cuts(boundaries)) for span in pairwise(cuts)})
        labels = dict(zip(spans, self._labels(turn, spans), strict=True))
        return Evidence(turn, MODULES, boundaries, {PROBE: by_word, POSTERIOR: opinions.modules}, labels)

    def prior(self, turn: Turn) -> Opinions:
        """It takes a pass through the whole generator, so it explains a reading and has no say in it."""
        generator = self.models.generator(STRUCTURE, self.styles, self.family)
        return self._opinions(generator, turn.response, self._source(turn))

    def weak_labels(
        self, turns: Sequence[Turn], starts: Sequence[Sequence[int]]
    ) -> list[tuple[Segment, ...]]:
        return label_modules(turns, starts, sentiments(self.models.classifier(SENTIMENT.name)))

    def _posterior(self) -> Generator:
        """A generator that cannot write: the posterior needs none of the base's layers."""

        def load() -> Generator:
            base = self.models.base(self.family)
            checkpoints.find("structure", STRUCTURE, self.family).load_into(structure := Structure(base))
            return Generator(base, structure, {s: self.models.style(s, self.family) for s in self.styles})

        return self.models.once("posterior", load)

    def _opinions(self, generator: Generator, text: str, source: Source | None = None) -> Opinions:
        """The generator's scores, from tokens to words. It reads the words with single spaces between."""
        text = " ".join(text.split())
        scores = score(generator, self.models.tokens_of(self.family), text, source)
        last = len(scores.starts) - 1  # a word may have no token
        firsts = [0, *(min(bisect_left(scores.starts, offset), last) for offset in word_offsets(text)[1:-1])]
        boundaries = _between_real_words(text, [scores.boundary[token - 1] for token in firsts[1:]])
        named = (dict(zip(generator.module_names, scores.modules[token], strict=True)) for token in firsts)
        return Opinions(boundaries, [[own.get(module, 0.0) for module in MODULES] for own in named])

    def _source(self, turn: Turn) -> Source:
        """The encoder takes only so much: the knowledge sentence nearest the response, and one utterance."""
        every = sentences(turn.knowledge)
        nearest = [every[i] for i in nearest_first(every, turn.response)[:1]]
        return self.models.tokens_of(self.family).source(nearest, [t[-1000:] for t in turn.context[-1:]])

    def _labels(self, turn: Turn, spans: Sequence[tuple[int, int]]) -> list[str]:
        """The rule looks only at a segment's own words, so each is given only those of the knowledge."""
        if not (known := knowledge_words(turn.knowledge)):
            return [CONTEXT] * len(spans)
        offsets = word_offsets(turn.response)
        pieces = [turn.response[offsets[first] : offsets[end]] for first, end in spans]
        alone = [Turn(knowledge=tuple(vocabulary([piece]) & known), response=piece) for piece in pieces]
        return [segment.module for (segment,) in self.weak_labels(alone, [[0]] * len(alone))]

    def _stated(self, evidence: Evidence) -> frozenset[int]:
        """The words of the likely segments that the knowledge supports.

        A bare yes or no is left out, and so is a remark on a fact that another segment states in a style.
        """
        cuts, turn = blended_cuts(evidence.boundaries), evidence.turn
        segments = evidence.segments(cuts, [evidence.likeliest_over(PROBE, *s) for s in pairwise(cuts)])
        (checked,) = check(self.models, [(turn, segments)])
        found = list(zip(pairwise(cuts), segments, checked.supports, strict=False))
        styled = {support.evidence for _, segment, support in found if segment.module in STYLES}
        stated: set[int] = set()
        for span, segment, support in found:
            text = turn.response[segment.start : segment.end].strip()
            remark = segment.module == CONTEXT and support.evidence in styled
            bare = len(content_words(text)) <= 2 * bool(commitment(text))
            if support.verdict == SUPPORTED and not (remark or bare):
                stated.update(range(*span))
        return frozenset(stated)


def nearest_first(texts: Sequence[str], response: str) -> list[int]:
    """The texts' indices, by how many content words each shares with the response."""
    used = vocabulary([response])
    return sorted(range(len(texts)), key=lambda i: -len(used & vocabulary([texts[i]])))


def _between_real_words(text: str, boundaries: Sequence[float]) -> list[float]:
    return [0.0 if is_loose_mark(word) else p for word, p in zip(text.split()[1:], boundaries, strict=True)]
