"""Sentence embeddings, each computed once."""

import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from pipeline.generator.models import Models
from pipeline.pretrained.embedder import Embedder
from pipeline.pretrained.hub import EMBEDDING
from pipeline.store import cache

Vectors = NDArray[np.float32]

REMEMBERED = 40_000  # texts: 30 MB
WORTH_A_FILE = 200  # new texts; so many are a document, and the next process may want it too


class Embeddings:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: LRUCache[str, NDArray[np.float16]] = LRUCache(REMEMBERED)
        self._lock = threading.Lock()

    def of(self, texts: Sequence[str]) -> Vectors:
        """[texts, width], each of length 1."""
        with self._lock:
            found = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, self._computed(new), strict=True))
            with self._lock:
                self._known.update((text, found[text].copy()) for text in new)
        return np.array([found[text] for text in texts], np.float32).reshape(-1, self._embedder.width)

    def _computed(self, texts: Sequence[str]) -> NDArray[np.float16]:
        def make() -> NDArray[np.float16]:
            return self._embedder.embed(texts).numpy().astype(np.float16)

        def load(data: bytes) -> NDArray[np.float16]:
            return np.frombuffer(data, np.float16).reshape(len(texts), self._embedder.width)

        if len(texts) < WORTH_A_FILE:
            return make()
        return cache.cached(
            cache.entry("embeddings", EMBEDDING.revision, texts), make, np.ndarray.tobytes, load
        )


def embeddings(models: Models) -> Embeddings:
    embedder = models.once("embedder", lambda: Embedder(EMBEDDING.folder()))
    return models.once("embeddings", lambda: Embeddings(embedder))
