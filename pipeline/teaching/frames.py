"""More training replies from a few: what a speaker put around one fact is put around other facts.

Adapters that see a handful of facts learn those facts. Frames serve only to make training data.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from pipeline.teaching.labels import NEUTRAL
from pipeline.teaching.practice import practice
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentence_spans
from pipeline.text.words import FUNCTION_WORDS, WORD, numbers, vocabulary, words
from pipeline.training.examples import Example
from pipeline.turns import PLAIN, Turn

_PAUSE = re.compile(r"[,;:.!?…]+[\"')]*(?:\s+|$)|\s[-–—]+\s")
_LEADS_TO_A_CLAUSE = re.compile(r"(?i).*\b(?:that|but|because)\s")


@dataclass(frozen=True)
class Frame:
    """`after` begins with the punctuation that closes the fact."""

    before: str
    after: str

    @property
    def text(self) -> str:
        return f"{self.before.rstrip()} {self.after.lstrip('.,;: ')}".strip()

    def around(self, plain: Example, style: str) -> Example:
        """The plain reply keeps its answer, and its last sentence goes in the frame.

        Each sentence of that is a segment: plain if it is the bare fact, and otherwise styled.
        """
        *answer, (fact, _) = plain.pieces
        *earlier, lead = _sentences(self.before + "Fact")
        tail, *later = _sentences("fact" + self.after)
        lead, tail, fact = lead.removesuffix("Fact"), tail.removeprefix("fact"), fact.rstrip(".!")
        if lead and words(fact)[0] in FUNCTION_WORDS - {"i"}:
            fact = fact[0].lower() + fact[1:]
        statement = lead + fact + tail, style if lead or WORD.search(tail) else PLAIN
        pieces = [*answer, *((text, style) for text in earlier), statement, *((t, style) for t in later)]
        return Example.joined(plain.turn, pieces, plain.answer)


def frame_of(turn: Turn) -> Frame | None:
    """What stands before and after the clauses that state the fact; None where that cannot be told apart."""
    text, known = turn.response, vocabulary(turn.knowledge)
    stated = [word for word in WORD.finditer(text) if word[0].lower() in known]
    if not stated:
        return None
    first, last = stated[0].start(), stated[-1].end()
    start = max((pause.end() for pause in _PAUSE.finditer(text) if pause.end() <= first), default=0)
    if lead := _LEADS_TO_A_CLAUSE.match(text, start, first):
        start = lead.end()
    if not {word.lower() for word in WORD.findall(text[start:first])} <= NEUTRAL | vocabulary(turn.context):
        return None
    pause = _PAUSE.search(text, last)
    frame = Frame(text[:start], text[pause.start() :] if pause else "")
    if commitment(frame.text) or commitment(text) == "unknown":  # that belongs to its own question
        return None
    return frame if WORD.search(frame.text) and not numbers(frame.text) else None


def reframed(frames: Sequence[Frame], style: str, count: int, rng: random.Random) -> list[Example]:
    pairs = zip(cycle(rng.sample(frames, len(frames))), practice(count, rng))
    return [frame.around(fact, style) for frame, fact in pairs]


def _sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
