"""Weak labels for a user's turns, without a parser: boundaries come from the posterior and sentence ends."""

import re
from dataclasses import dataclass, replace

from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.knowledge.weak_labels import label_modules
from pipeline.knowledge.selection import select
from pipeline.text.sentences import sentences
from pipeline.text.words import ends_sentence, vocabulary, words
from pipeline.training.examples import LONGEST_RESPONSE, Example
from pipeline.turns import PLAIN, Turn

MOST_SENTENCES = 3  # of knowledge, as the selector gives at most
_NEUTRAL = (
    "a an the it its s he she they their is are was were has have had of in on at to for by with from and"
)
NEUTRAL = frozenset(_NEUTRAL.split())  # what anyone adds in restating a fact


@dataclass(frozen=True)
class Labeller:
    models: Models
    structure: str

    def read(self, turn: Turn) -> Example:
        """The response's segments, each context or plain by its similarity to the knowledge."""
        generator = self.models.generator(self.structure)
        proposed = set(score(generator, self.models.tokens, turn.response).likely_starts())
        sure = sentence_starts(turn.response)
        starts = [0]
        for start in sorted((proposed | set(sure)) - {0}):
            following = min((s for s in sure if s > start), default=len(turn.response))
            sides = turn.response[starts[-1] : start], turn.response[start:following]
            if start in sure or min(len(side.split()) for side in sides) > 1:
                starts.append(start)
        return Example(turn, label_modules([turn], [starts], {})[0])

    def trainable(self, turn: Turn) -> Turn:
        """The turn as the model can learn it: a response that it can finish, and the knowledge that uses."""
        response = self._shortened(turn.response)
        unused, chosen = vocabulary([response]), list[str]()
        candidates = {text: vocabulary([text]) for text in sentences(turn.knowledge)}
        while candidates and len(chosen) < MOST_SENTENCES:
            best = max(candidates, key=lambda text: len(candidates[text] & unused))
            if len(candidates[best] & unused) <= bool(chosen):  # a further sentence has to give two words
                break
            unused -= candidates.pop(best)
            chosen.append(best)
        context = tuple(utterance[-2000:] for utterance in turn.context)
        return Turn(context, tuple(chosen) or select(self.models, turn).selected, response)

    def _shortened(self, response: str) -> str:
        starts = self.models.tokens.spell(response).starts
        if len(starts) < LONGEST_RESPONSE:
            return response
        room = starts[LONGEST_RESPONSE - 1]
        return response[: max(s for s in sentence_starts(response) if s <= room) or room].strip()


def sentence_starts(text: str) -> list[int]:
    return [0, *(word.end() for word in re.finditer(r"(\S+)\s+(?=\S)", text) if ends_sentence(word[1]))]


def is_bare(text: str, turn: Turn) -> bool:
    """Whether the text only restates its turn."""
    return set(words(text)) <= NEUTRAL.union(words(" ".join(turn.knowledge + turn.context)))


def styled(example: Example, style: str) -> Example:
    """A bare fact is plain, and any other segment has the style.

    A reply that is all bare fact must have its style elsewhere, as in capitals or punctuation.
    """
    turn = example.turn
    bare = [s.module == PLAIN and is_bare(turn.response[s.start : s.end], turn) for s in example.segments]
    chosen = [all(bare) or not is_fact for is_fact in bare]
    segments = (
        replace(s, module=style) if own else s for s, own in zip(example.segments, chosen, strict=True)
    )
    return Example(turn, tuple(segments))
