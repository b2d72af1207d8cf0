"""Fitting the probe's module head to responses whose modules are known."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.ranking.reading.boundaries import word_offsets
from pipeline.ranking.reading.encoder import GapEncoder
from pipeline.ranking.reading.modules import MODULES, ModuleHead, masked, tokens_of, windows
from pipeline.training.examples import Example, Progress, silent

EPOCHS, BATCH, RATE = 6, 48, 6e-3
JOINED = 0.06  # the share of runs that also come joined to another, since a response may have two styles
DROPPED = 0.05  # the share of tokens that are replaced by padding


@torch.enable_grad()
def fit_module_head(
    encoder: GapEncoder, examples: Sequence[Example], seed: int = 0, progress: Progress = silent
) -> ModuleHead:
    rng = random.Random(seed)
    runs = [run for example in examples for run in _runs(encoder, example)]
    plan = [batch for _ in range(EPOCHS) for batch in _epoch(runs, rng)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        head = ModuleHead(encoder.embedding.weight.shape[1])
        optimiser = torch.optim.AdamW(head.parameters(), RATE, weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(plan), pct_start=0.1)
        for step, batch in enumerate(plan, 1):
            optimiser.zero_grad()
            _loss(head, encoder, torch.stack(batch)).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            progress("Learning modules", step, len(plan))
    return head.eval()


def _runs(encoder: GapEncoder, example: Example) -> list[Tensor]:
    """[tokens, 5] for each window: what `tokens_of` gives, then the module and whether it changes there."""
    text, starts = example.turn.response, [segment.start for segment in example.segments]
    own = [example.segments[bisect_right(starts, offset) - 1].module for offset in word_offsets(text)[:-1]]
    truth = torch.tensor([(MODULES.index(a), a != b) for a, b in zip(own, [own[0], *own], strict=False)])
    read, runs = masked(encoder, example.turn), []
    for window in windows(text):
        tokens = tokens_of(read[window])
        runs.append(torch.cat([tokens, truth[window][tokens[:, 2]]], 1))
    return runs


def _epoch(runs: Sequence[Tensor], rng: random.Random) -> list[list[Tensor]]:
    """A batch's runs are of one length, so nothing is padded."""
    joined = [_joined(*rng.choices(runs, k=2)) for _ in range(int(JOINED * len(runs)))]
    by_length = defaultdict(list)
    for run in rng.sample([*runs, *joined], len(runs) + len(joined)):
        by_length[len(run)].append(run)
    batches = [
        own[first : first + BATCH] for own in by_length.values() for first in range(0, len(own), BATCH)
    ]
    return rng.sample(batches, len(batches))


def _joined(first: Tensor, second: Tensor) -> Tensor:
    second = second.clone()
    second[second[:, 2] == 0, 4] = int(first[-1, 3] != second[0, 3])
    return torch.cat([first, second])


def _loss(head: ModuleHead, encoder: GapEncoder, batch: Tensor) -> Tensor:
    """A mean over a full batch's tokens, so that a batch of a few counts for little."""
    batch[..., 0] *= torch.rand(batch.shape[:2]) > DROPPED
    logits, truth = head.logits(encoder.embedding, batch).flatten(0, 1), batch.flatten(0, 1)
    modules = F.cross_entropy(logits[:, :-1], truth[:, 3])
    changes = F.binary_cross_entropy_with_logits(logits[:, -1], truth[:, 4].float())
    return (modules + changes) * len(batch) / BATCH
