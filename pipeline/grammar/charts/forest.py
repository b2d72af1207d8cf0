"""A packed forest, and reading its derivations off in order of score.

Parsing and generation build the same forest: all the ways to make one sign from the same words are the
edges of one item. Unpacking is lazy, so the best fifty of a billion derivations cost about fifty.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TypeAlias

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
        edge = self.edges[index]
        parts = [part[1] for item, r in zip(edge.daughters, ranks, strict=True) if (part := item._nth(r))]
        self._found.append((-cost, self._built(edge, parts)))

    def _built(self, edge: Edge, parts: list[Derivation]) -> Derivation:
        if isinstance(edge.label, Word):
            return Derivation(edge.label, self.sign)
        if not edge.label:
            return parts[0]
        sign = parts[0].sign if self.sign is ANY else self.sign
        return Derivation(parts[0].word, sign, Step(edge.label, parts[0], parts[1], edge.score))

    def varied(self) -> Iterator[tuple[float, Derivation]]:
        """For each edge of the forest the best derivation that uses it, in order of score.

        The best derivations combine the same few doubts over and over. Each of these brings something new.
        """
        order = count()
        queue: list[tuple[float, int, Item, Edge, _Above]] = []
        reached: set[Item] = set()

        def reach(item: Item, loss: float, above: _Above) -> None:
            reached.add(item)
            losses = [item.best - e.score - sum(d.best for d in e.daughters) for e in item.edges]
            first = losses.index(min(losses))
            for i, edge in enumerate(item.edges):
                if i != first or not above:
                    heapq.heappush(queue, (loss + losses[i], next(order), item, edge, above))
            if above:  # its best edge is already part of the derivation that reached it
                descend(item, item.edges[first], loss, above)

        def descend(item: Item, edge: Edge, loss: float, above: _Above) -> None:
            for place, daughter in enumerate(edge.daughters):
                if daughter not in reached:
                    reach(daughter, loss, (item, edge, place, above))

        reach(self, 0.0, None)
        while queue:
            loss, _, item, edge, above = heapq.heappop(queue)
            descend(item, edge, loss, above)
            derivation = item._built(edge, [next(iter(daughter))[1] for daughter in edge.daughters])
            while above:
                item, edge, place, above = above
                parts = [derivation if i == place else next(iter(d))[1] for i, d in enumerate(edge.daughters)]
                derivation = item._built(edge, parts)
            yield self.best - loss, derivation


_Above: TypeAlias = "tuple[Item, Edge, int, _Above] | None"  # the way up: a mother, its edge, which daughter

ANY = FeatureStructure(((),))  # the sign of an item that gathers others, whatever their signs
