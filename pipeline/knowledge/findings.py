"""What is found in the knowledge. Importing this loads no model library."""

from dataclasses import dataclass

ANSWERS = DETAIL, YES, NO, CORRECTION, UNKNOWN, CHAT = "detail", "yes", "no", "correction", "unknown", "chat"
VERDICTS = SUPPORTED, CONTRADICTED, NOT_IN_KNOWLEDGE, NO_CLAIM = (
    "supported", "contradicted", "not in the knowledge", "no claim",
)  # fmt: skip


@dataclass(frozen=True)
class Passage:
    """A piece of a document that makes sense alone: a row with its column names, or a question and answer."""

    text: str
    place: str = ""  # its page or heading


@dataclass(frozen=True)
class Document:
    name: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class Sentence:
    text: str
    probability: float  # that it is the one to use
    selected: bool
    file: str = ""  # the document that it is from, if any
    place: str = ""


@dataclass(frozen=True)
class Selection:
    """The likeliest of the knowledge's `total` sentences, with those that the generator reads first."""

    sentences: tuple[Sentence, ...]
    total: int

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(sentence.text for sentence in self.sentences if sentence.selected)


@dataclass(frozen=True)
class Answer:
    """The reader's verdict on what kind of answer is due."""

    kind: str  # one of ANSWERS
    probability: float  # the reader's, of this kind
    sure: bool = True  # if not, the reply states the fact and commits to nothing


@dataclass(frozen=True)
class Support:
    """The checker's verdict on one segment."""

    verdict: str  # one of VERDICTS
    probability: float  # of this verdict
    evidence: str | None = None  # the sentence of the knowledge that decides it


@dataclass(frozen=True)
class Checked:
    """The checker's view of a whole response. Without knowledge it is empty."""

    supports: tuple[Support, ...] = ()  # one for each segment
    faithfulness: float | None = None  # the probability that every claim is supported
    contradiction: float = 0.0  # the probability that some claim is contradicted
