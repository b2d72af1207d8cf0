"""From a request to its replies: select the knowledge, write candidates, and rank them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from pipeline.decoding.batch import decode
from pipeline.decoding.replies import Candidate, Controls, Reply, Request, Token
from pipeline.decoding.writer import Steering, Writer
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.model import Generator
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.knowledge import selection
from pipeline.knowledge.findings import Selection, Sentence
from pipeline.maxent import Ranker
from pipeline.pretrained.hub import RELEVANCE
from pipeline.ranking import directions
from pipeline.ranking.writing.features import Written, candidate_features
from pipeline.text.language import require_english
from pipeline.text.measures import shares
from pipeline.text.sentences import sentences
from pipeline.text.words import unsupported
from pipeline.turns import AUTO, CONTEXT, PLAIN, Turn

PLAIN_CANDIDATES = 12  # plain replies differ most from one another, so they gain most from a wider choice
STYLED_CANDIDATES = 6


def shipped_ranker(models: Models) -> Ranker:
    return models.once("ranker", directions.load)


def select(models: Models, turn: Turn) -> Selection:
    texts = sentences(turn.knowledge)
    if len(texts) < 2:
        return Selection(tuple(Sentence(text, 1.0, True) for text in texts), len(texts))
    ranker = models.once("selector", lambda: Ranker.load(selection.WEIGHTS))
    return selection.select(texts, turn.context, models.classifier(RELEVANCE.name), ranker)


@dataclass(frozen=True)
class Attempt:
    """A request with its knowledge selected, and its writers ready: for each style, the candidates."""

    models: Models
    request: Request
    generator: Generator
    selection: Selection
    read: Turn  # what the generator reads of the request's turn
    writers: tuple[tuple[Writer, ...], ...]

    @classmethod
    def at(cls, models: Models, request: Request) -> "Attempt":
        controls = request.controls
        turn = Turn(_valid(request.turn.context), _valid(request.turn.knowledge))
        require_english(turn)
        if AUTO in controls.plan:
            raise SegueError(f"a plan names modules, and '{AUTO}' is not one")
        steerings = [
            Steering(style, controls.strength, controls.knowledge_bias, controls.plan, request.kept)
            for style in request.styles
        ]
        known = list(checkpoints.available("style"))
        needed = dict.fromkeys(name for steering in steerings for name in steering.styles(known))
        generator = models.generator(controls.structure, list(needed))

        chosen = select(models, turn)
        source = models.tokens.source(chosen.selected, [utterance[-2000:] for utterance in turn.context])
        if not source.has_knowledge and set(controls.plan) - {CONTEXT}:
            raise SegueError(
                "without knowledge only the context module can speak: add some, or drop the plan"
            )
        writers = tuple(
            tuple(Writer(models.tokens, source, steering, seed) for seed in _seeds(controls, steering.style))
            for steering in steerings
        )
        return cls(models, request, generator, chosen, Turn(turn.context, chosen.selected), writers)

    @property
    def all_writers(self) -> list[Writer]:
        return [writer for writers in self.writers for writer in writers]

    def drafts(self) -> tuple[Reply, ...]:
        return tuple(self._draft(writers[0]) for writers in self.writers)

    def replies(self, ranker: Ranker) -> tuple[Reply, ...]:
        """Once every writer has finished."""
        if self.request.controls.decoding != "ranked":
            return tuple(self._reply(writers[0]) for writers in self.writers)
        return tuple(self._best(writers, ranker) for writers in self.writers)

    def written(self, writers: Sequence[Writer]) -> list[Written]:
        """One style's candidates, with what the models make of each."""
        candidates = [
            Written(
                w.text(),
                w.segments(),
                tuple(s.log_probability for s in w.steps if not s.module_probabilities),
            )
            for w in writers
        ]
        steering = writers[0].steering
        asked = steering.plan if steering.plan and steering.kept is None else (*steering.plan, steering.style)
        styles = sorted(set(asked) - {CONTEXT, PLAIN, AUTO})
        if not styles or not writers[0].source.has_knowledge:
            return candidates
        # One style is judged on the whole reply; of several, each on its own segments.
        columns = [
            style_confidence(
                self.models, s, [" ".join(c.pieces(s)) if styles[1:] else c.text for c in candidates]
            )
            for s in styles
        ]
        fading = min(steering.strength, 1.0) ** 2  # or ranking would undo a lowered strength
        return [
            replace(candidate, style_confidence=fading * fmean(row))
            for candidate, row in zip(candidates, zip(*columns, strict=True), strict=True)
        ]

    def _best(self, writers: Sequence[Writer], ranker: Ranker) -> Reply:
        written = self.written(writers)
        features = candidate_features(written, self.read)
        probability = dict(zip(features, ranker.probabilities(list(features.values())), strict=True))
        order = sorted(features, key=lambda i: -probability[i])
        listed = tuple(
            Candidate(written[i].text, written[i].segments, probability[i], features[i]) for i in order
        )
        return replace(self._reply(writers[order[0]]), candidates=listed)

    def _draft(self, writer: Writer) -> Reply:
        text, segments, source = writer.text(), writer.segments(), writer.source
        notes = {
            "There is no knowledge, so only the context module speaks.": not source.has_knowledge,
            "The model reads only the start of the selected knowledge.": source.knowledge_cut,
            "The model reads only the end of the conversation.": source.context_cut,
        }
        knowledge = self.request.turn.knowledge if self.selection.total else ()
        return Reply(
            self.request, writer.steering.style, text, segments, shares(text, segments, knowledge),
            self.selection, tuple(note for note, applies in notes.items() if applies), draft=True,
        )  # fmt: skip

    def _reply(self, writer: Writer) -> Reply:
        draft, offsets = self._draft(writer), writer.offsets()
        tokens = tuple(
            Token(
                start, end, step.module, math.exp(step.log_probability), step.boundary_probability,
                step.adapter_effect, step.module_probabilities,
            )
            for step, start, end in zip(writer.steps, offsets, [*offsets[1:], len(draft.text)], strict=True)
        )  # fmt: skip
        sources = self.request.turn.knowledge + self.request.turn.context
        return replace(draft, draft=False, tokens=tokens, unsupported=tuple(unsupported(draft.text, sources)))


