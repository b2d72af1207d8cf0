"""Lesson 3: one turn in each sentiment, at every strength of the adapters."""

from collections.abc import Mapping
from dataclasses import dataclass

from torch import nn

from pipeline.generator.decoding import decode
from pipeline.generator.models import Models
from pipeline.lessons.examples import STRENGTHS
from pipeline.maxent import Ranker
from pipeline.ranking.writing import Attempt, style_confidence
from pipeline.replies import Controls, Reply, Request
from pipeline.turns import Turn

SENTIMENTS = ("positive", "negative")


@dataclass(frozen=True)
class Sweep:
    """`replies` and `positivity` hold, for each sentiment, one value for each of STRENGTHS."""

    replies: Mapping[str, tuple[Reply, ...]]
    positivity: Mapping[str, tuple[float, ...]]  # by the classifier that labelled the training data
    adapter_weights: int  # of one style
    base_weights: int


def sweep(models: Models, turn: Turn) -> Sweep:
    """All in one batch. Decoding is greedy, so neither chance nor the ranker has a hand in what changes."""
    attempts = [
        Attempt.at(models, Request(turn, SENTIMENTS, Controls(decoding="greedy", strength=strength)))
        for strength in STRENGTHS
    ]
    generator = attempts[0].generator
    for _ in decode(generator, [writer for attempt in attempts for writer in attempt.all_writers]):
        pass
    by_strength = [attempt.replies(Ranker({})) for attempt in attempts]
    replies = dict(zip(SENTIMENTS, zip(*by_strength, strict=True), strict=True))
    positivity = {
        style: tuple(style_confidence(models, SENTIMENTS[0], [reply.text for reply in row]))
        for style, row in replies.items()
    }
    return Sweep(replies, positivity, _size(generator.styles[0].adapters), _size(models.bart))


def _size(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())
