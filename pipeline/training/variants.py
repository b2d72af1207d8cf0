"""What Segue is compared with: its own recipes, run without the latents, without the ELBO or on less data.

A variant has the same examples, steps and rates as the shipped weights. Its weights stay in the cache.
"""

import hashlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import checkpoints
from pipeline.generator.bart import Bart, load_bart
from pipeline.generator.model import Encoded, Generator, Structure, Style
from pipeline.generator.tokens import Source, Tokens
from pipeline.pretrained.hub import BART
from pipeline.training import recipes
from pipeline.training.corpora import Corpora
from pipeline.training.examples import STATES, Example, encoder_states
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import CONTEXT, Turn

SEGUE, WEAK_LABELS, PLAIN_BART = "Segue", "weak labels alone", "plain BART"
Passes = list[tuple[list[Example], Settings]]


class Undivided(Tokens):
    """Puts the whole input in C. With one segment and one module, the generator is then plain BART."""

    def source(self, knowledge: Sequence[str], context: Sequence[str]) -> Source:
        return replace(super().source(knowledge, context), split=0)


class Recalling(Generator):
    """Takes the frozen encoder's states from the file `store`, since every variant reads the same turns."""

    def __init__(self, tuned: Bart, structure: Structure, styles: Mapping[str, Style], store: Path) -> None:
        super().__init__(tuned, structure, styles)
        self.store = store

    def encode(self, sources: Sequence[Source]) -> Encoded:
        states = encoder_states(super().encode, sources, self.store)
        padded = pad_sequence([states[source.ids] for source in sources], batch_first=True)
        return Encoded.of(sources, padded.to(self.embedding.weight))


def unsegmented(turn: Turn) -> Example:
    return Example.joined(turn, [(turn.response, CONTEXT)])


def with_token(turn: Turn, style: str) -> Turn:
    """The sentiment's name, as one more token at the head of the input."""
    return replace(turn, knowledge=(style, *turn.knowledge))


def share_of(examples: Sequence[Example], share: float) -> list[Example]:
    """A turn draws the same lot in every pass, so a smaller share is part of every larger one."""
    return [example for example in examples if random.Random(example.turn.response).random() < share]


@dataclass(frozen=True)
class Variant:
    """`SEGUE` itself, `WEAK_LABELS` or `PLAIN_BART`."""

    name: str
    corpora: Corpora

    @cached_property
    def bart(self) -> Bart:
        return load_bart(BART.folder())

    @cached_property
    def tokens(self) -> Tokens:
        return (Undivided if self.name == PLAIN_BART else Tokens)(BART.folder())

    def structure(self, name: str, share: float = 1.0) -> Structure:
        """Fine-tuned on a share of its recipe's examples. With all of them, Segue's is the shipped one."""
        recipe = recipes.STRUCTURES[name]
        if recipe.parent and not share:
            return self.structure(recipe.parent)
        if self.name == SEGUE and share == 1:
            checkpoints.find("structure", name).load_into(shipped := Structure(self.bart.shape))
            return shipped
        torch.manual_seed(self.corpora.seed)
        start = self.structure(recipe.parent) if recipe.parent else Structure(self.bart.shape)
        passes = [(share_of(own, share), settings) for own, settings in recipes.passes(name, self.corpora)]
        trained = self._trained(start, passes)
        trained.boundary_bias.fill_(0 if self.name == PLAIN_BART else recipe.boundary_bias)
        return trained

    def told(self, styles: Sequence[str]) -> Structure:
        """One decoder that learns all the styles' examples, each with its token, in place of adapters."""
        (parent,) = {recipes.STYLES[style].parent for style in styles}
        assert parent
        rates = (recipes.STRUCTURES[parent].settings.rate, recipes.FINISHING["structure"].rate)
        passes: Passes = []
        for rate, *own in zip(rates, *(recipes.passes(s, self.corpora) for s in styles), strict=True):
            examples = [
                replace(example, turn=with_token(example.turn, style))
                for style, (of_style, _) in zip(styles, own, strict=True)
                for example in of_style
            ]
            passes.append((examples, replace(own[0][1], rate=rate)))  # the rates are those of deltas
        return self._trained(self.structure(parent), passes)

    def trainer(self, structure: Structure, styles: Sequence[str] = ()) -> Trainer:
        """Its generator has the shipped adapters of `styles`."""
        adapters = {name: Style(self.bart.shape) for name in styles}
        for name, style in adapters.items():
            checkpoints.find("style", name).load_into(style)
        cache = self.corpora.cache
        generator = Recalling(structure.applied_to(self.bart), structure, adapters, cache / STATES)
        return Trainer(generator, structure, self.tokens, cache, self.corpora.progress)

    def _trained(self, structure: Structure, passes: Passes) -> Structure:
        start = [round(float(weight.detach().sum()), 3) for weight in structure.parameters()]
        key = hashlib.sha1(repr((self.name, passes, start)).encode()).hexdigest()[:16]
        path = self.corpora.cache / f"variant-{key}.safetensors"
        if not path.exists():
            trainer = self.trainer(structure)
            for examples, settings in passes:
                trainer.fit(
                    [unsegmented(e.turn) for e in examples] if self.name == PLAIN_BART else examples,
                    settings if self.name == SEGUE else replace(settings, elbo_share=0),
                )
            save_file(structure.state_dict(), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        structure.load_state_dict(load_file(path))
        return structure.eval()
