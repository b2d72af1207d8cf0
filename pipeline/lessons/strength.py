"""Lesson 3: one turn in each sentiment, at every strength of the adapters."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import nn

from pipeline.decoding.batch import decode
from pipeline.decoding.constraints import shortlist
from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.decoding.writer import Writer
from pipeline.generator.model import Generator
from pipeline.generator.models import Models
from pipeline.lessons.examples import STRENGTHS
from pipeline.lessons.tracing import token_name
from pipeline.maxent import Ranker
from pipeline.replying import Attempt
from pipeline.turns import Turn

SENTIMENTS = ("positive", "negative")
STEM = "It's a really"  # after which either sentiment may follow
SHOWN = 5  # next words

Curves = Mapping[str, tuple[float, ...]]  # a word's probability at each of STRENGTHS


@dataclass(frozen=True)
class Sweep:
    replies: Mapping[str, tuple[Reply, ...]]  # by sentiment, one for each of STRENGTHS
    next_words: Mapping[str, Curves]  # by sentiment, after STEM
    adapter_weights: int  # of one style
    base_weights: int


def sweep(models: Models, turn: Turn) -> Sweep:
    """All in one batch. Decoding is greedy, so neither chance nor the ranker has a hand in what changes."""
    attempts = [
        Attempt.at(models, Request(turn, SENTIMENTS, Controls(decoding="greedy", strength=strength)))
        for strength in STRENGTHS
    ]
    generator = models.generator(styles=SENTIMENTS)
    for _ in decode(generator, [line.writers[0] for attempt in attempts for line in attempt.lines]):
        pass
    by_strength = [attempt.replies(Ranker({})) for attempt in attempts]
    return Sweep(
        dict(zip(SENTIMENTS, zip(*by_strength, strict=True), strict=True)),
        {line.styles[0]: next_words(generator, line.writers[0]) for line in attempts[0].lines},
        _size(generator.styles[0].adapters),
        _size(models.base(attempts[0].lines[0].family)),
    )


@torch.inference_mode()
def next_words(generator: Generator, writer: Writer) -> Curves:
    """What the writer's style would put after STEM: the tokens that are likeliest at some strength."""
    ids = torch.tensor([[*generator.prefix, *writer.tokens.ids(STEM)]] * len(STRENGTHS))
    positions = torch.arange(ids.shape[1]).expand_as(ids)
    gates = torch.zeros(*ids.shape, len(generator.module_names))
    gates[..., generator.module_names.index(writer.steering.style)] = torch.tensor(STRENGTHS)[:, None]
    states, _ = generator.read(ids, positions, generator.remember(generator.encode([writer.source])), gates)
    listed = shortlist(generator, writer.tokens, writer.source, writer.steering).nonzero().squeeze(1)
    probabilities = generator.output_layer(listed)(states[:, -1].contiguous()).softmax(-1)
    best = probabilities.amax(0).topk(SHOWN).indices
    return {
        token_name(writer.tokens.text([int(listed[i])])): tuple(probabilities[:, i].tolist()) for i in best
    }


def _size(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())
