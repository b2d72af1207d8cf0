"""More training replies from a few: what a speaker put around one fact is put around other facts.

Adapters that see a handful of facts learn those facts. Frames serve only to make training data.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from pipeline.knowledge.findings import CORRECTION, NO, UNKNOWN, YES
from pipeline.teaching.openings import PAUSE
from pipeline.teaching.practice import KINDS, Practice, practice
from pipeline.text.questions import commitment
from pipeline.text.sentences import sentence_spans
from pipeline.text.words import FUNCTION_WORDS, WORD, numbers, vocabulary
from pipeline.training.examples import Example, capitalised
from pipeline.turns import CONTEXT, Turn

FRAMES_A_FACT = 2  # they share its pass through the encoder, and show that the frame does not depend on it
SAID = {YES: YES, NO: NO, CORRECTION: NO, UNKNOWN: UNKNOWN}  # what a reply of each kind opens with
_LEADS_TO_A_CLAUSE = re.compile(r"(?i).*\b(?:that|but|because)\s")


@dataclass(frozen=True)
class Frame:
    """`after` begins with the punctuation that closes the fact.

    One that followed a yes, a no or an "I don't know" `suits` only that. The last takes the fact's place.
    """

    before: str
    after: str
    suits: str | None = None
    answer: str = ""  # its own yes or no

    @property
    def text(self) -> str:
        return f"{self.before.rstrip()} {self.after.lstrip('.,;: ')}".strip()

    def around(self, plain: Practice, style: str) -> Example:
        """The answer stays context. Each further sentence is a segment in the style."""
        opening = plain.opening
        if (said := SAID.get(plain.kind)) in (YES, NO):
            opening = self.answer or f"{said.title()}{'.' if self.before else ','}"
        pieces = [(opening, CONTEXT)] if opening else []
        if self.suits == UNKNOWN:
            return Example.joined(plain.turn, [*pieces, (self.text, style)], plain.kind)
        *earlier, lead = _sentences(self.before + "Fact")
        tail, *later = _sentences("fact" + self.after)
        lead, tail = lead.removesuffix("Fact"), tail.removeprefix("fact")
        fact = plain.fact if lead or (not earlier and opening.endswith(",")) else capitalised(plain.fact)
        pieces += [(text, style) for text in (*earlier, lead + fact + tail, *later)]
        return Example.joined(plain.turn, pieces, plain.kind)


BARE = Frame("", ".")


def frame_of(turn: Turn) -> Frame | None:
    """What stands before and after the clauses that state the fact; None where that cannot be told apart."""
    text, known = turn.response, vocabulary(turn.knowledge)
    stated = [word for word in WORD.finditer(text) if word[0].lower() in known]
    if not stated:
        return None
    first, last = stated[0].start(), stated[-1].end()
    start = max((pause.end() for pause in PAUSE.finditer(text) if pause.end() <= first), default=0)
    if lead := _LEADS_TO_A_CLAUSE.match(text, start, first):
        start = lead.end()
    asked = vocabulary(turn.context)
    if not {word.lower() for word in WORD.findall(text[start:first])} <= FUNCTION_WORDS | asked:
        return None
    pause = PAUSE.search(text, last)
    frame = Frame(text[:start], text[pause.start() :] if pause else "")
    if commitment(frame.text) or vocabulary([frame.text]) & asked:  # that belongs to its own question
        return None
    return frame if WORD.search(frame.text) and not numbers(frame.text) else None


def reframed(
    frames: Sequence[Frame], style: str, count: int, rng: random.Random, kinds: Sequence[str] = KINDS
) -> list[Example]:
    """A yes or a no alternates between the frames that are its own and those that suit any fact."""
    pools = {
        suits: cycle(rng.sample(own, len(own)))
        for suits in (None, YES, NO, UNKNOWN)
        if (own := [frame for frame in frames if frame.suits == suits])
    }
    found = []
    for plain in practice(count // FRAMES_A_FACT, rng, kinds):
        said = SAID.get(plain.kind)
        own_pool = pools.get(said)
        choices = [own_pool] if own_pool and said == UNKNOWN else [own_pool, pools.get(None)]
        turns = cycle([pool for pool in choices if pool] or [cycle([BARE])])
        found += [next(next(turns)).around(plain, style) for _ in range(FRAMES_A_FACT)]
    return found


def _sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
