"""Which words a person would use in reply to a turn, and so what F1 a candidate can expect.

Each word is a choice of its own, said or unsaid, for a maximum-entropy model. The model knows function words
by name and any other word only by its place in the turn, so it favours no topic.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from pipeline.maxent import Ranker
from pipeline.store.paths import SHIPPED
from pipeline.text.measures import f1_words
from pipeline.text.words import FUNCTION_WORDS
from pipeline.turns import Turn

FOLDER = SHIPPED / "words"
FILES = {True: "factual.json", False: "chat.json"}  # by whether the reply is to state a fact
USUAL_LENGTH = {True: 17, False: 13}  # people's median, as F1 counts words, in Wizard and in CMU_DoG
Use = tuple[str, int]  # a word, and which time it is said: F1 counts each time


def uses(texts: Iterable[str]) -> list[Use]:
    seen: Counter[str] = Counter()
    found = []
    for word in f1_words(" ".join(texts)):
        seen[word] += 1
        found.append((word, seen[word]))
    return found


@dataclass(frozen=True)
class Prompt:
    """A turn's words. Of the knowledge only the best sentence counts, and for chat none does."""

    turn: Turn
    factual: bool

    @cached_property
    def places(self) -> dict[Use, int]:
        return {use: place for place, use in enumerate(uses(self.turn.knowledge[: int(self.factual)]))}

    @cached_property
    def heard(self) -> dict[str, set[Use]]:
        context = self.turn.context
        return {"just heard": set(uses(context[-1:])), "heard before": set(uses(context[:-1]))}

    def words(self) -> list[Use]:
        """The uses that have features. Any other is too unlikely to count."""
        usual = {(word, time) for word in FUNCTION_WORDS for time in (1, 2)}
        return sorted(usual.union(self.places, *self.heard.values()))

    def features(self, use: Use) -> dict[str, float]:
        word, time = use
        kind = "function word" if word in FUNCTION_WORDS else "content word"
        features = {f"'{word}' {time}": 1.0} if word in FUNCTION_WORDS and time <= 2 else {}
        sources = [name for name, own in self.heard.items() if use in own]
        if (place := self.places.get(use)) is not None:
            features |= {f"known {kind}, {source}": 1.0 for source in sources}
            features |= {
                f"known {kind}: place": math.log1p(place),
                f"known {kind}: sentence length": math.log(len(self.places)) - 3,
                "known number": float(word.isdigit()),
            }
            sources.append("known")
        features |= {f"{source} {kind}": 1.0 for source in sources}
        return features | {kind: 1.0, f"{kind} again": float(time > 1)} if features else {}


@cache
def shipped(factual: bool) -> Ranker:
    return Ranker.load(FOLDER / FILES[factual])


def expected_f1(texts: Sequence[str], prompt: Prompt, model: Ranker) -> list[float]:
    """Each text's F1 against a response of the usual length, with each word counted by its chance."""

    @cache
    def chance(use: Use) -> float:
        features = prompt.features(use)
        return 1 / (1 + math.exp(-model.score(features))) if features else 0.0

    said = [uses([text]) for text in texts]
    return [2 * sum(map(chance, own)) / (len(own) + USUAL_LENGTH[prompt.factual]) for own in said]
