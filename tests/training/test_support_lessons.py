import random

import pytest
import torch

from pipeline.generator.models import Models
from pipeline.knowledge.entailment_model import SENSE
from pipeline.knowledge.findings import Answer
from pipeline.training.checker import lessons_of
from pipeline.training.grades import Pool, Sample
from pipeline.training.reader import tally
from pipeline.training.support.corruptions import changes
from pipeline.training.support.replies import bare_answers
from pipeline.training.support.sense import contrasts
from pipeline.training.support.written import Marked, written
from pipeline.turns import Turn


def changed(knowledge, claim, sort):
    found = (changes(knowledge, claim, ["Ada"], random.Random(seed)) for seed in range(20))
    return {(known, text) for some in found for own, known, text in some if own == sort}


def test_a_shared_detail_is_changed_on_one_side():
    assert changed("Sales fell.", "Sadly, they fell.", "opposite") == {
        ("Sales rose.", "Sadly, they fell."), ("Sales fell.", "Sadly, they rose."),
    }  # fmt: skip
    assert changed("Vegan: no", "It isn't vegan.", "field") == {("Vegan: yes", "It isn't vegan.")}
    known = "Adults pay $12 and children $1.25."
    assert changed(known, "It's $12.", "another detail's number") == {(known, "It's $1.25.")}
    assert not changed("Sales were flat.", "They fell.", "opposite")


def test_a_bare_answer_is_supported_only_where_it_is_due():
    turn = Turn(("Can I park?",), ("There is no parking.",), extra={"kind": "no"})
    found = {m.turn.response: m.faithful for m in bare_answers([turn] * 200, random.Random(0))}
    assert found["No, you can't."] and not found["Yes, you can."]


def test_no_written_knowledge_is_in_two_splits():
    splits = [{marked.turn.knowledge for marked in written(split)} for split in ("train", "dev", "test")]
    assert len(set().union(*splits)) == sum(map(len, splits)) > 100


@pytest.mark.slow
def test_a_sentence_takes_the_worst_verdict_of_its_segments():
    pieces = [("It is red,", ["supported"]), ("and big.", ["contradicted"]), ("Enjoy!", ["no claim"])]
    first, second = lessons_of(Models(), Marked.of((), ["It is red and small."], pieces))
    assert (first.verdicts, second.verdicts) == ({"contradicted"}, {"no claim"})
    assert [first.pair.text[a:b].strip() for a, b, _ in first.spans] == ["It is red,", "and big."]


@pytest.mark.slow
def test_a_contrast_blames_the_sentence_that_no_sound_reply_has():
    def pool(*graded):
        samples = tuple(Sample(((text, "plain"),), grade) for text, grade in graded)
        return Pool(("The hall seats 140.",), ("How many fit?",), "detail", "plain", samples)

    good, silly = ("It seats 140.", 3), ("It seats 140. So you can relax.", 1)
    (contrast,) = contrasts(Models(), [pool(good), pool(good, silly), pool(silly)], random.Random(0))
    assert [pair.text for pair in contrast.pairs] == ["It seats 140.", "So you can relax."]
    logits = torch.zeros(2, 1, SENSE.stop, requires_grad=True)
    contrast.loss(logits, ()).backward()
    shared, own = -logits.grad[:, 0, SENSE.start]
    assert shared > 0 > own


def test_an_unsure_reader_is_neither_right_nor_wrong_about_a_yes():
    turns = [Turn(extra={"kind": kind}) for kind in ("yes", "yes", "no", "wh")]
    found = [
        Answer("no", 0.6, False),
        Answer("no", 0.9),
        Answer("correction", 0.9),
        Answer("yes", 0.5, False),
    ]
    assert tally(turns, found) == ([False, False, True, True], [False, True, False])
