"""One reply being written: the rules by which it picks tokens, ends segments and chooses modules.

The networks propose and these rules dispose. decoding.py runs many writers in one batch.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pipeline.decoding import spelling
from pipeline.generator.tokens import EOS, Source, Tokens
from pipeline.text.words import ends_sentence
from pipeline.turns import AUTO, CONTEXT, PLAIN, Segment

LONGEST_SEGMENT = 48  # tokens
LONG_REPLY = 36  # from here on a reply stops at its next sentence end, unless it owes a module
LONGEST_REPLY = 72
REPEAT = 4  # no run of this many tokens is written twice
PULL = (0.5, 2.5)  # a sampled plain segment adds a number in this range to the logits of facts not yet said
LEAD_IN = 4.0  # multiplies the odds that a sampled plain reply opens with context, which reads best
TEMPERATURE = 0.6
OPENING_TEMPERATURE = 1.0  # of a segment's first token, so that replies open differently
LEAST_SHARE = 0.05  # a token or a choice less likely than this share of the best one is never drawn


@dataclass(frozen=True)
class Steering:
    """What the user asks of one reply."""

    style: str = PLAIN
    strength: float = 1.0  # scales the adapters' output
    knowledge_bias: float = 0.0  # added to the knowledge modules' logits in the module prior
    plan: tuple[str, ...] = ()  # the modules, in order
    kept: tuple[tuple[str, str], ...] | None = None  # (text, module) of segments to begin with; then the
    # plan follows, and after it the reply goes on freely

    def styles(self, known: Sequence[str]) -> list[str]:
        """The styles whose adapters it may use."""
        named = [
            *(known if self.style == AUTO else [self.style]),
            *self.plan,
            *(m for _, m in self.kept or ()),
        ]
        return [name for name in dict.fromkeys(named) if name not in (CONTEXT, PLAIN)]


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
    """With a seed it samples; without one it is greedy. All its randomness is its own."""

    def __init__(self, tokens: Tokens, source: Source, steering: Steering, seed: str | None = None) -> None:
        self.tokens, self.source, self.steering = tokens, source, steering
        self.steps: list[Step] = []
        self.module = CONTEXT
        self.finished = False
        self.ending_log_probability = 0.0
        self._rng = (
            None if seed is None else random.Random(f"{seed} {source.ids}")
        )  # or every turn would draw alike
        self._opening: Mapping[str, float] | None = None
        self._segments = self._segment_length = 0
        self._written: set[tuple[int, ...]] = set()
        self._unsaid = {token for token in source.ids[: source.split] if tokens.opens_word[token]}
        self._pull = self._rng.uniform(*PULL) if self._rng else 0.0

        kept = steering.kept or ()
        self._plan = [*(module for _, module in kept), *steering.plan]
        self._script = [  # (token, whether it ends its segment)
            (token, i == len(ids))
            for ids in (tokens.ids(text.strip()) for text, _ in kept)
            for i, token in enumerate(ids, 1)
        ]
        self._closed_plan = bool(steering.plan) and steering.kept is None
        self._owes_style = source.has_knowledge and steering.style not in (PLAIN, AUTO) and not self._plan
        self._unbroken = spelling.unbroken_pairs(tokens, source)
        self._recasings = spelling.recasings(tokens, source)
        self._rest_of_word: list[int] = []

    @property
    def most_tokens(self) -> int:
        return LONGEST_REPLY + len(self._script) + LONGEST_SEGMENT * max(len(self.steering.plan), 1)

    @property
    def opens_segment(self) -> bool:
        """Whether the next token is a segment's first, and so must begin a word."""
        return self._opening is not None

    @property
    def scripted(self) -> int | None:
        """The next token, where it is one that the user kept, or the rest of a word that changed case."""
        if self._rest_of_word:
            return self._rest_of_word[0]
        return self._script[len(self.steps)][0] if len(self.steps) < len(self._script) else None

    @property
    def _owes(self) -> bool:
        return self._owes_style or self._segments < len(self._plan)

    def open(self, logits: Mapping[str, float]) -> None:
        """Start a segment, given the prior's logit for each module that may speak."""
        bias = self.steering.knowledge_bias
        biased = {name: logit + bias * (name != CONTEXT) for name, logit in logits.items()}
        if not self.source.has_knowledge:
            biased = {CONTEXT: 0.0}
        total = sum(math.exp(logit - max(biased.values())) for logit in biased.values())
        self._opening = {
            name: math.exp(logit - max(biased.values())) / total for name, logit in biased.items()
        }
        if self._segments < len(self._plan):
            self.module = self._plan[self._segments]
        elif self._owes_style and (
            self._segments >= 2 or len(self.steps) >= LONG_REPLY or self._tried_to_end
        ):
            self.module = self.steering.style
        else:
            leads = self._rng and not self._segments and self.steering.style == PLAIN
            odds = [p * (LEAD_IN if leads and name == CONTEXT else 1) for name, p in self._opening.items()]
            self.module = list(self._opening)[self._draw(odds)]
        self._owes_style &= self.module != self.steering.style
        self._segments += 1
        self._segment_length = 0

    @property
    def _tried_to_end(self) -> bool:
        return self.ending_log_probability < 0

    def write(self, candidates: Sequence[int], log_probabilities: Sequence[float], effect: float) -> bool:
        """Pick among the likeliest tokens, best first. False if it picked EOS and so wrote nothing.

        A reply that still owes a module is then not finished: its next step opens that module's segment.
        """
        recent = tuple(step.token for step in self.steps[1 - REPEAT :])
        fresh = [i for i, token in enumerate(candidates) if self._may_follow(recent, token)] or [0]
        choice = fresh[self._pick([candidates[i] for i in fresh], [log_probabilities[i] for i in fresh])]
        offered = {candidates[i]: log_probabilities[i] for i in fresh}
        token, *self._rest_of_word = self._rest_of_word or self._cased(candidates[choice], offered)
        log_probability = offered[token]
        if token == EOS:
            self.ending_log_probability = min(log_probability, -1e-9)
            self.finished = not self._owes
            return False
        self.steps.append(Step(token, self.module, log_probability, effect, self._opening))
        self._written.add((*recent, token))
        self._unsaid -= {token, candidates[choice]}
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

    def _may_follow(self, recent: tuple[int, ...], token: int) -> bool:
        """No phrase comes twice, no word stutters, and no tail is stuck to a little word ("Theotten")."""
        if self.scripted is not None or not recent:
            return True
        if token not in self.tokens.inside_word:
            return (*recent, token) not in self._written
        stuck = recent[-1] in self.tokens.function_words or token in recent[-2:]
        return not stuck or (recent[-1], token) in pairwise(self.source.ids)

    def _pick(self, candidates: Sequence[int], log_probabilities: Sequence[float]) -> int:
        """Words are drawn, never their parts: a word that has been begun is finished in the likeliest way."""
        if self._rng is None or candidates[0] in self.tokens.inside_word:
            return 0
        pull = self._pull * (self.module == PLAIN)
        temperature = OPENING_TEMPERATURE if self.opens_segment else TEMPERATURE
        scores = [
            -math.inf if token in self.tokens.inside_word else score + pull * (token in self._unsaid)
            for token, score in zip(candidates, log_probabilities, strict=True)
        ]
        best = max(scores)
        return self._draw([math.exp((score - best) / temperature) for score in scores])

    def ends_segment(self, logit: float, bias: float) -> bool:
        """Whether a new segment follows the token just written, given the boundary prior's logit."""
        self.steps[-1] = replace(self.steps[-1], boundary_probability=_sigmoid(logit))
        if len(self.steps) <= len(self._script):
            return self._script[len(self.steps) - 1][1]
        if self._rest_of_word:
            return False
        last, word = tuple(step.token for step in self.steps[-2:]), self._last_word
        whole = last not in self._unbroken and "\ufffd" not in word[-1:] and bool(word)
        full_stop = whole and ends_sentence(word)
        free = len(self.steps) - len(self._script)
        last_of_plan = self._closed_plan and not self._owes

        if self._owes and self._segment_length >= LONGEST_SEGMENT:
            return True
        if not self._owes and self._segment_length >= 2 and (free >= LONG_REPLY or last_of_plan):
            limit = LONGEST_REPLY + LONGEST_SEGMENT * max(len(self.steering.plan) - 1, 0)
            self.finished = full_stop or free >= limit
            if self.finished or last_of_plan:
                return False
        # Only punctuation shows that a word is over before the next token is seen; elsewhere, the prior must
        # be sure enough without any bias.
        punctuated = full_stop or (whole and word[-1] in ",;:")
        if not whole or last_of_plan or (not punctuated and (self._plan or self._segment_length < 3)):
            return False
        probability = _sigmoid(logit + bias * full_stop)
        if not punctuated:
            return probability > 0.5
        return self._draw([1 - probability, probability]) == 1

    def _draw(self, weights: Sequence[float]) -> int:
        best = max(weights)
        if self._rng is None:
            return weights.index(best)
        return self._rng.choices(range(len(weights)), [w if w >= LEAST_SHARE * best else 0 for w in weights])[
            0
        ]

    def text(self) -> str:
        """The reply so far, less a character whose last bytes are still to come."""
        return self.tokens.text([step.token for step in self.steps]).replace("\ufffd", "").strip()

    def offsets(self) -> list[int]:
        """Where in `text` each token begins, its leading space aside."""
        ids, text = [step.token for step in self.steps], self.text()
        ends = [len(self.tokens.text(ids[:i]).replace("\ufffd", "").lstrip()) for i in range(len(ids))]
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
