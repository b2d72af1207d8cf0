"""Choosing among a reply's candidates: those that fail a check are out, and the ranker orders the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.decoding.replies import Candidate
from pipeline.knowledge.findings import Checked
from pipeline.maxent import Ranker
from pipeline.ranking.writing.faults import evades, failed_check, is_flat
from pipeline.ranking.writing.features import Brief, Written, candidate_features

SENSIBLE = 0.6  # of held-out winners that the checker gives less sense, most were graded silly


@dataclass(frozen=True)
class Choice:
    index: int  # of the winner, among the writers
    checked: Checked
    candidates: tuple[Candidate, ...]  # best first
    rejected: tuple[tuple[str, str], ...]  # (text, why)
    fault: str | None  # the winner's, where every candidate has one

    @property
    def passed(self) -> bool:
        return self.fault is None

    @property
    def convinces(self) -> bool:
        """Whether further candidates would be a waste of time."""
        return self.passed and self.checked.sense >= SENSIBLE

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.passed else (f"Do not rely on this reply: it {self.fault}.",)


def choose(ranker: Ranker, written: Sequence[Written], brief: Brief) -> Choice:
    features = candidate_features(written, brief)
    faults = {
        i: failed_check(written[i].text, written[i].checked, brief.turn, brief.answer) for i in features
    }
    lesser = {  # each is out only if that leaves another: a plan may have no room for the answer
        "does not open with the answer": lambda own: evades(own.text, brief.answer),
        "lacks the style": lambda own: is_flat(own.text, own.style_confidence, brief.turn),
    }
    for why, applies in lesser.items():
        passing = [i for i in features if not faults[i]]
        if len(out := [i for i in passing if applies(written[i])]) < len(passing):
            faults |= dict.fromkeys(out, why)
    running = [i for i in features if not faults[i]] or list(features)
    probability = dict(zip(running, ranker.probabilities([features[i] for i in running]), strict=True))
    order = sorted(running, key=lambda i: -probability[i])
    return Choice(
        order[0],
        written[order[0]].checked,
        tuple(Candidate(written[i].text, written[i].segments, probability[i], features[i]) for i in order),
        tuple((written[i].text, fault) for i, fault in faults.items() if fault and i not in probability),
        faults[order[0]],
    )
