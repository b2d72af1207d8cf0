"""Weak labels for a user's turns, without a parser: boundaries come from the posterior and sentence ends."""

from dataclasses import dataclass, replace

from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.generator.tokens import Tokens
from pipeline.knowledge.answers import read
from pipeline.knowledge.findings import CHAT, CORRECTION, DETAIL
from pipeline.knowledge.selection import select
from pipeline.knowledge.weak_labels import label_modules
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentence_starts, sentences
from pipeline.text.words import vocabulary, words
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

    @property
    def tokens(self) -> Tokens:
        return self.models.tokens_of(checkpoints.family_of(self.structure))

    def example(self, turn: Turn) -> Example:
        """For training. Its kind of answer is the one that its response commits to, or else the reader's."""
        turn = self.trainable(turn)
        (found,) = read(self.models, [turn])
        kind = commitment(turn.response) or (found.kind if found.kind in (DETAIL, CHAT, CORRECTION) else None)
        return replace(self.read(turn), answer=kind)

    def read(self, turn: Turn) -> Example:
        """The response's segments, each context or plain by its similarity to the knowledge."""
        generator = self.models.generator(self.structure)
        proposed = set(score(generator, self.tokens, turn.response).likely_starts())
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
        return Turn(context, tuple(chosen) or select(self.models, turn).read, response)

    def _shortened(self, response: str) -> str:
        starts = self.tokens.spell(response).starts
        if len(starts) < LONGEST_RESPONSE:
            return response
        room = starts[LONGEST_RESPONSE - 1]
        return response[: max(s for s in sentence_starts(response) if s <= room) or room].strip()


def is_bare(text: str, turn: Turn) -> bool:
    """Whether the text only restates its turn."""
    return set(words(text)) <= NEUTRAL.union(words(" ".join(turn.knowledge + turn.context)))


def styled(example: Example, style: str) -> Example:
    """A bare fact is plain, an opening yes, no or "I don't know" stays context, and the rest has the style.

    A reply that is all bare fact must have its style elsewhere, as in capitals or punctuation.
    """
    turn = example.turn
    bare = [s.module == PLAIN and is_bare(turn.response[s.start : s.end], turn) for s in example.segments]
    chosen = [all(bare) or not is_fact for is_fact in bare]
    if chosen[1:] and commitment(example.pieces[0][0]):
        chosen = [False, *(chosen[1:] if any(chosen[1:]) else [True] * len(chosen[1:]))]
    segments = (
        replace(s, module=style) if own else s for s, own in zip(example.segments, chosen, strict=True)
    )
    return replace(example, segments=tuple(segments))
