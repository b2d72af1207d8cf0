"""Asking the checker and the style's classifier about a reply's candidates."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from pipeline.decoding.writer import Writer
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.knowledge.support import check
from pipeline.ranking.writing.features import Brief, Written
from pipeline.turns import AUTO, CONTEXT, DEFAULT_STRUCTURE, PLAIN, Segment


def examine(models: Models, writers: Sequence[Writer], brief: Brief) -> list[Written]:
    """The first writer's steering says which styles are wanted."""
    texts = [
        (w.text(), w.segments(), (*(step.log_probability for step in w.steps), w.ending_log_probability))
        for w in writers
    ]
    steering = writers[0].steering
    return examine_texts(models, texts, brief, steering.plan or [steering.style], steering.strength)


def examine_texts(
    models: Models, texts: Sequence[tuple[str, tuple[Segment, ...], tuple[float, ...]]], brief: Brief,
    modules: Sequence[str], strength: float = 1.0,
) -> list[Written]:  # fmt: skip
    """Each text comes with its segments and its log-probabilities. `modules` are those asked for."""
    checked = check(models, [(replace(brief.turn, response=text), segments) for text, segments, _ in texts])
    candidates = [Written(*own, verdicts) for own, verdicts in zip(texts, checked, strict=True)]
    styles = sorted(set(modules) - {CONTEXT, PLAIN, AUTO})
    if not styles or not brief.turn.knowledge:
        return candidates
    # One style is judged on the whole reply; of several, each on its own segments.
    columns = [
        style_confidence(models, s, [" ".join(c.pieces(s)) if styles[1:] else c.text for c in candidates])
        for s in styles
    ]
    fading = min(strength, 1.0) ** 2  # or ranking would undo a lowered strength
    return [
        replace(candidate, style_confidence=fading * fmean(row))
        for candidate, row in zip(candidates, zip(*columns, strict=True), strict=True)
    ]


def style_confidence(models: Models, style: str, texts: Sequence[str]) -> list[float]:
    """By the classifier that labelled the style; without one, by the style's own posterior."""
    if classifier := checkpoints.find("style", style).card().classifier:
        return models.classifier(classifier.model).confidence(texts, classifier.label)
    family = checkpoints.family_of(DEFAULT_STRUCTURE, [style])
    generator, confidences = models.generator(DEFAULT_STRUCTURE, [style], family), []
    for text in texts:
        rows = score(generator, models.tokens_of(family), text).modules if text.strip() else ()
        confidences.append(sum(own for _, _, own in rows) / (sum(1 - context for context, _, _ in rows) or 1))
    return confidences
