"""The two classifiers that Segue ships with, on the fast path."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.pretrained.bert import FastBert
from pipeline.pretrained.classifier import WINDOW, Classifier
from pipeline.runtime.sessions import between_graphs


class FastClassifier(Classifier):
    def __init__(self, folder: Path, name: str) -> None:
        self._bert = FastBert(folder, name, WINDOW)
        self.labels = tuple(label.lower() for label in self._bert.config["id2label"].values())
        self._independent = len(self.labels) == 1

    @between_graphs()
    def logits(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> Tensor:
        asked = list(zip_longest(texts, pairs or ()))
        distinct, found = dict.fromkeys(asked), {}
        for one, windows in zip(distinct, self._bert.states(distinct), strict=True):
            lengths = torch.tensor([float(len(states)) for states in windows])
            logits = self._head(torch.stack([states[0] for states in windows]))
            found[one] = (lengths / lengths.sum() @ logits).tolist()
        return torch.tensor([found[one] for one in asked]).view(len(asked), len(self.labels))

    def _head(self, first: Tensor) -> Tensor:
        def linear(name: str, x: Tensor) -> Tensor:
            return F.linear(x, self._bert.weights[f"{name}.weight"], self._bert.weights[f"{name}.bias"])

        if self._bert.distilled:
            return linear("classifier", linear("pre_classifier", first).relu())
        return linear("classifier", linear("pooler.dense", first).tanh())
