"""Weak labels for a user's turns, without a parser: boundaries come from the posterior and sentence ends."""

import unicodedata
from dataclasses import dataclass, replace

from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.generator.scoring import score
from pipeline.generator.tokens import Tokens
from pipeline.knowledge.answers import read
from pipeline.knowledge.findings import CHAT, CORRECTION, DETAIL, NO
from pipeline.knowledge.selection import select
from pipeline.knowledge.weak_labels import label_modules
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentence_starts, sentences
from pipeline.text.words import vocabulary
from pipeline.training.examples import LONGEST_RESPONSE, Example
from pipeline.turns import CONTEXT, Turn

MOST_SENTENCES = 3  # of knowledge, as the selector gives at most


@dataclass(frozen=True)
class Labeller:
    models: Models
    structure: str

    @property
    def tokens(self) -> Tokens:
        return self.models.tokens_of(checkpoints.family_of(self.structure))

    def example(self, turn: Turn) -> Example:
        """For a structure. Its kind of answer is what its response commits to, or else the reader's."""
        turn = self.trainable(turn)
        (found,) = read(self.models, [turn])
        kind = commitment(turn.response) or (found.kind if found.kind in (DETAIL, CHAT, CORRECTION) else None)
        return replace(self.read(turn), answer=kind)

    def answered(self, turn: Turn) -> tuple[Turn, str]:
        """For a style, which may have words of its own for the answer: the turn, and the kind that is due."""
        turn = self.trainable(turn)
        (found,) = read(self.models, [turn])
        said = commitment(turn.response)
        return turn, found.kind if said is None or (said, found.kind) == (NO, CORRECTION) else said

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
        response = self._shortened(self._without_pictures(turn.response))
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

    def _without_pictures(self, response: str) -> str:
        """T5 has no emoji, and would learn to spell out their names."""

        def is_lost(character: str) -> bool:
            is_picture = unicodedata.category(character) in ("So", "Sk") or character in "\u200d\ufe0f"
            return is_picture and character not in self.tokens.text(self.tokens.ids(character))

        return " ".join("".join(" " if is_lost(c) else c for c in response).split()) or response

    def _shortened(self, response: str) -> str:
        starts = self.tokens.spell(response).starts
        if len(starts) < LONGEST_RESPONSE:
            return response
        room = starts[LONGEST_RESPONSE - 1]
        return response[: max(s for s in sentence_starts(response) if s <= room) or room].strip()


def styled(example: Example, style: str) -> Example:
    """An opening yes, no or "I don't know" stays context, and all the rest has the style.

    So has a bare fact: if that were plain, a style that was drawn in its place could only open a second time.
    """
    answers = bool(example.segments[1:] and commitment(example.pieces[0][0]))
    segments = (replace(s, module=CONTEXT if answers and not s.start else style) for s in example.segments)
    return replace(example, segments=tuple(segments))
