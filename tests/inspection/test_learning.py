"""Learning from corrections, on evidence that is made by hand."""

import random
from itertools import chain, pairwise

import pytest

from pipeline.errors import SegueError
from pipeline.inspection.learning import FEWEST, learn, refitted
from pipeline.inspection.results import Segmented
from pipeline.maxent import Ranker
from pipeline.ranking.reading.boundaries import candidate_cuts, clause_breaks
from pipeline.ranking.reading.candidates import Evidence
from pipeline.ranking.reading.readings import best_readings, rank
from pipeline.turns import Segment, Turn

WEIGHTS = {"boundary log-odds by the probe": 1.0, "a weight of writing's": 0.7}


def evidence(text):
    """The probe expects a boundary before "because" and before "which"."""
    expected = [0.9 if word in ("because", "which") else 0.01 for word in text.split()[1:]]
    sources = {"probe": expected, "posterior": expected, "clause breaks": clause_breaks(text)}
    labels = {span: "context" for cuts in chain(*candidate_cuts(sources)) for span in pairwise(cuts)}
    return Evidence(Turn(response=text), ("context", "plain"), sources, {}, labels)


def cut_before(text, word):
    return Segment(0, text.index(word), "context"), Segment(text.index(word), len(text), "context")


def texts():
    rng = random.Random(0)
    for number in range(FEWEST):
        first, second, third = (" very" * rng.randrange(9) for _ in range(3))
        yield f"We stayed {number}{first} days because it was{second} wet which was{third} dull"


def test_a_habit_is_learned_and_carries_over_to_a_new_response():
    ranker = Ranker(dict(WEIGHTS))
    lessons = [(evidence(text), cut_before(text, "which")) for text in texts()]
    learned = refitted(ranker, lessons)
    assert learned.agreement_before == pytest.approx(0.9) and learned.agreement_after > 0.98
    new = "They left early because the bus came which nobody had expected"
    assert best_readings(rank(learned.ranker, evidence(new)))[0].segments == cut_before(new, "which")
    assert ranker.weights == WEIGHTS and learned.ranker.weights["a weight of writing's"] == 0.7
    assert learned.held_out == FEWEST and refitted(ranker, lessons) == learned


def test_copies_of_one_response_cannot_vouch_for_each_other():
    text = next(texts())
    learned = refitted(Ranker(WEIGHTS), [(evidence(text), cut_before(text, "which"))] * FEWEST)
    assert learned.agreement_after == learned.agreement_before < 1
    assert best_readings(rank(learned.ranker, evidence(text)))[0].segments == cut_before(text, "which")


def test_corrections_that_no_candidate_can_meet_leave_the_weights_alone():
    lessons = [(evidence("Hi"), [Segment(0, 2, "pirate")])] * FEWEST
    assert refitted(Ranker(WEIGHTS), lessons).ranker.weights == WEIGHTS


def test_too_few_corrections_are_refused():
    whole = (Segment(0, 2, "context"),)
    with pytest.raises(SegueError, match="30 corrected responses, and there are 29"):
        learn(None, Ranker(WEIGHTS), [Segmented(Turn(response="Hi"), whole, whole, 1.0)] * 29)
