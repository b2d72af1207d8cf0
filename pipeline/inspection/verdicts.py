"""A response's verdicts: the checker's, and a user's corrections over them.

Both are tied to characters and not to segments, so moving a boundary loses neither. The halves of a split
segment keep its verdict, and a joined one takes the gravest of its parts'.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

from pipeline.errors import SegueError
from pipeline.knowledge.findings import CONTRADICTED, NO_CLAIM, NOT_IN_KNOWLEDGE, SUPPORTED, Checked, Support
from pipeline.turns import Segment

FAULTS = CONTRADICTED, NOT_IN_KNOWLEDGE
GRAVEST_FIRST = *FAULTS, SUPPORTED, NO_CLAIM


@dataclass(frozen=True)
class Finding:
    """A verdict on characters `start` to `end`."""

    start: int
    end: int
    support: Support

    def __post_init__(self) -> None:
        if (verdict := self.support.verdict) not in GRAVEST_FIRST:
            raise SegueError(f"there is no verdict {verdict!r}; choose from {', '.join(GRAVEST_FIRST)}")
        if not 0 <= self.support.probability <= 1:
            raise SegueError("a verdict's probability must be from 0 to 1")

    def overlaps(self, span: "Segment | Finding") -> bool:
        return self.start < span.end and span.start < self.end


@dataclass(frozen=True)
class Verdicts:
    checker: tuple[Finding, ...] = ()  # they tile the response; none without knowledge
    checker_faithfulness: float | None = None
    corrections: tuple[Finding, ...] = ()

    def on(self, segment: Segment) -> Support:
        return min((f.support for f in self._standing() if f.overlaps(segment)), key=_gravity)

    def is_corrected(self, segment: Segment) -> bool:
        return any(finding.overlaps(segment) for finding in self.corrections)

    def fit(self, segments: Sequence[Segment]) -> bool:
        """Whether the checker saw these very boundaries."""
        return [finding.end for finding in self.checker] == [segment.end for segment in segments]

    @property
    def faithfulness(self) -> float | None:
        """A correction is certain. So a fault makes it 0, and else only the other verdicts leave doubt."""
        if self.checker_faithfulness is None or not self.corrections:
            return self.checker_faithfulness
        sound = prod(_soundness(finding.support) for finding in self.corrections)
        rest = prod(
            _soundness(finding.support) for finding in self.checker if _outside([finding], self.corrections)
        )
        return sound * max(rest, self.checker_faithfulness)

    def with_check(self, segments: Sequence[Segment], checked: Checked) -> "Verdicts":
        pairs = zip(segments, checked.supports, strict=True) if checked.supports else ()
        found = tuple(Finding(segment.start, segment.end, support) for segment, support in pairs)
        return Verdicts(found, checked.faithfulness, self.corrections)

    def with_correction(self, segment: Segment, verdict: str) -> "Verdicts":
        """Choosing the checker's own verdict takes a correction back."""
        if not self.checker:
            raise SegueError("a response that was not checked against knowledge has no verdict to correct")
        if not 0 <= segment.start < segment.end <= self.checker[-1].end:
            raise SegueError("a corrected verdict does not fit the response")
        others = replace(self, corrections=_outside(self.corrections, [segment]))
        found = others.on(segment)
        if found.verdict == verdict:
            return others
        evidence = found.evidence if verdict in (SUPPORTED, CONTRADICTED) else None
        new = Finding(segment.start, segment.end, Support(verdict, 1.0, evidence))
        return replace(self, corrections=tuple(sorted([*others.corrections, new], key=lambda f: f.start)))

    def _standing(self) -> tuple[Finding, ...]:
        return *self.corrections, *_outside(self.checker, self.corrections)


def _outside(findings: Sequence[Finding], spans: Sequence[Segment | Finding]) -> tuple[Finding, ...]:
    """What is left of the findings when the spans are cut out."""
    for span in spans:
        findings = [piece for finding in findings for piece in _cut(finding, span)]
    return tuple(findings)


def _cut(finding: Finding, span: Segment | Finding) -> list[Finding]:
    if not finding.overlaps(span):
        return [finding]
    sides = replace(finding, end=span.start), replace(finding, start=span.end)
    return [side for side in sides if side.start < side.end]


def _soundness(support: Support) -> float:
    return 1 - support.probability if support.verdict in FAULTS else support.probability


def _gravity(support: Support) -> tuple[int, float]:
    return GRAVEST_FIRST.index(support.verdict), _soundness(support)
