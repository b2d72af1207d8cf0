"""Training data: contexts of competing derivations, and the same as one sparse matrix."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pipeline.errors import SegueError

Features: TypeAlias = Mapping[str, float]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Derivation:
    """One candidate. Only the order of the qualities within a context matters to training."""

    features: Features
    quality: float = 0.0


@dataclass(frozen=True)
class Context:
    """The derivations that compete for one input, be it a sentence or a meaning: the slides' Ω(c)."""

    derivations: Sequence[Derivation]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Contexts compiled to a matrix, with a row per derivation and a column per feature.

    Compile once with `Dataset.of` to train many times on `subset`s of the same contexts.
    """

    names: Sequence[str]
    matrix: csr_array
    quality: Floats
    sizes: Indices  # derivations per context, never 0

    @classmethod
    def of(cls, contexts: "Iterable[Context] | Dataset") -> "Dataset":
        if isinstance(contexts, Dataset):
            return contexts
        columns: dict[str, int] = {}
        indices, values, ends, quality = array("i"), array("d"), array("i", [0]), array("d")
        sizes: list[int] = []
        for context in contexts:
            if not context.derivations:
                raise SegueError(f"context {len(sizes) + 1} has no derivations")
            sizes.append(len(context.derivations))
            for derivation in context.derivations:
                indices.extend([columns.setdefault(name, len(columns)) for name in derivation.features])
                values.extend(derivation.features.values())
                ends.append(len(indices))
                quality.append(derivation.quality)
        if not (np.isfinite(values).all() and np.isfinite(quality).all()):
            raise SegueError("a feature value or a quality is not a finite number")
        matrix = csr_array(
            (np.asarray(values), np.asarray(indices), np.asarray(ends)), shape=(len(quality), len(columns))
        )
        return cls(list(columns), matrix, np.asarray(quality), np.array(sizes, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Indices:
        """The first row of each context."""
        return np.cumsum(self.sizes) - self.sizes

    def spread(self, per_context: Floats) -> Floats:
        """Repeats each context's value for all its derivations."""
        return np.repeat(per_context, self.sizes)

    def best(self, values: Floats) -> Floats:
        """Shares 1 equally among the derivations of each context that have its highest value."""
        is_best = values >= self.spread(np.maximum.reduceat(values, self.starts)) - 1e-9
        return is_best / self.spread(np.add.reduceat(is_best.astype(float), self.starts))

    def subset(self, contexts: Sequence[int] | Indices) -> "Dataset":
        chosen = np.asarray(contexts, dtype=np.intp)
        sizes = self.sizes[chosen]
        rows = np.repeat(self.starts[chosen] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Dataset(self.names, self.matrix[rows], self.quality[rows], sizes)

    def with_features(self, columns: Sequence[int] | Indices) -> "Dataset":
        names = [self.names[column] for column in columns]
        return Dataset(names, self.matrix[:, columns], self.quality, self.sizes)

    def informative(self) -> "Dataset":
        """Without the contexts whose derivations are all equally good: they state no preference."""
        if not len(self):
            return self
        span = np.maximum.reduceat(self.quality, self.starts) - np.minimum.reduceat(self.quality, self.starts)
        useful = np.flatnonzero(span > 1e-9)
        return self if len(useful) == len(self) else self.subset(useful)

    def centred(self) -> "Dataset":
        """With each context's first derivation subtracted from all of them.

        No probability changes, and a feature that is constant within a context vanishes from it.
        """
        first = np.repeat(self.starts, self.sizes)
        return Dataset(self.names, self.matrix - self.matrix[first], self.quality, self.sizes)

    def relevance(self) -> Indices:
        """For each feature, the number of contexts in which its value differs between derivations."""
        differences = abs(self.centred().matrix)
        rows = len(self.quality)
        by_context = csr_array((np.ones(rows), np.arange(rows), np.append(self.starts, rows)))
        return np.bincount((by_context @ differences).indices, minlength=len(self.names))
