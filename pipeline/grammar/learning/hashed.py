"""A maximum-entropy classifier over hashed features, for the guides that steer the search.

The guides score millions of tiny decisions, so their features are integers and they train by AdaGrad.
The ranker, whose features have names, is `pipeline.maxent`.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

Codes: TypeAlias = NDArray[np.uint32]
Scores: TypeAlias = NDArray[np.float32]
Batch: TypeAlias = tuple[Codes, NDArray[np.intp]]  # features (decisions, choices, features); right choices

_STEPS = 40  # a weight is stored as a whole number of 40ths, in one byte


def codes(strings: Iterable[str]) -> Codes:
    return np.array([zlib.crc32(string.encode(errors="replace")) for string in strings], dtype=np.uint32)


def conjoin(parts: Mapping[str, Codes], templates: tuple[str, ...]) -> Codes:
    """A code for each template, such as "hw dt": a combination of named parts, which broadcast together."""
    stacked = np.stack(np.broadcast_arrays(*parts.values()), axis=-1) + np.uint32(1)
    code = stacked @ _multipliers(tuple(parts), templates)
    code ^= code >> 16
    code *= np.uint32(0x85EBCA6B)
    return code ^ (code >> 13)


@cache
def _multipliers(names: tuple[str, ...], templates: tuple[str, ...]) -> Codes:
    """(parts, templates): an arbitrary odd number where the template has the part, and otherwise 0."""
    rows = [[(name in t.split()) * (_arbitrary(f"{name} {t}") | 1) for t in templates] for name in names]
    return np.array(rows, np.uint32)


def _arbitrary(text: str) -> int:
    return int.from_bytes(hashlib.blake2s(text.encode(), digest_size=4).digest())


def with_classes(features: Codes, classes: int) -> Codes:
    """(decisions, features) to (decisions, classes, features): each class has its own weights."""
    return features[:, None, :] + np.arange(classes, dtype=np.uint32)[None, :, None]


def log_softmax(scores: Scores) -> Scores:
    return special.log_softmax(scores, axis=-1)


@dataclass(frozen=True, eq=False)
class Classifier:
    table: NDArray[np.int8]

    def scores(self, features: Codes) -> Scores:
        return self.table[features & (len(self.table) - 1)].sum(axis=-1, dtype=np.float32) / _STEPS

    @classmethod
    def fit(
        cls,
        batch: Callable[[int], Batch],
        count: int,
        *,
        bits: int,
        epochs: int,
        rate: float,
        dropout: float,
        watch: Callable[[int, Sequence[int]], None] | None = None,
    ) -> "Classifier":
        """Trains on `count` batches. `watch` sees each batch's predictions before it is learned from."""
        random = np.random.default_rng(0)
        weights, squares = np.zeros(1 << bits, np.float32), np.full(1 << bits, 0.5, np.float32)
        for epoch in range(epochs):
            for number in random.permutation(count).tolist():
                features, right = batch(number)
                features = features & np.uint32(len(weights) - 1)
                values = weights[features]
                if watch and epoch == 1:
                    watch(number, values.sum(axis=-1).argmax(axis=-1).tolist())
                kept = random.random((len(right), 1, features.shape[2]), np.float32) >= dropout
                error = np.exp(log_softmax((values * kept).sum(axis=-1) / (1 - dropout)))
                error[np.arange(len(right)), right] -= 1
                decision, choice = np.nonzero(np.abs(error) > 0.003)
                gradient = (error[decision, choice, None] * kept[decision, 0]).ravel()
                touched = features[decision, choice].ravel()
                np.add.at(squares, touched, gradient * gradient)
                np.add.at(weights, touched, -rate * gradient / np.sqrt(squares[touched]))
        return cls(np.clip(np.rint(weights * _STEPS), -127, 127).astype(np.int8))
