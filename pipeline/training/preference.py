"""Teaching the generator which of its own replies make sense.

Written replies show it only what to say, so it puts their frames on facts that they do not suit. Its graded
samples show what not to say too. The loss is direct preference optimisation's (DPO), with weak
supervision on the good replies.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.generator import objective
from pipeline.training import loop
from pipeline.training.examples import Example, Spelt, epoch
from pipeline.training.grades import GOOD, Pool, quality, worn_phrases
from pipeline.training.trainer import Settings, Trainer, remembering

SHARPNESS = 0.3  # DPO's beta, for each nat of a whole reply
ENDS = 2  # of a pool's replies, so many of the best and of the worst are compared
Ranking = Sequence[tuple[Example, float]]  # one pool's replies, best first, with their qualities


def rankings(pools: Sequence[Pool]) -> Iterator[Ranking]:
    """For each pool with a good reply."""
    worn = worn_phrases(pools)
    for pool in pools:
        distinct = {sample.text: sample for sample in pool.samples}.values()
        ranked = sorted(((s, quality(s, pool, worn)) for s in distinct), key=lambda own: -own[1])
        if ranked[0][0].grade >= GOOD:
            ends = ranked[:ENDS] + ranked[ENDS:][-ENDS:]
            yield [(Example.joined(pool.brief.turn, s.pieces, pool.answer), worth) for s, worth in ends]


def prefer(trainer: Trainer, ranked: Sequence[Ranking], settings: Settings) -> None:
    """One pass. A reply's gain is its log-likelihood less what that was before the pass."""
    groups = [trainer.spelt([example for example, _ in ranking]) for ranking in ranked]
    worth = {
        spelt: value
        for group, ranking in zip(groups, ranked, strict=True)
        for spelt, (_, value) in zip(group, ranking, strict=True)
    }
    rivals = {spelt: group for group in groups for spelt in group}
    replies, words, encode = list(worth), trainer.words(), remembering(trainer.generator.encode)
    batches = [
        [replies[i] for i in rows] for rows in epoch(replies, settings.batch, random.Random(settings.seed))
    ]

    def read(chosen: Sequence[Spelt]) -> tuple[dict[Spelt, Tensor], dict[Spelt, Tensor]]:
        """Each reply's log-likelihood, and its loss under weak supervision."""
        likelihoods: dict[Spelt, Tensor] = {}
        losses: dict[Spelt, Tensor] = {}
        for own, batch, requested in trainer.passes(chosen, encode):
            sampled = torch.zeros_like(requested, dtype=torch.bool)
            terms = objective.terms(trainer.generator, batch, sampled, 1, requested, words)
            likelihoods |= zip(own, terms.likelihood, strict=True)
            losses |= zip(own, objective.losses(terms, sampled), strict=True)
        return likelihoods, losses

    before: dict[Spelt, Tensor] = {}
    trainer.generator.eval()
    with torch.no_grad(), loop.mixed_precision():
        for number, chosen in enumerate(batches, 1):
            before |= read(chosen)[0]
            trainer.progress("Reading replies", number, len(batches))

    def loss_at(step: int) -> Tensor:
        likelihoods, losses = read(batches[step])
        gain = {spelt: own - before[spelt] for spelt, own in likelihoods.items()}
        pairs = [(a, b) for a, b in product(gain, gain) if b in rivals[a] and worth[a] > worth[b]]
        good = [own for own in gain if worth[own] >= min(worth[rivals[own][0]], GOOD + 0.5)]
        margins = sum((worth[a] - worth[b]) * F.softplus(SHARPNESS * (gain[b] - gain[a])) for a, b in pairs)
        imitation = torch.stack([losses[own] for own in good]).sum() / sum(len(own.reply) for own in good)
        return imitation + margins / max(len(pairs), 1)

    trainer.optimise(loss_at, len(batches), settings, worth)
