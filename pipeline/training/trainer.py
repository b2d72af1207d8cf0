"""Training a structure, styles, or both at once, on weakly labelled examples."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import objective
from pipeline.generator.adapters import WithDelta
from pipeline.generator.model import Encoded, Generator, Structure, Style
from pipeline.generator.objective import Batch
from pipeline.generator.tokens import Source, Tokens
from pipeline.store import cache
from pipeline.training import loop
from pipeline.training.examples import Example, Progress, Spelt, collate, epoch, silent, spell

COMMON_TOKENS = 4000  # a vocabulary is sorted by frequency; every structure may write these
ROWS = 16  # replies in one pass through the decoder; a larger batch is divided by length
USUAL_WEIGHT = 0.1  # the spread of a matrix for which the rates are meant
VOICE_GAIN = 4.0  # a voice's rate, over the spread of the embeddings that it is added to


@dataclass(frozen=True)
class Settings:
    epochs: float
    rate: float = 1e-3
    batch: int = 16
    warm_up: float = 0.4  # the share of the steps that use the weak labels alone
    elbo_share: float = 0.25  # after those, the share of decoder passes that are trained with the ELBO
    seed: int = 0
    encoder: bool = False  # whether a structure's deltas of the encoder learn too
    stop: float = 1.0  # the share of the steps that are taken; the rest of the decay is left to a later pass
    decay: float = 1.0  # the share of the rate that is lost on the way


@dataclass(frozen=True)
class Trainer:
    """Trains `parts`, among the generator's structure and styles. All else stays frozen."""

    generator: Generator
    parts: Sequence[Structure | Style]
    tokens: Tokens
    resumable: bool = False
    progress: Progress = silent
    on_loss: Callable[[float], None] = field(default=lambda loss: None)

    def __post_init__(self) -> None:
        self.generator.requires_grad_(False)
        loop.for_training(self.generator.base)
        self.generator.to(loop.device())

    def fit(self, examples: Sequence[Example], settings: Settings) -> None:
        spelt = self.spelt(examples)
        self._learn_words(spelt)
        words, rng = self.words(), random.Random(settings.seed)
        batches = [b for _ in range(math.ceil(settings.epochs)) for b in epoch(spelt, settings.batch, rng)]
        steps = math.ceil(len(batches) * settings.epochs / math.ceil(settings.epochs))
        encode = self.generator.encode if settings.encoder else remembering(self.generator.encode)

        def loss_at(step: int) -> Tensor:
            chosen = [spelt[row] for row in batches[step]]
            share = settings.elbo_share if step >= settings.warm_up * steps else 0.0
            losses = []
            for _, batch, requested in self.passes(chosen, encode):
                sampled = (torch.rand(1, device=requested.device) < share).expand(len(requested))
                terms = objective.terms(
                    self.generator, batch, sampled, 1 - 0.5 * step / steps, requested, words
                )
                losses.append(objective.losses(terms, sampled).sum())
            return torch.stack(losses).sum() / sum(len(example.reply) for example in chosen)

        self.optimise(loss_at, steps, settings, spelt)

    def spelt(self, examples: Sequence[Example]) -> list[Spelt]:
        return [spell(example, self.tokens, self.generator.module_names) for example in examples]

    def words(self) -> Tensor:
        """Those that the structure or any style may write."""
        words = self.generator.structure.words.clone()
        for style in self.generator.styles:
            words |= style.words
        return words

    def optimise(
        self, loss_at: Callable[[int], Tensor], steps: int, settings: Settings, data: object
    ) -> None:
        """`data` is what the loss is made from, and names the run for resuming."""

        def on_step(step: int, loss: float) -> None:
            self.on_loss(loss)
            self.progress("Training", step, steps)

        trained = nn.ModuleList(self.parts).requires_grad_(True).train()
        for weight in () if settings.encoder else self.generator.structure.encoder_weights():
            weight.requires_grad_(False)
        weights = {name: weight for name, weight in trained.named_parameters() if weight.requires_grad}
        start = [round(float(weight.detach().sum()), 2) for weight in weights.values()]
        resume = cache.entry("resume", data, settings, start) if self.resumable else None
        loop.optimise(
            weights, loss_at, steps, settings.rate, settings.seed, on_step, resume, self._gains(weights),
            settings.stop, settings.decay,
        )  # fmt: skip
        trained.requires_grad_(False).eval()
        if resume:
            resume.unlink(missing_ok=True)

    def score(self, examples: Sequence[Example]) -> dict[str, float]:
        """Perplexity over the whole vocabulary: given the weak labels, and as the ELBO bounds it."""
        (given, lengths), (bound, _) = (self.surprise(examples, labelled) for labelled in (True, False))
        return {
            "replies": len(lengths),
            "perplexity_given_labels": round(math.exp(sum(given) / sum(lengths)), 2),
            "perplexity_bound": round(math.exp(sum(bound) / sum(lengths)), 2),
        }

    @torch.no_grad()
    def surprise(self, examples: Sequence[Example], labelled: bool) -> tuple[list[float], list[int]]:
        """Each response's nats and tokens: minus its likelihood given its labels, or else minus its ELBO."""
        spelt = self.spelt(examples)
        self.generator.eval()
        torch.manual_seed(0)
        nats: dict[Spelt, float] = {}
        with loop.mixed_precision():
            for rows in epoch(spelt, 2 * ROWS, random.Random(0)):
                for own, batch, requested in self.passes([spelt[row] for row in rows], self.generator.encode):
                    sampled = torch.full((len(own),), not labelled, device=requested.device)
                    terms = objective.terms(self.generator, batch, sampled, 1, requested)
                    nats |= zip(own, (-(terms.likelihood if labelled else terms.elbo)).tolist(), strict=True)
        return [nats[example] for example in spelt], [len(example.reply) for example in spelt]

    def passes(
        self, examples: Sequence[Spelt], encode: Callable[[Sequence[Source]], Encoded]
    ) -> Iterator[tuple[Sequence[Spelt], Batch, Tensor]]:
        """Replies of like length, their batch and their requested modules. Each source is encoded once."""
        sources = list(dict.fromkeys(example.source for example in examples))
        encoded = encode(sources)
        memory = self.generator.remember(encoded)
        by_length = sorted(examples, key=lambda example: len(example.reply))
        size = math.ceil(len(examples) / math.ceil(len(examples) / ROWS))
        for own in (by_length[first : first + size] for first in range(0, len(examples), size)):
            rows = [sources.index(example.source) for example in own]
            batch = collate(own, encoded.rows(rows), self.tokens, memory.rows(rows))
            yield own, batch, batch.reply.new_tensor([example.requested for example in own])

    def _learn_words(self, spelt: Sequence[Spelt]) -> None:
        """Add the tokens that the examples write without copying them, to the first part that learns."""
        for example in spelt:
            self.parts[0].words[list(set(example.reply) - set(example.source.ids))] = True
        self.generator.structure.words[:COMMON_TOKENS] = True

    def _gains(self, weights: dict[str, nn.Parameter]) -> dict[str, Tensor | float]:
        """T5's matrices differ a hundredfold in size, so a row of a delta learns in proportion to its own."""
        gains: dict[Tensor | None, Tensor | float] = {
            layer.delta.up: layer.frozen.weight.float().std(1, keepdim=True) / USUAL_WEIGHT
            for layer in self.generator.modules()
            if isinstance(layer, WithDelta) and layer.delta.up.requires_grad
        }
        spread = float(self.generator.embedding.weight[:COMMON_TOKENS].std())
        gains |= {style.voice: VOICE_GAIN * spread for style in self.generator.styles}
        return {name: gains[weight] for name, weight in weights.items() if weight in gains}


def remembering(encode: Callable[[Sequence[Source]], Encoded]) -> Callable[[Sequence[Source]], Encoded]:
    """A frozen encoder reads each source once."""
    states: dict[Source, Tensor] = {}

    def recall(sources: Sequence[Source]) -> Encoded:
        if new := [source for source in sources if source not in states]:
            for source, padded in zip(new, encode(new).states, strict=True):
                states[source] = padded[: len(source.ids)].half()
        return Encoded.of(sources, pad_sequence([states[source] for source in sources], True).float())

    return recall
