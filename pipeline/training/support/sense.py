"""Which sentences are sound, from the grades of the generator's own replies."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.generator.models import Models
from pipeline.knowledge.entailment_sources import source
from pipeline.knowledge.support_claims import claims
from pipeline.training.examples import Example
from pipeline.training.grades import GOOD, Pool
from pipeline.training.support.lessons import Lesson
from pipeline.training.support.replies import FINE

FOLDER = Path(__file__).with_name("graded")  # kept apart from the ranker's, which weighs what is learned here


def sense_lessons(models: Models, pools: Sequence[Pool], count: int, rng: random.Random) -> list[Lesson]:
    """Pool by pool, so that a bad sentence comes with the good ones that it should be told from."""
    found: list[Lesson] = []
    for pool in rng.sample(pools, len(pools)):
        lessons = list(_lessons(models, pool))
        bad, good = ([x for x in lessons if x.sound == sound] for sound in (False, True))
        found += bad + rng.sample(good, min(len(good), len(bad) + 1))
    return found[:count]


def _lessons(models: Models, pool: Pool) -> Iterator[Lesson]:
    """A bad reply teaches something only where just one of its sentences is in no good reply."""
    known = source(models, pool.knowledge)
    if not known.sentences:
        return
    replies = [
        (sample.grade, [c.pair for c in claims(known, Example.joined(pool.brief.turn, sample.pieces).turn)])
        for sample in pool.samples
    ]
    good = {pair.text: pair for grade, pairs in replies if grade >= GOOD for pair in pairs}
    suspects = ([pair for pair in pairs if pair.text not in good] for _, pairs in replies)
    yield from (Lesson(pair, verdicts=FINE, sound=True) for pair in good.values())
    yield from (
        Lesson(pair, sound=False) for pair in dict.fromkeys(own[0] for own in suspects if len(own) == 1)
    )
