"""What teaching did, measured on turns that were kept out of it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

from pipeline.text.measures import keeps_a_fact, shares
from pipeline.turns import Segment, Turn


@dataclass(frozen=True)
class Response:
    text: str
    segments: tuple[Segment, ...]


@dataclass(frozen=True)
class Trial:
    """A turn that training did not see. One from a corpus or from `answers` has no example of the style."""

    context: tuple[str, ...]
    knowledge: tuple[str, ...]  # what the selector kept
    example: Response | None
    before: Response
    after: Response
    unchosen: Response | None = None  # the first candidate with other words than the ranker's choice


@dataclass(frozen=True)
class Figures:
    """Means over replies. pklg and lklg are by similarity."""

    turns: int
    pklg: float
    lklg: float
    words: float
    segments: float
    keeps_a_fact: float

    @classmethod
    def of(cls, replies: Sequence[Response], turns: Sequence[Turn]) -> "Figures":
        rows = []
        for reply, turn in zip(replies, turns, strict=True):
            own = shares(reply.text, reply.segments, turn.knowledge)
            sizes = len(reply.text.split()), len(reply.segments)
            rows.append((own.pklg or 0, own.lklg or 0, *sizes, keeps_a_fact(reply.text, turn)))
        return cls(len(rows), *(round(fmean(column), 3) for column in zip(*rows, strict=True)))


@dataclass(frozen=True)
class Report:
    """`figures` has "before" and "after", and "examples" unless a classifier taught the style.

    Where some trials have an example, the figures are of those.
    """

    kind: str
    name: str
    parent: str
    trained_on: int  # examples, or replies that the classifier and the checker accepted
    figures: dict[str, Figures]
    trials: tuple[Trial, ...]
    losses: tuple[float, ...]
    cpu_seconds: float

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Report":
        def segmented(fields: dict) -> Response:
            return Response(fields["text"], tuple(Segment(**segment) for segment in fields["segments"]))

        fields = json.loads(text)
        fields["figures"] = {who: Figures(**figures) for who, figures in fields["figures"].items()}
        fields["losses"] = tuple(fields["losses"])
        fields["trials"] = tuple(
            Trial(
                tuple(t["context"]), tuple(t["knowledge"]), t["example"] and segmented(t["example"]),
                segmented(t["before"]), segmented(t["after"]), t["unchosen"] and segmented(t["unchosen"]),
            )
            for t in fields["trials"]
        )  # fmt: skip
        return cls(**fields)
