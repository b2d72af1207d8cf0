"""A trained model: one weight per named feature."""

import gzip
import json
import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from pipeline.errors import SegueError
from pipeline.maxent.data import Dataset, Features, Floats
from pipeline.store.files import write_whole

FORMAT = "segue-ranker"
VERSION = 1


@dataclass(frozen=True)
class Contribution:
    """What one feature adds to the log-odds of the winner against its rival."""

    feature: str
    weight: float
    winner: float  # the feature's value in each of the two
    rival: float

    @property
    def amount(self) -> float:
        return self.weight * (self.winner - self.rival)


@dataclass(frozen=True)
class Ranker:
    """p(d | c) = exp Σ λᵢ fᵢ(c, d) / Z(c), equation 4 of the slides. Unknown features weigh 0."""

    weights: Mapping[str, float]

    def score(self, features: Features) -> float:
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    def probabilities(self, derivations: Sequence[Features]) -> list[float]:
        """The probability of each of one context's derivations, in the order given."""
        return softmax([self.score(features) for features in derivations]).tolist() if derivations else []

    def explain(self, winner: Features, rival: Features) -> list[Contribution]:
        """The features that set two derivations apart, largest first. The amounts sum to the log-odds."""
        contributions = [
            Contribution(name, self.weights.get(name, 0.0), winner.get(name, 0.0), rival.get(name, 0.0))
            for name in {*winner, *rival}
        ]
        return sorted((c for c in contributions if c.amount), key=lambda c: (-abs(c.amount), c.feature))

    def with_weights(self, changes: Mapping[str, float]) -> "Ranker":
        return Ranker({**self.weights, **changes})

    def vector(self, data: Dataset) -> Floats:
        """The weights in the order of the dataset's columns."""
        return np.array([self.weights.get(name, 0.0) for name in data.names])

    def choices(self, data: Dataset) -> Floats:
        """For each derivation, the chance that it is picked: the top score, with ties drawn by lot."""
        return data.best(data.matrix @ self.vector(data))

    def save(self, path: Path) -> None:
        """Writes JSON, gzipped if the name ends in .gz."""
        document = {"format": FORMAT, "version": VERSION, "weights": dict(sorted(self.weights.items()))}
        content = json.dumps(document, ensure_ascii=False, indent=0).encode()
        write_whole(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        content = path.read_bytes()
        try:
            document = json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)
            kind, version = document["format"], document["version"]
            if (kind, version) != (FORMAT, VERSION):
                raise SegueError(f"{path} is {kind} version {version}; expected {FORMAT} version {VERSION}")
            weights = {name: float(weight) for name, weight in document["weights"].items()}
        except (ValueError, KeyError, TypeError, AttributeError, EOFError, OSError, zlib.error) as error:
            raise SegueError(f"{path} is not a file of ranker weights") from error
        if not all(map(math.isfinite, weights.values())):
            raise SegueError(f"{path} holds a weight that is not a finite number")
        return cls(weights)
