"""Fitting the probe's boundary head to the discourse units that linguists marked in GUM."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.ranking.reading.boundaries import word_offsets
from pipeline.ranking.reading.encoder import GapEncoder
from pipeline.ranking.reading.probe import BoundaryHead
from pipeline.turns import Turn

FOLDS = 3
PENALTY = 0.008  # on the linear head's squared weights
EPOCHS, BATCH, RATE = 6, 12, 2e-3
DROPPED = 0.4  # the share of the features hidden from the BiLSTM in training


@dataclass(frozen=True)
class _Text:
    document: int
    words: Sequence[str]
    opens: Sequence[bool]  # for each word, whether a unit begins with it


def _document(sentence: Turn) -> str:
    return sentence.id.rpartition("-")[0]


def fit_boundary_head(
    encoder: GapEncoder, sentences: Sequence[Turn], seed: int = 0
) -> tuple[BoundaryHead, Tensor]:
    """The head, and the probability at each of the sentences' gaps by a head that never saw its document.

    The ranker learns from the second: on its own training data the head would seem surer than it is.
    """
    documents = list(dict.fromkeys(map(_document, sentences)))
    texts = []
    for turn in sentences:
        opens = [offset in turn.extra["starts"] for offset in word_offsets(turn.response)[:-1]]
        texts.append(_Text(documents.index(_document(turn)), turn.response.split(), opens))
    texts += _like_chat(texts, random.Random(seed))

    examples: list = []
    rows = []
    for row, text in enumerate(texts):
        windows = list(encoder.windows(" ".join(text.words)))
        truths = torch.tensor(text.opens[1:]).float().split([len(gaps) for gaps in windows])
        examples += zip(windows, truths, strict=True)
        rows += [row] * len(windows)
    folds = [texts[row].document % FOLDS for row in rows]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        partial = [
            _fitted([e for e, f in zip(examples, folds, strict=True) if f != fold]) for fold in range(FOLDS)
        ]
        whole = _fitted(examples)
    own = zip(examples, folds, rows, strict=True)
    return whole, torch.cat([partial[fold](gaps) for (gaps, _), fold, row in own if row < len(sentences)])


def _like_chat(sentences: Sequence[_Text], rng: random.Random) -> list[_Text]:
    """Responses run to several sentences, and some are typed with no capitals or punctuation."""
    edges = [0]
    while edges[-1] < len(sentences):
        edges.append(edges[-1] + rng.choice((2, 3)))
    texts = []
    for first, end in pairwise(edges):
        run = [text for text in sentences[first:end] if text.document == sentences[first].document]
        words, opens = [w for text in run for w in text.words], [o for text in run for o in text.opens]
        if rng.random() < 0.5:
            words = [re.sub(r"(?<=\w)[.,;:!?]+$", "", word.lower()) for word in words]
        texts.append(_Text(run[0].document, words, opens))
    return texts


@torch.enable_grad()
def _fitted(examples: Sequence[tuple[Tensor, Tensor]]) -> BoundaryHead:
    """Each example is a run of gaps and the truth about them. The two parts are fitted apart."""
    examples = sorted(examples, key=lambda example: len(example[1]))
    states, truth = (torch.cat(parts) for parts in zip(*examples, strict=True))
    probe = BoundaryHead(states.shape[1])
    probe.centre, probe.scale = states.mean(0), states.std(0) + 1e-4
    states = states.sub_(probe.centre).div_(probe.scale)
    _fit_linear(probe.linear, states, truth)
    lengths = [len(answers) for _, answers in examples]
    _fit_bilstm(probe, states.split(lengths), truth.split(lengths))
    return probe.eval()


def _fit_linear(head: nn.Linear, states: Tensor, truth: Tensor) -> None:
    nn.init.zeros_(head.weight)
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=35, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = F.binary_cross_entropy_with_logits(states @ head.weight[0] + head.bias, truth)
        value = value + PENALTY * head.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)


def _fit_bilstm(probe: BoundaryHead, runs: Sequence[Tensor], truths: Sequence[Tensor]) -> None:
    """The runs come sorted by length, so that little of a batch is padding."""
    firsts = range(0, len(runs), BATCH)
    weights = [weight for part in (probe.project, probe.lstm, probe.head) for weight in part.parameters()]
    optimiser = torch.optim.AdamW(weights, RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=EPOCHS * len(firsts))
    for _ in range(EPOCHS):
        for index in torch.randperm(len(firsts)).tolist():
            part = slice(firsts[index], firsts[index] + BATCH)
            states, truth = pad_sequence(list(runs[part]), True), pad_sequence(list(truths[part]), True, -1)
            odds = probe.along(states * F.dropout(torch.ones_like(states[:, :1]), DROPPED))
            optimiser.zero_grad()
            F.binary_cross_entropy_with_logits(
                odds[truth >= 0], truth[truth >= 0], reduction="sum"
            ).backward()
            optimiser.step()
            schedule.step()
