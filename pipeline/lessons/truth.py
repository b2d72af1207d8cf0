"""Lesson 6: the generator is told each kind of answer in turn, and the checker reads what it writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import geometric_mean

from pipeline.decoding.lineup import decode_lines
from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.generator.models import Models
from pipeline.knowledge.findings import ANSWERS, Answer, Checked
from pipeline.knowledge.support import check
from pipeline.maxent import Ranker
from pipeline.ranking.writing.faults import failed_check
from pipeline.replying import Attempt
from pipeline.text.language import require_english
from pipeline.turns import PLAIN, Segment, Turn


@dataclass(frozen=True)
class Told:
    """The reply of a generator that was told one kind of answer."""

    reply: Reply
    belief: float  # the reader's probability of that kind
    fault: str | None  # why it would be rejected, had the reader not been overruled

    @property
    def confidence(self) -> float:
        """The generator's probability of its own tokens, as a geometric mean."""
        return geometric_mean(token.probability for token in self.reply.tokens)


@dataclass(frozen=True)
class Trial:
    due: Answer  # the reader's own verdict
    told: Mapping[str, Told]  # for each of ANSWERS


def trial(models: Models, turn: Turn) -> Trial:
    """Greedy, so that no ranker and no check has a hand in what is written."""
    free, *forced = (_attempt(models, turn, kind) for kind in (None, *ANSWERS))
    for _ in decode_lines(models, [line for attempt in forced for line in attempt.lines]):
        pass
    told = {}
    for attempt in forced:
        (reply,) = attempt.replies(Ranker({}))
        fault = failed_check(reply.text, Checked(reply.supports), free.brief.turn, free.brief.answer)
        told[attempt.answer.kind] = Told(reply, attempt.answer.probability, fault)
    return Trial(free.answer, told)


def judgement(models: Models, turn: Turn) -> tuple[Checked, str | None]:
    """The checker's view of the turn's response as one segment, and why it would be rejected."""
    require_english(turn)
    text, brief = turn.response, _attempt(models, turn, None).brief
    (checked,) = check(models, [(replace(brief.turn, response=text), [Segment(0, len(text), PLAIN)])])
    return checked, failed_check(text, checked, brief.turn, brief.answer)


def _attempt(models: Models, turn: Turn, kind: str | None) -> Attempt:
    return Attempt.at(models, Request(turn, (PLAIN,), Controls(decoding="greedy", answer=kind)))
