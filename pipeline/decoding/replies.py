"""What is asked of the generator, and what comes back. Importing this loads no model library."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real

from pipeline.errors import SegueError
from pipeline.knowledge.findings import ANSWERS, Answer, Document, Selection, Support
from pipeline.text.display.segments import notebook_html
from pipeline.text.measures import Shares
from pipeline.turns import DEFAULT_STRUCTURE, PLAIN, Segment, Turn
from pipeline.turns.types import texts_of

DEFAULT_STYLES = (PLAIN, "positive", "negative")
DECODINGS = ("ranked", "greedy", "sampled")
STRENGTHS = (0.0, 1.5)
KNOWLEDGE_BIASES = (-4.0, 4.0)
LONGEST_PLAN = 6
MOST_STYLES = 8
LONGEST_INPUT = 500_000  # characters of knowledge and conversation together


@dataclass(frozen=True, kw_only=True)
class Controls:
    """How replies are written. docs/steering.md describes each control."""

    structure: str = DEFAULT_STRUCTURE
    seed: int = 0
    decoding: str = "ranked"
    strength: float = 1.0
    knowledge_bias: float = 0.0
    plan: tuple[str, ...] = ()
    answer: str | None = None  # the kind of answer to give, whatever the reader finds

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "plan", tuple(" ".join(texts_of(self.plan, "plan")).replace(",", " ").split())
        )
        if not isinstance(self.seed, Integral):
            raise SegueError(f"the seed must be a whole number, not {self.seed!r}")
        object.__setattr__(self, "seed", int(self.seed))
        if self.decoding not in DECODINGS:
            raise SegueError(f"there is no decoding {self.decoding!r}; choose from {', '.join(DECODINGS)}")
        if self.answer not in (None, *ANSWERS):
            raise SegueError(f"there is no kind of answer {self.answer!r}; choose from {', '.join(ANSWERS)}")
        for name, value, (low, high) in (
            ("strength", self.strength, STRENGTHS),
            ("knowledge bias", self.knowledge_bias, KNOWLEDGE_BIASES),
        ):
            if not (isinstance(value, Real) and low <= value <= high):
                raise SegueError(f"the {name} must be from {low:g} to {high:g}, not {value!r}")
        if len(self.plan) > LONGEST_PLAN:
            raise SegueError(f"a plan has at most {LONGEST_PLAN} modules, not {len(self.plan)}")


@dataclass(frozen=True)
class Request:
    """One reply to `turn` in each style. Equal requests get equal replies."""

    turn: Turn
    styles: tuple[str, ...] = DEFAULT_STYLES
    controls: Controls = field(default_factory=Controls)
    kept: tuple[tuple[str, str], ...] | None = None  # see `Reply.rewriting`
    documents: tuple[Document, ...] = ()  # further knowledge, beside the turn's

    def __post_init__(self) -> None:
        object.__setattr__(self, "styles", texts_of(self.styles, "style"))
        object.__setattr__(self, "documents", tuple(self.documents))
        for value, kind in (
            (self.turn, Turn),
            (self.controls, Controls),
            *((d, Document) for d in self.documents),
        ):
            if not isinstance(value, kind):
                raise SegueError(f"a request takes a {kind.__name__}, not a {type(value).__name__}")
        object.__setattr__(self, "turn", Turn(self.turn.context, self.turn.knowledge))
        if (length := sum(map(len, self.turn.knowledge + self.turn.context))) > LONGEST_INPUT:
            raise SegueError(f"the input has {length:,} characters, and the limit is {LONGEST_INPUT:,}")
        if not 1 <= len(self.styles) <= MOST_STYLES:
            raise SegueError(f"ask for 1 to {MOST_STYLES} styles, not {len(self.styles)}")


@dataclass(frozen=True)
class Token:
    """Characters `start` to `end` of a reply, and what the model thought as it wrote them."""

    start: int
    end: int
    module: str
    probability: float
    boundary_probability: float  # the prior's, that a segment ends here
    adapter_effect: float  # the size of the adapters' change, relative to what they changed
    module_probabilities: Mapping[str, float] | None  # the prior's, on a segment's first token only


@dataclass(frozen=True)
class Candidate:
    """One of the replies that the ranker chose among."""

    text: str
    segments: tuple[Segment, ...]
    probability: float
    features: Mapping[str, float]


@dataclass(frozen=True)
class Reply:
    request: Request
    style: str
    text: str
    segments: tuple[Segment, ...]
    shares: Shares
    selection: Selection
    notes: tuple[str, ...] = ()  # what was left out of the input
    answer: Answer | None = None
    draft: bool = False  # still being written; a draft lacks the fields below
    tokens: tuple[Token, ...] = ()
    unsupported: tuple[tuple[int, int], ...] = ()  # numbers and names in neither knowledge nor conversation
    candidates: tuple[Candidate, ...] = ()  # best first, so this reply leads; empty unless it was ranked
    rejected: tuple[tuple[str, str], ...] = ()  # (text, why) of the candidates that failed a check
    supports: tuple[Support, ...] = ()  # one for each segment; empty without knowledge
    faithfulness: float | None = None

    def _repr_html_(self) -> str:
        return notebook_html(self.text, self.segments, supports=self.supports)

    def rewriting(self, segment: int, module: str) -> Request:
        """The request that keeps the segments before number `segment` (from 0), and goes on with `module`."""
        if not 0 <= segment < len(self.segments):
            raise SegueError(
                f"the reply has {len(self.segments)} segments, so there is none at {segment + 1}"
            )
        kept = tuple((self.text[s.start : s.end], s.module) for s in self.segments[:segment])
        controls = replace(self.request.controls, plan=(module,))
        return replace(self.request, styles=(self.style,), controls=controls, kept=kept)
