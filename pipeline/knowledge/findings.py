"""What is found in the knowledge. Importing this loads no model library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sentence:
    text: str
    probability: float  # that it is the one to use
    selected: bool


@dataclass(frozen=True)
class Selection:
    """The likeliest of the knowledge's `total` sentences, with those that the generator reads first."""

    sentences: tuple[Sentence, ...]
    total: int

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(sentence.text for sentence in self.sentences if sentence.selected)
