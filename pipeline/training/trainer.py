"""Training one structure or one style on weakly labelled examples."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from pipeline.generator import objective
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.objective import Batch
from pipeline.generator.tokens import Tokens
from pipeline.training import loop
from pipeline.training.examples import (
    STATES,
    Example,
    Progress,
    Spelt,
    collate,
    encoder_states,
    epoch,
    silent,
    spell,
)

COMMON_TOKENS = 4000  # BART's vocabulary is sorted by frequency; every structure may write these


@dataclass(frozen=True)
class Settings:
    epochs: float
    rate: float = 1e-3
    batch: int = 16
    warm_up: float = 0.4  # the share of the steps that use the weak labels alone
    elbo_share: float = 0.25  # after those, the share of rows that are trained with the ELBO
    seed: int = 0


@dataclass(frozen=True)
class Trainer:
    """Trains `part`, which is the generator's structure or its only style. All else stays frozen."""

    generator: Generator
    part: Structure | Style
    tokens: Tokens
    cache: Path | None = None  # a folder for encoder states and for resuming
    progress: Progress = silent
    on_loss: Callable[[float], None] = field(default=lambda loss: None)

    def __post_init__(self) -> None:
        self.generator.requires_grad_(False)
        self.part.requires_grad_(True)
        loop.for_training(self.generator.encoder)
        loop.for_training(self.generator.decoder)
        self.generator.to(loop.device())

    @property
    def requested(self) -> int:
        return len(self.generator.module_names) - 1

    def fit(self, examples: Sequence[Example], settings: Settings) -> None:
        spelt, batch_of = self._prepare(examples)
        self._learn_words(spelt)
        words = self.generator.structure.words | self.part.words
        rng = random.Random(settings.seed)
        batches = [b for _ in range(math.ceil(settings.epochs)) for b in epoch(spelt, settings.batch, rng)]
        steps = math.ceil(len(batches) * settings.epochs / math.ceil(settings.epochs))

        def loss_at(step: int) -> Tensor:
            batch = batch_of(batches[step])
            share = settings.elbo_share if step >= settings.warm_up * steps else 0.0
            sampled = torch.rand(len(batch.reply), device=batch.reply.device) < share
            temperature = 1 - 0.5 * step / steps
            parts = objective.terms(self.generator, batch, sampled, temperature, self.requested, words)
            return objective.loss(parts, sampled, batch)

        def on_step(step: int, loss: float) -> None:
            self.on_loss(loss)
            self.progress("Training", step, steps)

        resume = self.cache and self.cache / f"resume-{self._fingerprint(spelt, settings)}.safetensors"
        self.part.train()
        weights = dict(self.part.named_parameters())
        loop.optimise(weights, loss_at, steps, settings.rate, settings.seed, on_step, resume)
        self.part.eval()
        if resume:
            resume.unlink(missing_ok=True)

    def score(self, examples: Sequence[Example]) -> dict[str, float]:
        """Perplexity over the whole vocabulary: given the weak labels, and as the ELBO bounds it."""
        (given, lengths), (bound, _) = (self.surprise(examples, labelled) for labelled in (True, False))
        return {
            "turns": len(lengths),
            "perplexity_given_labels": round(math.exp(sum(given) / sum(lengths)), 2),
            "perplexity_bound": round(math.exp(sum(bound) / sum(lengths)), 2),
        }

    @torch.no_grad()
    def surprise(self, examples: Sequence[Example], labelled: bool) -> tuple[list[float], list[int]]:
        """Each response's nats and tokens: minus its likelihood given its labels, or else minus its ELBO."""
        spelt, batch_of = self._prepare(examples)
        self.generator.eval()
        torch.manual_seed(0)
        nats: dict[int, float] = {}
        for rows in epoch(spelt, 16, random.Random(0)):
            batch = batch_of(rows)
            sampled = torch.full((len(rows),), not labelled, device=batch.reply.device)
            with loop.mixed_precision():
                terms = objective.terms(self.generator, batch, sampled, 1, self.requested)
            nats |= zip(rows, (-(terms.likelihood if labelled else terms.elbo)).tolist(), strict=True)
        return [nats[row] for row in range(len(spelt))], [len(example.reply) for example in spelt]

    def _prepare(self, examples: Sequence[Example]) -> tuple[list[Spelt], Callable[[list[int]], Batch]]:
        spelt = [spell(example, self.tokens, self.generator.module_names) for example in examples]
        with loop.mixed_precision():
            sources = [example.source for example in spelt]
            store = self.cache and self.cache / STATES
            states = encoder_states(self.generator.encode, sources, store, self.progress)

        def batch_of(rows: list[int]) -> Batch:
            chosen = [spelt[row] for row in rows]
            return collate(
                chosen, [states[e.source.ids] for e in chosen], self.tokens.opens_word, loop.device()
            )

        return spelt, batch_of

    def _learn_words(self, spelt: Sequence[Spelt]) -> None:
        """Add the tokens that the examples write without copying them; in a big corpus, more than once."""
        counts = Counter(token for e in spelt for token in set(e.reply) - set(e.source.ids))
        least = 2 if len(spelt) > 1000 else 1
        self.part.words[[token for token, count in counts.items() if count >= least]] = True
        self.generator.structure.words[:COMMON_TOKENS] = True

    def _fingerprint(self, spelt: Sequence[Spelt], settings: Settings) -> str:
        """A run resumes only with the same examples, settings and starting weights."""
        start = [round(float(weight.detach().sum()), 3) for weight in self.part.parameters()]
        return hashlib.sha1(repr((spelt, settings, start)).encode()).hexdigest()[:16]
