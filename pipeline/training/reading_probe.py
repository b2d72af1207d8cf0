"""Fitting the boundary probe to the discourse units that linguists marked in GUM."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.ranking.reading_boundaries import word_offsets
from pipeline.ranking.reading_probe import GapEncoder, Probe
from pipeline.turns import Turn

FOLDS = 5
PENALTY = 0.004  # on the squared weights, over standardised states


@dataclass(frozen=True)
class _Text:
    document: int
    words: Sequence[str]
    opens: Sequence[bool]  # for each word, whether a unit begins with it


def aligned(sentences: Sequence[Turn]) -> list[Turn]:
    """GUM's sentences, less those whose offsets have slipped.

    Every sentence opens a unit. In some documents there comes one that does not, and from the sentence
    before it to the document's end the offsets point at the wrong words.
    """
    kept: list[Turn] = []
    for _, group in groupby(sentences, _document):
        document = list(group)
        slipped = next((i for i, turn in enumerate(document) if 0 not in turn.extra["starts"]), None)
        kept += document if slipped is None else document[: max(slipped - 1, 0)]
    return kept


def _document(sentence: Turn) -> str:
    return sentence.id.rpartition("-")[0]


def fit_probe(
    encoder: GapEncoder, sentences: Sequence[Turn], seed: int = 0
) -> tuple[Probe, list[list[float]]]:
    """The probe, and each sentence's boundary probabilities from a probe that never saw its document.

    The ranker learns from the second: on its own training data the probe would seem surer than it is.
    """
    documents = list(dict.fromkeys(map(_document, sentences)))
    texts = []
    for turn in sentences:
        opens = [offset in turn.extra["starts"] for offset in word_offsets(turn.response)[:-1]]
        texts.append(_Text(documents.index(_document(turn)), turn.response.split(), opens))
    texts += _like_chat(texts, random.Random(seed))

    windows = sorted(encoder.windows([" ".join(text.words) for text in texts]), key=lambda w: w[:2])
    states = torch.cat([gaps for _, _, gaps in windows])
    truth = torch.tensor([float(opens) for text in texts for opens in text.opens[1:]])
    folds = torch.tensor([text.document % FOLDS for text in texts for _ in text.opens[1:]])
    held_out = torch.empty(len(truth))
    for fold in range(FOLDS):
        inside = folds == fold
        held_out[inside] = _logistic(states[~inside], truth[~inside])(states[inside]).sigmoid()
    by_text = held_out.split([len(text.words) - 1 for text in texts])
    return _logistic(states, truth), [values.tolist() for values in by_text[: len(sentences)]]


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
def _logistic(states: Tensor, truth: Tensor) -> Probe:
    centre, scale = states.mean(0), states.std(0) + 1e-6
    standard = (states - centre).div_(scale)
    weight, bias = torch.zeros(states.shape[1], requires_grad=True), torch.zeros((), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = (
            F.binary_cross_entropy_with_logits(standard @ weight + bias, truth) + PENALTY * weight @ weight
        )
        value.backward()
        return value

    optimiser.step(loss)
    raw = weight.detach() / scale
    return Probe(raw, bias.detach() - centre @ raw)
