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
    note: str = ""  # what was left unread, for the user


@dataclass(frozen=True)
class Sentence:
    text: str
    probability: float  # that it is the one to use
    selected: bool
    file: str = ""  # the document that it is from, if any
    place: str = ""
    position: int = 0  # among all the knowledge's sentences
    heading: str = ""  # where the text needs it, to say what it is about

    @property
    def source(self) -> str:
        """For a citation, such as "faq.pdf, page 3, Billing". Empty for a pasted text without headings."""
        return ", ".join(filter(None, (self.file, self.place)))


@dataclass(frozen=True)
class Selection:
    """The likeliest of the knowledge's `total` sentences, best first, the selected ones before the rest."""

    sentences: tuple[Sentence, ...]
    total: int
    fit: float | None = None  # that the best answers the question; None for chat, or where all are selected

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(sentence.text for sentence in self.sentences if sentence.selected)

    @property
    def read(self) -> tuple[str, ...]:
        """What the reader and the generator are given: the selected texts, in their original order."""
        texts, heading = [], ""
        for sentence in sorted(self.sentences, key=lambda sentence: sentence.position):
            if sentence.selected:
                opens = sentence.heading not in ("", heading)
                texts.append(f"{sentence.heading}: {sentence.text}" if opens else sentence.text)
                heading = sentence.heading
        return tuple(texts)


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
    sense: float = 1.0  # the probability that no sentence is false, silly or tactless
