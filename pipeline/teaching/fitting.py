"""Fitting a structure or a style to a user's examples."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import checkpoints
from pipeline.generator.base import Base
from pipeline.generator.fast.graphs import merged
from pipeline.generator.latents import openings
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Tokens
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.frames import BARE
from pipeline.teaching.practice import practice
from pipeline.training import answers, loop, questions
from pipeline.training.examples import Example, Progress, spell
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import CONTEXT, PLAIN

BATCH = 6
STRUCTURE_RATE, STRUCTURE_READINGS = 6e-4, 240  # readings: how many examples training sees, repeats included
STYLE_RATE, TUNING_RATE = 3e-3, 6e-4  # of new adapters, and of a copy of a shipped style's
MOST_EPOCHS = 8
RECOGNITION_STEPS = 60


@dataclass(frozen=True)
class Fitting:
    assignment: Assignment
    tokens: Tokens
    progress: Progress
    on_loss: Callable[[float], None]

    def structure(self, examples: Sequence[Example]) -> tuple[Structure, Settings]:
        """Section 4.3: fine-tune all of the parent."""
        base, structure = self._parent()
        generator = Generator(structure.applied_to(base), structure, {})
        epochs = min(max(STRUCTURE_READINGS / len(examples), 1), MOST_EPOCHS) * self.assignment.effort
        return structure, self._fit(generator, structure, examples, epochs, STRUCTURE_RATE)

    def style(self, readings: Sequence[Example], start: str | None = None) -> tuple[Style, Settings]:
        """Adapters under the frozen parent: new ones, or a copy of those of the style `start`."""
        base, structure = self._parent()
        style = Style(base)
        if start:
            rate = style.log_rate.clone()
            checkpoints.find("style", start, checkpoints.family_of(self.assignment.parent)).load_into(style)
            style.log_rate = rate
        else:  # the frozen priors know no new module, and would end its segments in the middle of a phrase
            style.embedding.data.copy_(structure.prior.module_embedding[1])
        generator = Generator(merged(base, structure), structure, {self.assignment.name: style})
        settings = self._fit(generator, style, readings, 1, TUNING_RATE if start else STYLE_RATE)
        self._recognise(generator, readings, random.Random(self.assignment.seed))
        return style, settings

    def _parent(self) -> tuple[Base, Structure]:
        """On a base of its own, since training changes the one that it is given."""
        torch.manual_seed(self.assignment.seed)
        parent = checkpoints.find("structure", self.assignment.parent)
        base = parent.family.base()
        parent.load_into(structure := Structure(base))
        return base, structure

    def _fit(
        self, generator: Generator, part: Structure | Style, examples: Sequence[Example], epochs: float,
        rate: float,
    ) -> Settings:  # fmt: skip
        settings = Settings(epochs, rate, BATCH, warm_up=1.0, elbo_share=0.0, seed=self.assignment.seed)
        Trainer(generator, [part], self.tokens, False, self.progress, self.on_loss).fit(examples, settings)
        return settings

    def _recognise(self, generator: Generator, styled: Sequence[Example], rng: random.Random) -> None:
        """Train the style's posterior to tell it from other replies, since it ranks the candidates.

        This needs no pass through the base model, so the other replies cost next to nothing.
        """
        others = [BARE.around(own, PLAIN) for own in practice(60, rng)]
        others += rng.sample(questions.written(answers.turns("dev")), 60)
        for turn in dict.fromkeys(example.turn for example in rng.sample(styled, min(len(styled), 120))):
            others += [Example.joined(turn, [(text, PLAIN)]) for text in turn.knowledge[:1]]
            others += [Example.joined(turn, [(text, CONTEXT)]) for text in turn.context[-1:]]
        sides = [[spell(e, self.tokens, generator.module_names) for e in side] for side in (styled, others)]

        def loss_at(step: int) -> Tensor:
            rows = [spelt for side in sides for spelt in rng.choices(side, k=12)]

            def padded(field: str, value: int) -> Tensor:
                return pad_sequence([torch.tensor(getattr(r, field)) for r in rows], True, value).to(
                    loop.device()
                )

            reply, is_styled = padded("reply", self.tokens.pad), padded("modules", 0) == 2
            _, logits = generator.posterior(reply, (reply != self.tokens.pad).sum(1))
            odds = logits[..., 2] - logits[..., :2].logsumexp(-1)
            weights = (openings(padded("boundaries", 0)) + 0.1) * (reply != self.tokens.pad)
            return F.binary_cross_entropy_with_logits(
                odds, is_styled.float(), weights, reduction="sum"
            ) / len(rows)

        posterior = generator.styles[0].posterior.requires_grad_(True).train()
        loop.optimise(
            dict(posterior.named_parameters()), loss_at, RECOGNITION_STEPS, 5e-3, self.assignment.seed,
            lambda step, _: self.progress("Learning to recognise the style", step, RECOGNITION_STEPS),
        )  # fmt: skip
        posterior.eval()
