"""Choosing among a reply's candidates: those that fail a check are out, and the ranker orders the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.decoding.replies import Candidate
from pipeline.knowledge.findings import Checked
from pipeline.maxent import Ranker
from pipeline.ranking.writing.faults import evades, failed_check
from pipeline.ranking.writing.features import Brief, Written, candidate_features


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
    def notes(self) -> tuple[str, ...]:
        return () if self.passed else (f"Do not rely on this reply: it {self.fault}.",)


def choose(ranker: Ranker, written: Sequence[Written], brief: Brief) -> Choice:
    features = candidate_features(written, brief)
    faults = {
        i: failed_check(written[i].text, written[i].checked, brief.turn, brief.answer) for i in features
    }
    evasive = {i for i in features if not faults[i] and evades(written[i].text, brief.answer)}
    if any(not faults[i] for i in features.keys() - evasive):  # a plan may leave no room for the answer
        faults |= dict.fromkeys(evasive, "does not open with the answer")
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
