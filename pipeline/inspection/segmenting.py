"""Segmenting turns, and laying out how one of them was read."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from pipeline.decoding.replies import Candidate
from pipeline.generator.models import Models
from pipeline.inspection.origin import origin
from pipeline.inspection.results import Explanation, Segmented
from pipeline.knowledge.support import check
from pipeline.maxent import Ranker
from pipeline.ranking.reading.boundaries import CLAUSES, POSTERIOR, PRIOR
from pipeline.ranking.reading.candidates import Evidence, candidates
from pipeline.ranking.reading.evidence import Witnesses, nearest_first
from pipeline.ranking.reading.readings import Ranked, best_readings, marginals, rank
from pipeline.text.sentences import sentences
from pipeline.turns import Turn
from pipeline.turns.files import checked

BATCH = 2_000  # characters of responses; small, so that results come steadily and Cancel is prompt
ALTERNATIVES = 6
KNOWLEDGE_SHOWN = 8  # sentences
RANKER = "ranker"


def segment(
    models: Models, ranker: Ranker, items: Iterable[Turn | Segmented], explain: bool = False
) -> Iterator[Segmented]:
    """A result for each turn, in order and as they come. Results loaded from an export pass unchanged."""
    witnesses, made_by = Witnesses(models), origin(ranker)
    for batch in _batches(items):
        turns = [checked(item) for item in batch if isinstance(item, Turn)]
        found = iter(witnesses.evidence(turns) if turns else ())
        for item in batch:
            if isinstance(item, Turn):
                evidence = next(found)
                ranked = rank(ranker, evidence)
                (best,) = best_readings(ranked)
                explanation = _explanation(witnesses, evidence, ranked) if explain else None
                item = Segmented(
                    item, best.segments, best.segments, best.probability, explanation, origin=made_by
                )
            yield item if item.supports else item.with_check(*check(models, [(item.turn, item.segments)]))


def first_passage(models: Models, turn: Turn) -> list[Candidate]:
    """The readings that compete for a short response, or for the start of a long one, not yet ranked."""
    (evidence,) = Witnesses(models).evidence([checked(turn)])
    return [Candidate(turn.response, own.segments, 0.0, own.features) for own in next(candidates(evidence))]


def _batches(items: Iterable[Turn | Segmented]) -> Iterator[list[Turn | Segmented]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.response) + 40 if isinstance(item, Turn) else 1
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _explanation(witnesses: Witnesses, evidence: Evidence, ranked: Ranked) -> Explanation:
    turn = evidence.turn
    by_ranker, modules_by_ranker = marginals(ranked, evidence.offsets, evidence.module_names)
    boundaries = {RANKER: by_ranker.tolist(), **evidence.boundaries}
    modules = {RANKER: modules_by_ranker.tolist(), **evidence.modules}
    if PRIOR not in modules:
        prior = witnesses.prior(turn)
        boundaries[PRIOR], modules[PRIOR] = prior.boundaries, prior.modules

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
        boundaries={source: values for source, values in boundaries.items() if source != CLAUSES},
        modules=modules,
        readings=tuple(best_readings(ranked, ALTERNATIVES)),
        posterior=evidence.posterior_reading(),
        weak_labels=weak,
    )
