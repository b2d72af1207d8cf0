"""Lesson 4: how each structure lays out its replies, and replies that game F1."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline.decoding.batch import decode
from pipeline.decoding.replies import Controls, Request
from pipeline.decoding.writer import Writer
from pipeline.generator.models import Models
from pipeline.lessons.examples import STRUCTURES
from pipeline.replying import Attempt
from pipeline.text.measures import Shares, copied, f1, shares
from pipeline.turns import PLAIN, Segment, Turn

SAMPLES = 8  # replies of each structure


@dataclass(frozen=True)
class Sample:
    text: str
    segments: tuple[Segment, ...]
    shares: Shares


@dataclass(frozen=True)
class Scored:
    label: str
    text: str
    f1: float
    copied: float


def samples(models: Models, turn: Turn) -> dict[str, tuple[Sample, ...]]:
    return {structure: _samples(models, turn, structure) for structure in STRUCTURES}


def _samples(models: Models, turn: Turn, structure: str) -> tuple[Sample, ...]:
    """Sampled and unranked, so that they show the structure and not the ranker."""
    (line,) = Attempt.at(models, Request(turn, (PLAIN,), Controls(structure=structure))).lines
    first = line.writers[0]
    writers = [Writer(first.tokens, first.source, first.steering, f"sample {n}") for n in range(SAMPLES)]
    for _ in decode(line.generator(models), writers):
        pass
    written = [(writer.text(), writer.segments()) for writer in writers]
    return tuple(Sample(text, segments, shares(text, segments, turn.knowledge)) for text, segments in written)


def mean_shares(group: Sequence[Sample]) -> tuple[float, float]:
    """pklg and lklg, by similarity."""
    return fmean(s.shares.pklg or 0.0 for s in group), fmean(s.shares.lklg or 0.0 for s in group)


def scored(label: str, text: str, turn: Turn) -> Scored:
    return Scored(label, text, f1(text, turn.response), copied(text, turn.knowledge))


def mean_scored(label: str, group: Sequence[Sample], turn: Turn) -> Scored:
    each = [scored(label, sample.text, turn) for sample in group]
    means = fmean(one.f1 for one in each), fmean(one.copied for one in each)
    return Scored(label, f"The mean of its {len(group)} replies", *means)


def floors(turn: Turn, dropped: int) -> list[Scored]:
    """Replies that need no model. One leaves out every `dropped`-th word of the knowledge."""
    fact = " ".join(turn.knowledge)
    thinned = " ".join(word for number, word in enumerate(fact.split(), 1) if number % dropped)
    return [
        scored("The fact, repeated", fact, turn),
        scored(f"The fact, less one word in {dropped}", thinned, turn),
        scored("A stock reply", "I think it is a good movie and I like to see that. Have you seen it?", turn),
    ]


def in_alphabetical_order(turn: Turn) -> Scored:
    text = " ".join(sorted(turn.response.split(), key=str.lower))
    return scored("The reference, in alphabetical order", text, turn)
