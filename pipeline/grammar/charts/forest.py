"""A packed forest, and reading its derivations off in order of score.

Parsing and generation build the same forest: all the ways to make one sign from the same words are the
edges of one item. Unpacking is lazy, so the best fifty of a billion derivations cost about fifty.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pipeline.grammar.formalism.derivation import Derivation, Step
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.rules import Rule
from pipeline.grammar.formalism.structures import FeatureStructure


class Edge(NamedTuple):
    """A word (no daughters), a rule application (head and dependent), or a choice (one daughter)."""

    score: float
    label: Word | Rule | None
    daughters: tuple["Item", ...]


class Item:
    __slots__ = ("_found", "_last", "_queue", "_seen", "best", "edges", "sign")

    def __init__(self, sign: FeatureStructure) -> None:
        self.sign = sign
        self.edges: list[Edge] = []
        self.best = -math.inf
        self._found: list[tuple[float, Derivation]] = []

    def add(self, score: float, label: Word | Rule | None, *daughters: "Item") -> None:
        self.edges.append(Edge(score, label, daughters))
        for daughter in daughters:
            score += daughter.best
        if score > self.best:
            self.best = score

    def __iter__(self) -> Iterator[tuple[float, Derivation]]:
        for rank in count():
            if not (found := self._nth(rank)):
                return
            yield found

    def _nth(self, rank: int) -> tuple[float, Derivation] | None:
        """The derivation of a given rank. The next best differs from an earlier one in a single daughter."""
        if not self._found and self.edges:
            self._queue = [
                (-edge.score - sum(item.best for item in edge.daughters), i, (0,) * len(edge.daughters))
                for i, edge in enumerate(self.edges)
            ]
            heapq.heapify(self._queue)
            self._seen: set[tuple[int, tuple[int, ...]]] = set()
            self._pop()
        while self.edges and len(self._found) <= rank:
            index, ranks = self._last
            edge = self.edges[index]
            for moved in range(len(ranks)):
                following = (*ranks[:moved], ranks[moved] + 1, *ranks[moved + 1 :])
                if (index, following) not in self._seen:
                    self._seen.add((index, following))
                    parts = [item._nth(r) for item, r in zip(edge.daughters, following, strict=True)]
                    if all(parts):
                        score = edge.score + sum(part[0] for part in parts if part)
                        heapq.heappush(self._queue, (-score, index, following))
            if not self._queue:
                return None
            self._pop()
        return self._found[rank] if self.edges else None

    def _pop(self) -> None:
        cost, index, ranks = heapq.heappop(self._queue)
        self._last: tuple[int, tuple[int, ...]] = (index, ranks)
        score, label, daughters = self.edges[index]
        parts = [part[1] for item, r in zip(daughters, ranks, strict=True) if (part := item._nth(r))]
        if isinstance(label, Word):
            derivation = Derivation(label, self.sign)
        elif label:
            sign = parts[0].sign if self.sign is ANY else self.sign
            derivation = Derivation(parts[0].word, sign, Step(label, parts[0], parts[1], score))
        else:
            derivation = parts[0]
        self._found.append((-cost, derivation))


ANY = FeatureStructure(((),))  # the sign of an item that gathers others, whatever their signs
