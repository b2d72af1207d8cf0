"""What the paper compares: Segue's recipes, and the same without the latents or the ELBO.

Every variant has the same examples, steps and rates. Their weights stay in the cache.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from safetensors.torch import load, save
from torch import nn

from pipeline.generator.base import Base
from pipeline.generator.families import BART, FLAN, Family
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import BartTokens, Source, T5Tokens, Tokens
from pipeline.store import cache
from pipeline.training import recipes
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example
from pipeline.training.trainer import Trainer
from pipeline.turns import CONTEXT, PLAIN, Turn

SEGUE, WEAK_LABELS, PLAIN_BART, PLAIN_FLAN = "Segue", "weak labels alone", "plain BART", "plain Flan-T5"


class UndividedBart(BartTokens):
    """Puts the whole input in C. With one segment and one module, the generator is then its plain base."""

    def source(self, knowledge: Sequence[str], context: Sequence[str], answer: str | None = None) -> Source:
        return replace(super().source(knowledge, context, answer), split=0)


class UndividedT5(T5Tokens):
    def source(self, knowledge: Sequence[str], context: Sequence[str], answer: str | None = None) -> Source:
        return replace(super().source(knowledge, context, answer), split=0)


def unsegmented(turn: Turn, answer: str | None = None) -> Example:
    return Example.joined(turn, [(turn.response, CONTEXT)], answer)


def with_token(turn: Turn, style: str) -> Turn:
    """The style's name, as one more token at the head of the input."""
    return turn if style == PLAIN else replace(turn, knowledge=(style, *turn.knowledge))


def share_of(examples: Sequence[Example], share: float) -> list[Example]:
    """A turn draws the same lot in every pass, so a smaller share is part of every larger one."""
    return [example for example in examples if random.Random(example.turn.response).random() < share]


@dataclass(frozen=True)
class Variant:
    """`SEGUE` itself, `WEAK_LABELS`, or the family's plain model."""

    name: str
    corpora: Corpora
    family: Family = BART

    @property
    def plain(self) -> bool:
        return self.name in (PLAIN_BART, PLAIN_FLAN)

    @cached_property
    def base(self) -> Base:
        return self.family.base()

    @cached_property
    def tokens(self) -> Tokens:
        undivided = UndividedT5 if self.family is FLAN else UndividedBart
        return undivided(self.family.model.folder()) if self.plain else self.family.tokens()

    def taught(self, passes: recipes.Passes) -> Trainer:
        """Its generator has learned a structure and the styles together, from the base model."""
        torch.manual_seed(self.corpora.seed)
        own = Structure(self.base)
        styles = {name: Style(self.base) for name in recipes.STYLES if not self.plain}
        generator = Generator(own.applied_to(self.base), own, styles)
        trainer = Trainer(generator, [own, *styles.values()], self.tokens, True, self.corpora.progress)
        self._fit(trainer, passes, ())
        return trainer

    def trained(self, structure: str, share: float = 1.0) -> Trainer:
        """Its generator is `general` with the styles, fine-tuned on a share of a structure's recipe."""
        trainer = self.taught(general := recipes.passes("general", self.corpora))
        if share:
            tuning = [(share_of(own, share), s) for own, s in recipes.passes(structure, self.corpora)]
            self._fit(replace(trainer, parts=[trainer.generator.structure]), tuning, general)
        return trainer

    def _fit(self, trainer: Trainer, passes: recipes.Passes, before: object) -> None:
        parts = nn.ModuleList(trainer.parts)

        def fit() -> dict[str, torch.Tensor]:
            for examples, settings in passes:
                if self.plain:
                    examples = [unsegmented(with_token(e.turn, e.style), e.answer) for e in examples]
                trainer.fit(examples, settings if self.name == SEGUE else replace(settings, elbo_share=0))
            return parts.state_dict()

        place = cache.entry("variants", self.name, self.base.shape, before, passes)
        parts.load_state_dict(cache.cached(place, fit, save, load))
