"""Segue against plain BART, and against itself without the ELBO, all trained alike in short runs.

The shipped weights take no part: every system here starts from BART and sees the same turns for the same steps.
"""

import copy
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import torch

from pipeline.evaluation import writing
from pipeline.evaluation.laboratory import CMU, SEEN, SENTIMENTS, Laboratory
from pipeline.evaluation.tables import Figure, Row
from pipeline.generator.bart import Bart, load_bart
from pipeline.generator.decoding import decode
from pipeline.generator.hub import BART
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Source, Tokens
from pipeline.generator.writer import Steering, Writer
from pipeline.measures import shares
from pipeline.ranking.writing import select
from pipeline.training import loop, recipes
from pipeline.training.examples import Example
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import CONTEXT, PLAIN, Turn

SEGUE, WEAK, BASELINE = "Segue", "Segue, weak labels alone", "plain BART"
FIRST_TURNS = 1600  # of the general corpus, before any fine-tuning
STYLE_TURNS = 600  # for each sentiment
TEST_TURNS = 200
AMOUNTS = {SEEN: (0, 1, 2.5, 5), CMU: (0, 2, 6, 10)}  # per cent of the published training sets


class Undivided(Tokens):
    """Puts the whole input in C. With one segment and one module, the generator is then plain BART."""

    def source(self, knowledge: Sequence[str], context: Sequence[str]) -> Source:
        return replace(super().source(knowledge, context), split=0)


@dataclass(frozen=True)
class System:
    name: str
    lab: Laboratory
    bart: Bart
    tokens: Tokens
    structure: Structure

    def forked(self) -> "System":
        return replace(self, structure=copy.deepcopy(self.structure))

    def trainer(self, styles: dict[str, Style]) -> Trainer:
        generator = Generator(self.structure.applied_to(self.bart), self.structure, styles)
        part: Structure | Style = next(iter(styles.values()), None) or self.structure
        return Trainer(generator, part, self.tokens, self.lab.corpora.cache, self.lab.corpora.progress)

    def labelled(self, examples: Sequence[Example]) -> Sequence[Example]:
        if self.name != BASELINE:
            return examples
        return [Example.joined(example.turn, [(example.turn.response, CONTEXT)]) for example in examples]

    def learn(self, examples: Sequence[Example], styles: dict[str, Style] | None = None) -> None:
        settings = Settings(1, 2e-3 if styles else 1e-3, elbo_share=0.25 if self.name == SEGUE else 0)
        self.trainer(styles or {}).fit(self.labelled(examples), settings)

    def figures(
        self, turns: Sequence[Turn], read: Sequence[Turn], judged: str = PLAIN, **styles: Style
    ) -> dict[str, Figure]:
        """Of greedy replies to `read`, which are `turns` as this system is shown them."""
        generator, steering = self.trainer(styles).generator, Steering(next(iter(styles), PLAIN))
        writers = [Writer(self.tokens, self.tokens.source(t.knowledge, t.context), steering) for t in read]
        by_length = sorted(writers, key=lambda writer: len(writer.source.ids))
        with loop.mixed_precision():
            for first in range(0, len(writers), 32):
                list(decode(generator, by_length[first : first + 32]))
        found = [shares(w.text(), w.segments(), t.knowledge) for w, t in zip(writers, turns, strict=True)]
        texts = [writer.text() for writer in writers]
        figures = writing.score_texts(turns, texts, self.lab.judges.of(judged))
        return figures if self.name == BASELINE else figures | writing.score_shares(found)

    def perplexity(self, examples: Sequence[Example]) -> Figure:
        """Exact for plain BART. For Segue it is the ELBO's bound, since the latents cannot be summed out."""
        scores = self.trainer({}).score(self.labelled(examples))
        return Figure(scores["perplexity_given_labels" if self.name == BASELINE else "perplexity_bound"])


def study(lab: Laboratory) -> Iterator[Row]:
    corpora, bart = lab.corpora, load_bart(BART.folder())

    def some(examples: Sequence[Example], count: float) -> list[Example]:
        return random.Random(0).sample(examples, min(max(round(count * lab.scale), 4), len(examples)))

    tuning = {SEEN: corpora.wizard("train"), CMU: corpora.cmu("train")}
    held_out = {SEEN: some(corpora.wizard("test_seen"), 128), CMU: some(corpora.cmu("test"), 128)}
    tests = {data: lab.turns(data, TEST_TURNS) for data in AMOUNTS}
    read = {
        data: [Turn(t.context, select(lab.models, t).selected) for t in own] for data, own in tests.items()
    }
    for name in (SEGUE, BASELINE, WEAK):
        torch.manual_seed(0)
        tokens = (Undivided if name == BASELINE else Tokens)(BART.folder())
        general = System(name, lab, bart, tokens, Structure(bart.shape))
        general.learn(some(corpora.general(), FIRST_TURNS))
        for data in [SEEN] if name == WEAK else AMOUNTS:
            system, amounts, examples = general.forked(), AMOUNTS[data], some(tuning[data], len(tuning[data]))
            for before, amount in pairwise((0, *amounts)):  # each amount goes on from the one before
                if amount:
                    system.learn(
                        examples[slice(*(int(len(examples) * a / amounts[-1]) for a in (before, amount)))]
                    )
                figures = system.figures(tests[data], read[data])
                if amount in (0, amounts[-1]):
                    figures["perplexity"] = system.perplexity(held_out[data])
                yield Row(name, data, len(tests[data]), figures, PLAIN, "greedy", f"% of data {amount:g}")
            if data == SEEN and name != WEAK:
                examples_of = {
                    s: some(recipes.composed_examples(s, corpora)[0], STYLE_TURNS) for s in SENTIMENTS
                }
                yield from _sentiment(system, examples_of, tests[data], read[data])


def _sentiment(
    system: System, examples: dict[str, list[Example]], turns: Sequence[Turn], read: Sequence[Turn]
) -> Iterator[Row]:
    """Segue learns adapters for each sentiment. Plain BART learns both, each named before the knowledge."""

    def told(turn: Turn, style: str) -> Turn:
        return replace(turn, knowledge=(style, *turn.knowledge))

    if system.name == BASELINE:
        system.learn([replace(e, turn=told(e.turn, style)) for style, own in examples.items() for e in own])
    for style, own in examples.items():
        if system.name == BASELINE:
            figures = system.figures(turns, [told(turn, style) for turn in read], style)
        else:
            adapters = {style: Style(system.bart.shape)}
            system.learn(own, adapters)
            figures = system.figures(turns, read, style, **adapters)
        setting = "with a sentiment token" if system.name == BASELINE else "with adapters"
        yield Row(system.name, SEEN, len(turns), figures, style, "greedy", setting)