def style_confidence(models: Models, style: str, texts: Sequence[str]) -> list[float]:
    """By the classifier that labelled the style; without one, by the style's own posterior."""
    if classifier := checkpoints.find("style", style).card().get("classifier"):
        return models.classifier(classifier["model"]).confidence(texts, classifier["label"])
    generator = models.generator(styles=[style])
    confidences = []
    for text in texts:
        scores = score(generator, models.tokens, text)
        starts = scores.likely_starts()
        opening = [
            row[2] for start, row in zip(scores.starts, scores.modules, strict=True) if start in starts
        ]
        confidences.append(max(opening, default=0.0))
    return confidences


def write(
    models: Models, ranker: Ranker, request: Request, drafts: bool = True
) -> Iterator[tuple[Reply, ...]]:
    """A reply for each style: drafts whenever they have grown, and last the finished ones."""
    attempt = Attempt.at(models, request)
    shown = 0
    for _ in decode(attempt.generator, attempt.all_writers):
        if drafts and (length := sum(len(writers[0].steps) for writers in attempt.writers)) > shown:
            shown = length
            yield attempt.drafts()
    yield attempt.replies(ranker)


def _seeds(controls: Controls, style: str) -> Sequence[str | None]:
    """One for each candidate; None is greedy. A sampled reply is the first of the ranked candidates."""
    if controls.decoding == "greedy":
        return [None]
    ranked = PLAIN_CANDIDATES if style == PLAIN or controls.plan else STYLED_CANDIDATES
    name = "plan" if controls.plan else style
    return [f"{controls.seed} {name} {n}" for n in range(ranked if controls.decoding == "ranked" else 1)]


def _valid(texts: Sequence[str]) -> tuple[str, ...]:
    """Without blank texts, and without the lone surrogates that JSON and shells can carry."""
    return tuple(text.encode(errors="ignore").decode() for text in texts if text.strip())
