"""One example for the entailment model, and the loop that learns from many."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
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
    sound: bool | None = None


def _surprise(logits: Tensor, classes: Sequence[str], right: Collection[str]) -> Tensor:
    return logits.logsumexp(0) - logits[[classes.index(name) for name in right]].logsumexp(0)


def _loss(logits: Tensor, lesson: Lesson, encoded: Encoded) -> Tensor:
    total = logits.new_zeros(())
    if lesson.kinds:
        total = total + _surprise(logits[0, KIND], ANSWERS, lesson.kinds)
    if lesson.verdicts:
        total = total + _surprise(logits[0, VERDICT], VERDICTS, lesson.verdicts)
    if lesson.sound is not None:
        total = total - logits[0, SENSE].log_softmax(0)[int(not lesson.sound)]
    words = logits[: len(encoded.ids)][encoded.text, WORD]
    weight = 0.6 if len(lesson.spans) > 1 else 0.2  # a lone span says no more than its sentence
    for start, end, right in lesson.spans:
        if inside := [i for i, at in enumerate(encoded.ends) if start < at <= end]:
            total = total + _surprise(words[inside].mean(0), VERDICTS, right) * weight
    return total


def learn(
    network: Network,
    folder: Path,
    lessons: Sequence[Lesson],
    rate: float,
    seed: int,
    on_step: Callable[[int, int], None],
    resume: Path | None = None,
) -> None:
    """One pass. `folder` holds the base model."""
    rng, pieces, words = random.Random(seed), Pieces(folder), Published(folder).words
    encoded = [pieces.encode(lesson.pair) for lesson in lessons]
    batches: list[list[int]] = [[]]
    for i in sorted(range(len(lessons)), key=lambda i: len(encoded[i].ids) + 3 * rng.random()):
        if len(batches[-1]) * len(encoded[i].ids) > TOKENS:
            batches.append([])
        batches[-1].append(i)
    rng.shuffle(batches)
    steps = len(batches) // 2

    def loss_of(batch: Sequence[int]) -> Tensor:
        ids = pad_sequence([torch.tensor(encoded[i].ids) for i in batch], batch_first=True)
        logits = network(words[ids].float().to(loop.device()), (ids > 0).to(loop.device())).float()
        return torch.stack([_loss(logits[row], lessons[i], encoded[i]) for row, i in enumerate(batch)]).sum()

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
