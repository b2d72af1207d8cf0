"""A segmented response, and correcting it by hand."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pipeline.errors import SegueError
from pipeline.text.display.segments import notebook_html
from pipeline.text.measures import Shares, shares
from pipeline.turns import Segment, Turn

if TYPE_CHECKING:  # results are read and exported without torch
    from pipeline.ranking.reading.readings import Reading


@dataclass(frozen=True)
class Segmented:
    """A response divided into segments. A correction returns a new one, and keeps the ranker's reading."""

    turn: Turn
    segments: tuple[Segment, ...]
    ranker_segments: tuple[Segment, ...]
    probability: float  # of the ranker's reading
    explanation: "Explanation | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for segments in (self.segments, self.ranker_segments):
            edges = [0, *(segment.end for segment in segments)]
            spans = [(segment.start, segment.end) for segment in segments]
            if spans != list(pairwise(edges)) or edges[-1] != len(self.text) or any(a >= b for a, b in spans):
                raise SegueError("the segments do not fit the response")

    @property
    def text(self) -> str:
        return self.turn.response

    @property
    def corrected(self) -> bool:
        return self.segments != self.ranker_segments

    @cached_property
    def shares(self) -> Shares:
        return shares(self.text, self.segments, self.turn.knowledge)

    def to_json(self) -> dict[str, Any]:
        segments = [asdict(segment) for segment in self.segments]
        return {"id": self.turn.id, "text": self.text, **asdict(self.shares), "segments": segments}

    def __str__(self) -> str:
        return "".join(f"[{s.module}] {self.text[s.start : s.end]}" for s in self.segments)

    def _repr_html_(self) -> str:
        return notebook_html(self.text, self.segments)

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
