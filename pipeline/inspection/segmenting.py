"""Segmenting turns, and laying out how one of them was read."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from pipeline.decoding.replies import Candidate
from pipeline.generator.models import Models
from pipeline.inspection.origin import origin
from pipeline.inspection.results import Explanation, Segmented
from pipeline.knowledge.support import check
from pipeline.maxent import Ranker
from pipeline.ranking.reading.boundaries import CLAUSES, POSTERIOR, PRIOR, PROBE
from pipeline.ranking.reading.candidates import Evidence, candidates
from pipeline.ranking.reading.evidence import Witnesses, nearest_first
from pipeline.ranking.reading.readings import Ranked, best_readings, marginals, rank
from pipeline.text.sentences import sentences
from pipeline.turns import Turn
from pipeline.turns.files import checked

ALTERNATIVES = 6
KNOWLEDGE_SHOWN = 8  # sentences
RANKER = "ranker"


def segment(
    models: Models, ranker: Ranker, items: Iterable[Turn | Segmented], explain: bool = False
) -> Iterator[Segmented]:
    """A checked result for each turn, as they come. One from an export keeps its segments and verdicts."""
    witnesses, made_by = Witnesses(models), origin(ranker)
    for item in items:
        if isinstance(item, Turn):
            evidence = witnesses.evidence(checked(item))
            ranked = rank(ranker, evidence)
            (best,) = best_readings(ranked)
            explanation = _explanation(witnesses, evidence, ranked) if explain else None
            item = Segmented(
                item, best.segments, best.segments, best.probability, explanation, origin=made_by
            )
        yield item if item.supports else item.with_check(*check(models, [(item.turn, item.segments)]))


def first_passage(models: Models, turn: Turn) -> list[Candidate]:
    """The readings that compete for a short response, or for the start of a long one, not yet ranked."""
    evidence = Witnesses(models).evidence(checked(turn))
    return [Candidate(turn.response, own.segments, 0.0, own.features) for own in next(candidates(evidence))]


def _explanation(witnesses: Witnesses, evidence: Evidence, ranked: Ranked) -> Explanation:
    turn = evidence.turn
    by_ranker, modules_by_ranker = marginals(ranked, evidence.offsets, evidence.module_names)
    prior = witnesses.prior(turn)
    boundaries = {source: evidence.boundaries[source] for source in (PROBE, POSTERIOR)}
    modules = {RANKER: modules_by_ranker.tolist(), **evidence.modules, PRIOR: prior.modules}
    for source in (POSTERIOR, PRIOR):  # equations 2 and 8: a module is chosen at a boundary, and then kept
        spans = pairwise(evidence.likely_cuts(POSTERIOR))
        modules[source] = [modules[source][first] for first, end in spans for _ in range(first, end)]

    (weak,) = witnesses.weak_labels([turn], [evidence.likely_starts(CLAUSES)])
    every = sentences(turn.knowledge)
    shown = sorted(nearest_first(every, turn.response)[:KNOWLEDGE_SHOWN])
    return Explanation(
        knowledge=tuple(every[i] for i in shown),
        knowledge_left_out=len(every) - len(shown),
        words=tuple(turn.response.split()),
        module_names=tuple(evidence.module_names),
        boundaries={RANKER: by_ranker.tolist(), **boundaries, PRIOR: prior.boundaries},
        modules=modules,
        readings=tuple(best_readings(ranked, ALTERNATIVES)),
        posterior=evidence.posterior_reading(),
        weak_labels=weak,
    )
