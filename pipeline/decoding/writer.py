"""One reply being written: it picks tokens, ends segments and opens the next.

The networks propose, and its plan, constraints and sampler dispose. batch.py runs many writers at once.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from pipeline.decoding import spelling
from pipeline.decoding.constraints import may_follow
from pipeline.decoding.plans import Agenda, Steering
from pipeline.decoding.sampling import Sampler
from pipeline.generator.tokens import Source, Tokens
from pipeline.text.words import ends_sentence
from pipeline.turns import CONTEXT, Segment

LONGEST_SEGMENT = 48  # tokens
LONG_REPLY = 36  # from here on a reply stops at its next sentence end, unless it owes a module
LONGEST_REPLY = 72


@dataclass(frozen=True)
class Step:
    """One token, and what the model thought as it wrote it."""

    token: int
    module: str
    log_probability: float
    adapter_effect: float
    module_probabilities: Mapping[str, float] | None  # the prior's, on a segment's first token only
    boundary_probability: float = 0.0  # the prior's, that the segment ends here


class Writer:
    """With a seed it samples; without one it is greedy."""

    def __init__(self, tokens: Tokens, source: Source, steering: Steering, seed: str | None = None) -> None:
        self.tokens, self.source, self.steering = tokens, source, steering
        self.agenda = Agenda(steering, tokens, source.has_knowledge)
        self.steps: list[Step] = []
        self.module = CONTEXT
        self.finished = False
        self.ending_log_probability = 0.0
        self._sampler = Sampler(seed and f"{seed} {source.ids}")  # or every turn would draw alike
        self._opening: Mapping[str, float] | None = None
        self._segment_length = 0
        self._unbroken = spelling.unbroken_pairs(tokens, source)
        self._recasings = spelling.recasings(tokens, source) if tokens.slips else {}
        self._rest_of_word: list[int] = []

    @property
    def most_tokens(self) -> int:
        return LONGEST_REPLY + len(self.agenda.script) + LONGEST_SEGMENT * max(len(self.steering.plan), 1)

    @property
    def opens_segment(self) -> bool:
        """Whether the next token is a segment's first, and so must begin a word."""
        return self._opening is not None

    @property
    def scripted(self) -> int | None:
        """The next token, where it is one that the user kept, or the rest of a word that changed case."""
        if self._rest_of_word:
            return self._rest_of_word[0]
        script = self.agenda.script
        return script[len(self.steps)][0] if len(self.steps) < len(script) else None

    def open(self, logits: Mapping[str, float]) -> None:
        """Start a segment, given the prior's logit for each module that may speak."""
        bias, agenda = self.steering.knowledge_bias, self.agenda
        biased = {name: logit + bias * (name != CONTEXT) for name, logit in logits.items()}
        if not self.source.has_knowledge:
            biased = {CONTEXT: 0.0}
        odds = {name: math.exp(logit - max(biased.values())) for name, logit in biased.items()}
        self._opening = {name: own / sum(odds.values()) for name, own in odds.items()}
        overdue = agenda.segments >= 2 or len(self.steps) >= LONG_REPLY or self.ending_log_probability < 0
        if agenda.planned:
            self.module = agenda.planned
        elif agenda.owes_style and overdue:
            self.module = self.steering.style
        else:
            self.module = list(odds)[self._sampler.draw(list(odds.values()))]
        agenda.open(self.module)
        self._segment_length = 0

    def write(self, candidates: Sequence[int], log_probabilities: Sequence[float], effect: float) -> bool:
        """Pick among the likeliest tokens, best first. False if it picked EOS and so wrote nothing.

        A reply that still owes a module is then not finished: its next step opens that module's segment.
        """
        written, pairs = [step.token for step in self.steps], zip(candidates, log_probabilities, strict=True)
        offered = {
            t: p for t, p in pairs if p > -math.inf and may_follow(self.tokens, self.source, written, t)
        }
        offered = offered or {candidates[0]: log_probabilities[0]}
        begun = bool(self._last_word)  # T5 opens many words with a lone space, which begins none
        parts = [(begun or self.opens_segment) and token in self.tokens.inside_word for token in offered]
        drawn = list(offered)[self._sampler.token(list(offered.values()), parts, self.opens_segment)]
        token, *self._rest_of_word = self._rest_of_word or self._cased(drawn, offered)
        if token == self.tokens.eos:
            self.ending_log_probability = min(offered[token], -1e-9)
            self.finished = not self.agenda.owes
            return False
        self.steps.append(Step(token, self.module, offered[token], effect, self._opening))
        self._opening = None
        self._segment_length += 1
        return True

    def _cased(self, token: int, offered: Mapping[int, float]) -> list[int]:
        """Inside a sentence, a name keeps its capital and a source sentence's first word drops its own."""
        free = self.steps and self.scripted is None
        if token not in self._recasings or not free or ends_sentence(self._last_word):
            return [token]
        other, doubt = self._recasings[token]
        return other if offered.get(other[0], -math.inf) > offered[token] - doubt else [token]

    @property
    def _last_word(self) -> str:
        return self.tokens.text([step.token for step in self.steps[-8:]]).rpartition(" ")[2]

    def ends_segment(self, logit: float, bias: float) -> bool:
        """Whether a new segment follows the token just written, given the boundary prior's logit."""
        self.steps[-1] = replace(self.steps[-1], boundary_probability=_sigmoid(logit))
        if len(self.steps) <= len(self.agenda.script):
            return self.agenda.script[len(self.steps) - 1][1]
        if self._rest_of_word:
            return False
        last, word = tuple(step.token for step in self.steps[-2:]), self._last_word
        whole = last not in self._unbroken and "\ufffd" not in word[-1:] and bool(word)
        full_stop = whole and ends_sentence(word)
        free = len(self.steps) - len(self.agenda.script)
        last_of_plan = self.agenda.at_last_segment

        if self.agenda.owes and self._segment_length >= LONGEST_SEGMENT:
            return True
        if not self.agenda.owes and self._segment_length >= 2 and (free >= LONG_REPLY or last_of_plan):
            limit = LONGEST_REPLY + LONGEST_SEGMENT * max(len(self.steering.plan) - 1, 0)
            self.finished = full_stop or free >= limit
            if self.finished or last_of_plan:
                return False
        # Only punctuation shows that a word is over before the next token is seen; elsewhere, the prior must
        # be sure enough without any bias.
        punctuated = full_stop or (whole and word[-1] in ",;:")
        if (
            not whole
            or last_of_plan
            or (not punctuated and (self.steering.modules or self._segment_length < 3))
        ):
            return False
        probability = _sigmoid(logit + bias * full_stop)
        if not punctuated:
            return probability > 0.5
        return self._sampler.draw([1 - probability, probability]) == 1

    def text(self) -> str:
        """The reply so far, less a character whose last bytes are still to come."""
        return self._spelt([step.token for step in self.steps]).strip()

    def _spelt(self, ids: Sequence[int]) -> str:
        return self.source.restored(self.tokens.text(ids)).replace("\ufffd", "").lstrip()

    def offsets(self) -> list[int]:
        """Where in `text` each token begins, its leading space aside."""
        ids, text = [step.token for step in self.steps], self.text()
        ends = [len(self._spelt(ids[:i])) for i in range(len(ids))]
        ends = list(accumulate(reversed(ends), min))[::-1]  # a stand-in may be longer than its word
        return [min(end + (text[end : end + 1] == " "), len(text)) for end in ends]

    def segments(self) -> tuple[Segment, ...]:
        opened = [
            (at, step)
            for at, step in zip(self.offsets(), self.steps, strict=True)
            if step.module_probabilities
        ]
        ends = [*(at for at, _ in opened[1:]), len(self.text())]
        return tuple(
            Segment(at, end, step.module) for (at, step), end in zip(opened, ends, strict=False) if at < end
        )


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
