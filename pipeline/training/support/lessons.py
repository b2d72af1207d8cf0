"""The two kinds of example for the entailment model, and the loop that learns from many."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.knowledge.entailment import Floats
from pipeline.knowledge.entailment_inputs import Encoded, Pair, Pieces
from pipeline.knowledge.entailment_model import KIND, SENSE, VERDICT, WORD, Network, Published
from pipeline.knowledge.findings import ANSWERS, VERDICTS
from pipeline.training import loop

TOKENS = 420  # in a batch; a step takes two, so that it sees more than one length


@dataclass(frozen=True)
class Lesson:
    """A label is the set of classes that count as right, and is empty where nothing is known."""

    pair: Pair
    kinds: Collection[str] = ()
    verdicts: Collection[str] = ()
    spans: tuple[tuple[int, int, Collection[str]], ...] = ()  # characters of the text, and their verdicts

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return (self.pair,)

    def loss(self, logits: Tensor, encoded: Sequence[Encoded]) -> Tensor:
        """`logits` and `encoded` have a row for each of `pairs`."""
        (own,), (text,), total = logits, encoded, logits.new_zeros(())
        if self.kinds:
            total = total + _surprise(own[0, KIND], ANSWERS, self.kinds)
        if self.verdicts:
            total = total + _surprise(own[0, VERDICT], VERDICTS, self.verdicts)
        words = own[: len(text.ids)][text.text, WORD]
        weight = 0.6 if len(self.spans) > 1 else 0.2  # a lone span says no more than its sentence
        for start, end, right in self.spans:
            if inside := [i for i, at in enumerate(text.ends) if start < at <= end]:
                total = total + _surprise(words[inside].mean(0), VERDICTS, right) * weight
        return total


@dataclass(frozen=True)
class Contrast:
    """Sound and unsound replies to one turn. Nobody says which sentence spoils a reply."""

    pairs: tuple[Pair, ...]
    sound: tuple[tuple[int, ...], ...]  # each reply as its sentences' places in `pairs`
    unsound: tuple[tuple[int, ...], ...]

    def loss(self, logits: Tensor, encoded: Sequence[Encoded]) -> Tensor:
        """A reply is sound if all its sentences are, and should be likelier to be than each unsound one."""
        sentences = logits[:, 0, SENSE].log_softmax(-1)[:, 0]

        def log_odds(replies: Sequence[Sequence[int]]) -> Tensor:
            sure = torch.stack([sentences[list(own)].sum() for own in replies]).clamp(max=-1e-4)
            return sure - (-sure.expm1()).log()

        good, bad = log_odds(self.sound), log_odds(self.unsound)
        alone = F.softplus(-good).mean() + F.softplus(bad).mean()
        return alone + 2 * F.softplus(bad - good[:, None]).mean()


def _surprise(logits: Tensor, classes: Sequence[str], right: Collection[str]) -> Tensor:
    return logits.logsumexp(0) - logits[[classes.index(name) for name in right]].logsumexp(0)


def learn(
    network: Network,
    folder: Path,
    lessons: Sequence[Lesson | Contrast],
    rate: float,
    seed: int,
    on_step: Callable[[int, int], None],
    resume: Path | None = None,
) -> None:
    """One pass. `folder` holds the base model."""
    rng, pieces, words = random.Random(seed), Pieces(folder), Published(folder).words
    encoded = [[pieces.encode(pair) for pair in lesson.pairs] for lesson in lessons]
    lengths = [max(len(text.ids) for text in texts) for texts in encoded]
    batches: list[list[int]] = [[]]
    for i in sorted(range(len(lessons)), key=lambda i: lengths[i] + 3 * rng.random()):
        if sum(len(encoded[j]) for j in batches[-1]) * lengths[i] > TOKENS:
            batches.append([])
        batches[-1].append(i)
    rng.shuffle(batches)
    steps = len(batches) // 2

    def loss_of(batch: Sequence[int]) -> Tensor:
        ids = pad_sequence([torch.tensor(text.ids) for i in batch for text in encoded[i]], batch_first=True)
        logits = network(words[ids].float().to(loop.device()), (ids > 0).to(loop.device())).float()
        rows = zip(batch, logits.split([len(encoded[i]) for i in batch]), strict=True)
        return torch.stack([lessons[i].loss(own, encoded[i]) for i, own in rows]).sum()

    def loss_at(step: int) -> Tensor:
        return (loss_of(batches[2 * step]) + loss_of(batches[2 * step + 1])) * steps / len(lessons)

    loop.for_training(network)
    loop.optimise(network.learned(), loss_at, steps, rate, seed, lambda n, _: on_step(n, steps), resume)


def temperature(logits: Sequence[Floats], classes: Sequence[str], rights: Sequence[Collection[str]]) -> float:
    """What to divide the logits by, so that the right classes are likeliest."""
    right = np.array([[name in own for name in classes] for own in rights])

    def surprise(by: float) -> float:
        return -np.log((softmax(np.array(logits, float) / by, 1) * right).sum(1)).mean()

    return round(float(minimize_scalar(surprise, bounds=(0.5, 4)).x), 3)
