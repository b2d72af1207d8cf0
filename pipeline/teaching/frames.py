"""More training replies from a few: what a speaker put around one fact is put around other facts.

Adapters that see a handful of facts learn those facts. Frames serve only to make training data.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from pipeline.teaching.labels import NEUTRAL, sentence_starts
from pipeline.text.words import WORD, numbers, vocabulary
from pipeline.training.examples import Example, capitalised
from pipeline.training.sheets import Fact, sheet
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

    def around(self, fact: Fact, style: str) -> Example:
        """Each sentence is a segment: plain if it is the bare fact, and otherwise styled."""
        *earlier, lead = _sentences(self.before + "@")
        tail, *later = _sentences("fact" + self.after)
        lead, tail = lead.removesuffix("@"), tail.removeprefix("fact")
        statement = (lead + fact.clause if lead else capitalised(fact.clause)) + tail
        module = style if lead or WORD.search(tail) else PLAIN
        pieces = [*((text, style) for text in earlier), (statement, module), *((t, style) for t in later)]
        return Example.joined(fact.turn, pieces)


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
    return frame if WORD.search(frame.text) and not numbers(frame.text) else None


def practice_facts(count: int, rng: random.Random) -> list[Fact]:
    return [sheet(rng).fact for _ in range(count)]


def reframed(frames: Sequence[Frame], style: str, count: int, rng: random.Random) -> list[Example]:
    pairs = zip(cycle(rng.sample(frames, len(frames))), practice_facts(count, rng))
    return [frame.around(fact, style) for frame, fact in pairs]


def _sentences(text: str) -> list[str]:
    starts = sentence_starts(text)
    return [text[a:b].strip() for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]
