"""How far a reading agrees with a reference, and the training contexts that follow from it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from pipeline.maxent import Context, Derivation
from pipeline.ranking.reading.candidates import Evidence, candidates
from pipeline.turns import Segment


def modules_at(offsets: Sequence[int], segments: Sequence[Segment]) -> list[str]:
    starts = [segment.start for segment in segments]
    return [segments[bisect_right(starts, offset) - 1].module for offset in offsets]


def agreeing_words(offsets: Sequence[int], ours: Sequence[Segment], theirs: Sequence[Segment]) -> int:
    """Of the words at `offsets`, how many have the same module in both."""
    return sum(a == b for a, b in zip(modules_at(offsets, ours), modules_at(offsets, theirs), strict=True))


def agreement(offsets: Sequence[int], ours: Sequence[Segment], reference: Sequence[Segment]) -> float:
    """Over the stretch that `ours` covers: the mean of its starts' F1 and its share of agreeing words."""
    start, end = ours[0].start, ours[-1].end
    words = [offset for offset in offsets if start <= offset < end]
    expected = {start, *(segment.start for segment in reference if start < segment.start < end)}
    found = {segment.start for segment in ours}
    f1 = 2 * len(found & expected) / (len(found) + len(expected))
    return (f1 + agreeing_words(words, ours, reference) / len(words)) / 2


def contexts(evidence: Evidence, reference: Sequence[Segment]) -> Iterator[Context]:
    """One for each passage. A derivation's quality is its agreement."""
    for passage in candidates(evidence):
        qualities = (agreement(evidence.offsets, own.segments, reference) for own in passage)
        yield Context([Derivation(own.features, q) for own, q in zip(passage, qualities, strict=True)])
