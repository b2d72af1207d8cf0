"""Which replies are sound, from the grades of the generator's own."""

import random
from collections.abc import Iterator, Sequence

from pipeline.generator.models import Models
from pipeline.knowledge.entailment_inputs import Pair
from pipeline.knowledge.entailment_sources import source
from pipeline.knowledge.support_claims import claims
from pipeline.training.examples import Example
from pipeline.training.grades import GOOD, Pool
from pipeline.training.support.lessons import Contrast

EACH = 2  # sound replies from a pool, and as many unsound ones; a new turn teaches more than a third


def contrasts(models: Models, pools: Sequence[Pool], rng: random.Random) -> Iterator[Contrast]:
    """One for each pool that has knowledge, and replies of both kinds."""
    for pool in pools:
        known = source(models, pool.knowledge)
        if not known.sentences:
            continue
        replies: dict[tuple[Pair, ...], bool] = {}
        for sample in rng.sample(pool.samples, len(pool.samples)):
            turn = Example.joined(pool.brief.turn, sample.pieces).turn
            if own := tuple(claim.pair for claim in claims(known, turn)):
                replies[own] = sample.grade >= GOOD
        good, bad = ([own for own in replies if replies[own] == sound][:EACH] for sound in (True, False))
        if good and bad:
            pairs = tuple(dict.fromkeys(pair for own in good + bad for pair in own))
            yield Contrast(
                pairs, *(tuple(tuple(map(pairs.index, own)) for own in side) for side in (good, bad))
            )
