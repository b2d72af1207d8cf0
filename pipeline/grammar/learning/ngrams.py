"""N-gram models of words and of types, with Witten-Bell smoothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

EDGE = "#"


def grams(items: Sequence[str], order: int) -> Iterable[tuple[str, ...]]:
    padded = [EDGE] * (order - 1) + [*items, EDGE]
    return zip(*(padded[i:] for i in range(order)), strict=False)


@dataclass(frozen=True)
class NGrams:
    order: int
    counts: Mapping[str, Mapping[str, int]]  # by history, with its items joined by tabs

    @classmethod
    def fit(cls, sentences: Iterable[Sequence[str]], order: int) -> "NGrams":
        return cls.of(Counter(gram for sentence in sentences for gram in grams(sentence, order)))

    @classmethod
    def of(cls, seen: Mapping[tuple[str, ...], int]) -> "NGrams":
        """From the counts of tuples of one length. The last item is predicted from those before it."""
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for gram, count in seen.items():
            for start in range(len(gram)):
                following = counts["\t".join(gram[start:-1])]
                following[gram[-1]] = following.get(gram[-1], 0) + count
        return cls(max(map(len, seen), default=0), dict(counts))

    @cached_property
    def _totals(self) -> dict[str, int]:
        return {history: sum(following.values()) for history, following in self.counts.items()}

    def probability(self, gram: Sequence[str]) -> float:
        probability = 1 / (len(self.counts[""]) + 1)
        for start in reversed(range(len(gram))):
            history = "\t".join(gram[start:-1])
            if following := self.counts.get(history):
                kinds = len(following)
                probability = (following.get(gram[-1], 0) + kinds * probability) / (
                    self._totals[history] + kinds
                )
        return probability

    def score(self, items: Sequence[str]) -> float:
        return sum(math.log(self.probability(gram)) for gram in grams(items, self.order))
