"""Drawing tokens and choices. With a seed it samples, and without one it is greedy."""

import math
import random
from collections.abc import Sequence

TEMPERATURE = 0.6
OPENING_TEMPERATURE = 1.0  # of a segment's first token, so that replies open differently
LEAST_SHARE = 0.05  # a token or a choice less likely than this share of the best one is never drawn


class Sampler:
    """All its randomness is its own, so a reply does not depend on its neighbours in a batch."""

    def __init__(self, seed: str | None) -> None:
        self._rng = None if seed is None else random.Random(seed)

    def draw(self, weights: Sequence[float]) -> int:
        best = max(weights)
        if self._rng is None:
            return weights.index(best)
        likely = [weight if weight >= LEAST_SHARE * best else 0 for weight in weights]
        return self._rng.choices(range(len(weights)), likely)[0]

    def token(self, log_probabilities: Sequence[float], inside_word: Sequence[bool], opening: bool) -> int:
        """Words are drawn, never their parts: a word that has been begun is finished in the likeliest way."""
        if inside_word[0]:
            return 0
        best, temperature = log_probabilities[0], OPENING_TEMPERATURE if opening else TEMPERATURE
        scores = zip(log_probabilities, inside_word, strict=True)
        return self.draw([0 if part else math.exp((score - best) / temperature) for score, part in scores])
