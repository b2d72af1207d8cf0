"""The grammar with its trained rankers: parse a sentence, generate from a meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from pipeline.errors import SegueError
from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.logical_form import Node, Span
from pipeline.grammar.formalism.meaning import edited
from pipeline.grammar.formalism.rules import category
from pipeline.grammar.formalism.text import Token, tokenise
from pipeline.grammar.learning.associations import Associations
from pipeline.grammar.learning.features import GENERATION, PARSING, SUBJECT_FRONTING, features
from pipeline.grammar.learning.model import Model
from pipeline.maxent import Features, Ranker
from pipeline.store.paths import SHIPPED
from pipeline.turns.types import text_of

CHECKPOINT = SHIPPED / "dutch"
REVERSIBLE = "reversible"
MODELS = (REVERSIBLE, PARSING, GENERATION)  # named after the data that each was trained on
MAX_WORDS = 40
MAX_CHARACTERS = 1000
_ASSOCIATIONS = "associations.json.gz"


@dataclass(frozen=True)
class Reading:
    derivation: Derivation
    features: Features
    triples: tuple[tuple[str, str, str], ...]  # head word, relation, dependent word; as typed
    model: Model = field(repr=False)
    probability: float = 0.0

    @property
    def logical_form(self) -> Node:
        """Lemmas and attributes, in no order."""
        return self.model.logical_form(self.derivation.tree())


@dataclass(frozen=True)
class Realisation:
    derivation: Derivation
    features: Features
    probability: float = 0.0

    @property
    def text(self) -> str:
        """The sentence with a capital and its final mark. The grammar writes no other punctuation."""
        words = " ".join(word.form for word in self.derivation.words)
        asks = category(self.derivation.sign) == "whq" or (
            category(self.derivation.sign) == "sv1" and bool(self.derivation.tree().get("su"))
        )
        return words[:1].upper() + words[1:] + ("?" if asks else ".")


Ranked = TypeVar("Ranked", Reading, Realisation)


def ranked(candidates: Sequence[Ranked], ranker: Ranker) -> list[Ranked]:
    """The same candidates with a ranker's probabilities, best first. It serves both directions."""
    probabilities = ranker.probabilities([candidate.features for candidate in candidates])
    results = [replace(c, probability=p) for c, p in zip(candidates, probabilities, strict=True)]
    return sorted(results, key=lambda result: -result.probability)


def subject_first(
    candidates: Sequence[Reading | Realisation], ranker: Ranker, weights: Sequence[float]
) -> list[float]:
    """The probability that a subject is fronted, if subject fronting had each of these weights."""
    counts = np.array([candidate.features.get(SUBJECT_FRONTING, 0) for candidate in candidates])
    scores = np.array([ranker.score(candidate.features) for candidate in candidates])
    changes = np.array(weights)[:, None] - ranker.weights.get(SUBJECT_FRONTING, 0.0)
    return (softmax(scores + changes * counts, axis=1) @ (counts > 0)).tolist()


def subject_note(readings: Sequence[Reading]) -> str:
    """Says so where no reading has a choice of subject; else it is empty."""
    found = {frozenset(word for _, relation, word in r.triples if relation == "su") for r in readings}
    found.discard(frozenset())
    if not found:
        return "No reading has a subject, so the weight of subject fronting has nothing to move."
    if len(found) > 1:
        return ""
    words = " and ".join(f"“{word}”" for word in sorted(found.pop()))
    return f"No reading has a choice of subject: it can only be {words}, whatever the weights say."


def checked_tokens(sentence: str) -> list[Token]:
    sentence = text_of(sentence, "sentence")
    if len(sentence) > MAX_CHARACTERS:
        raise SegueError(
            f"the sentence is over the limit of {MAX_WORDS} words and {MAX_CHARACTERS} characters"
        )
    tokens = tokenise(sentence.encode(errors="replace").decode())
    if not tokens:
        raise SegueError("the sentence has no words")
    if len(tokens) > MAX_WORDS:
        raise SegueError(f"the sentence has {len(tokens)} words, and the limit is {MAX_WORDS}")
    return tokens


@dataclass(frozen=True, eq=False)
class Dutch:
    """One grammar for both directions. It keeps no state between calls, so threads may share it."""

    model: Model
    rankers: Mapping[str, Ranker]
    associations: Associations

    @classmethod
    def load(cls, folder: Path | str = CHECKPOINT) -> "Dutch":
        folder = Path(folder)
        model, associations = Model.load(folder), Associations.load(folder / _ASSOCIATIONS)
        return cls(model, {name: Ranker.load(folder / f"{name}.json.gz") for name in MODELS}, associations)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.model.save(folder)
        self.associations.save(folder / _ASSOCIATIONS)
        for name, ranker in self.rankers.items():
            ranker.save(folder / f"{name}.json.gz")

    def parse(self, sentence: str, model: str = REVERSIBLE) -> list[Reading]:
        """The readings of raw text, best first. Without a full parse, `derivation.complete` is False."""
        tokens = checked_tokens(sentence)

        def text(span: Span) -> str:
            return " ".join(token.text for token in tokens[span[0] : span[1]])

        readings = []
        for candidate in self.model.readings(tokens):
            found = sorted(self.model.triples(candidate.derivation), key=lambda triple: triple[::-1])
            triples = tuple((text(head), relation, text(dependent)) for head, relation, dependent in found)
            values = features(candidate.outline, PARSING, self.associations)
            readings.append(Reading(candidate.derivation, values, triples, self.model))
        return ranked(readings, self.ranker(model))

    def generate(
        self, logical_form: Node, model: str = REVERSIBLE, *, seeking: str = ""
    ) -> list[Realisation]:
        """The sentences for a meaning, best first.

        A long one has more than the search keeps. To rank a certain sentence among them, pass it as
        `seeking`: it is listed if the generator can derive it.
        """
        if not isinstance(logical_form, Node):
            raise SegueError("generate takes the `logical_form` of a reading that parse gave")
        size = sum(len((node.word.form or node.word.lemma).split()) for node in logical_form.walk())
        if size > MAX_WORDS:
            raise SegueError(f"the logical form has {size} words, and the limit is {MAX_WORDS}")
        candidates = self.model.realisations(
            logical_form, [token.text.lower() for token in tokenise(seeking)]
        )
        realisations = [
            Realisation(c.derivation, features(c.outline, GENERATION, self.associations)) for c in candidates
        ]
        return ranked(realisations, self.ranker(model))

    def edit(self, logical_form: Node, changes: Mapping[int | str, str]) -> Node:
        """Another meaning: `{"man": "plural", "zien": "past"}`. See `attributes` for what can change."""
        return edited(logical_form, changes, self.model.lexicon.inflector)

    def ranker(self, model: str) -> Ranker:
        if model not in self.rankers:
            raise SegueError(f"there is no model '{model}'; choose from {', '.join(self.rankers)}")
        return self.rankers[model]
