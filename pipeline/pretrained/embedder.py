"""Sentence embeddings, on the fast path."""

from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.pretrained.bert import FastBert
from pipeline.runtime.sessions import between_graphs

WINDOW = 256  # tokens, the most that the model is meant to read at once


class Embedder:
    """Over the folder of `hub.EMBEDDING`. Any number of threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        self._bert = FastBert(folder, "embedder", WINDOW)
        self.width: int = self._bert.config["hidden_size"]

    def embed(self, texts: Sequence[str]) -> Tensor:
        """[texts, width]: the mean of each text's states, at length 1, so that a dot product is a cosine."""
        distinct = dict.fromkeys(texts)
        with between_graphs():
            found = zip(distinct, self._bert.states((text, None) for text in distinct), strict=True)
            means = {text: torch.cat(windows).mean(0) for text, windows in found}
        return F.normalize(torch.stack([means[t] for t in texts])) if means else torch.zeros(0, self.width)
