"""A segmented response, and correcting it by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any

from pipeline.errors import SegueError
from pipeline.inspection.verdicts import Verdicts
from pipeline.knowledge.findings import Checked, Support
from pipeline.text.display.segments import notebook_html
from pipeline.text.measures import Shares, shares
from pipeline.turns import Segment, Turn

if TYPE_CHECKING:  # results are read and exported without torch
    from pipeline.ranking.reading.readings import Reading


@dataclass(frozen=True)
class Origin:
    """What it takes to get a result again."""

    version: str  # Segue's
    weights: str  # their hash
    seed: int = 0  # of the sample that it was drawn in; reading itself draws nothing


@dataclass(frozen=True)
class Segmented:
    """A response divided into segments, each with a verdict where there is knowledge.

    A correction returns a new one, which keeps the ranker's reading and the checker's verdicts.
    """

    turn: Turn
    segments: tuple[Segment, ...]
    ranker_segments: tuple[Segment, ...]
    probability: float  # of the ranker's reading
    explanation: "Explanation | None" = field(default=None, compare=False, repr=False)
    verdicts: Verdicts = Verdicts()
    origin: Origin | None = None  # an export of format 1 has none

    def __post_init__(self) -> None:
        for pieces in (self.segments, self.ranker_segments, self.verdicts.checker or self.segments):
            edges = [0, *(piece.end for piece in pieces)]
            spans = [(piece.start, piece.end) for piece in pieces]
            if spans != list(pairwise(edges)) or edges[-1] != len(self.text) or any(a >= b for a, b in spans):
                raise SegueError("the segments do not fit the response")

    @property
    def text(self) -> str:
        return self.turn.response

    @property
    def resegmented(self) -> bool:
        """Whether a boundary or a module was corrected."""
        return self.segments != self.ranker_segments

    @property
    def corrected(self) -> bool:
        return self.resegmented or bool(self.verdicts.corrections)

    @cached_property
    def shares(self) -> Shares:
        return shares(self.text, self.segments, self.turn.knowledge)

    @cached_property
    def supports(self) -> tuple[Support, ...]:
        """One for each segment, corrections included. Empty without knowledge."""
        return tuple(map(self.verdicts.on, self.segments)) if self.verdicts.checker else ()

    @property
    def faithfulness(self) -> float | None:
        """The probability that every claim is supported, corrections included. None without knowledge."""
        return self.verdicts.faithfulness

    def to_json(self) -> dict[str, Any]:
        supports = map(asdict, self.supports) if self.supports else repeat(None)
        segments = [asdict(s) | {"support": own} for s, own in zip(self.segments, supports, strict=False)]
        measures = asdict(self.shares) | {"faithfulness": self.faithfulness}
        return {"id": self.turn.id, "text": self.text, **measures, "segments": segments}

    def __str__(self) -> str:
        return "".join(f"[{s.module}] {self.text[s.start : s.end]}" for s in self.segments)

    def _repr_html_(self) -> str:
        return notebook_html(self.text, self.segments, supports=self.supports)

    def with_check(self, checked: Checked) -> "Segmented":
        """Takes the checker's view of `segments`. Corrected verdicts stay."""
        return replace(self, verdicts=self.verdicts.with_check(self.segments, checked))

    def with_verdict(self, index: int, verdict: str) -> "Segmented":
        return replace(self, verdicts=self.verdicts.with_correction(self.segments[index], verdict))

    def uncorrected(self) -> "Segmented":
        return replace(self, segments=self.ranker_segments, verdicts=replace(self.verdicts, corrections=()))

    def with_segments(self, segments: Sequence[Segment]) -> "Segmented":
        return replace(self, segments=tuple(segments))

    def with_module(self, index: int, module: str) -> "Segmented":
        segments = list(self.segments)
        segments[index] = replace(segments[index], module=module)
        return self.with_segments(segments)

    def with_boundary_toggled(self, offset: int) -> "Segmented":
        """Splits a segment before the word at `offset`, or joins the two that meet there.

        Both halves keep their module, and a joined segment takes that of its longer part.
        """
        text, segments = self.text, list(self.segments)
        between_words = 0 < offset < len(text) and text[offset - 1].isspace() and not text[offset].isspace()
        if not between_words or text[:offset].isspace():
            raise SegueError("a boundary goes between two words")
        index, here = next((i, segment) for i, segment in enumerate(segments) if offset < segment.end)
        if here.start == offset:
            before = segments[index - 1]
            longer = max(before, here, key=lambda segment: segment.end - segment.start)
            segments[index - 1 : index + 1] = [Segment(before.start, here.end, longer.module)]
        else:
            segments[index : index + 1] = [replace(here, end=offset), replace(here, start=offset)]
        return self.with_segments(segments)


@dataclass(frozen=True)
class Explanation:
    """How one response was read. A source is the ranker, the probe, the posterior or the prior."""

    words: tuple[str, ...]
    knowledge: tuple[
        str, ...
    ]  # its sentences; of a long article, those that share most words with the response
    knowledge_left_out: int
    module_names: tuple[str, ...]
    boundaries: Mapping[str, Sequence[float]]  # by source: the probability of a boundary after each word
    modules: Mapping[str, Sequence[Sequence[float]]]  # by source: [words, modules]
    readings: tuple["Reading", ...]  # the ranker's, from the likeliest down
    posterior: tuple[Segment, ...]  # its likeliest reading, which takes no account of the knowledge
    weak_labels: tuple[Segment, ...]  # the labelling rule, applied between clause breaks
