"""What the lessons reveal, and what the teachers' guide says of them, on the shipped weights."""

from dataclasses import replace

import pytest

from pipeline.generator.models import Models
from pipeline.knowledge.findings import ANSWERS, CONTRADICTED, NO, UNKNOWN, YES
from pipeline.lessons.examples import DENIED, EXAMPLES, QUESTIONS
from pipeline.lessons.strength import sweep
from pipeline.lessons.truth import judgement, trial
from pipeline.text.questions import commitment

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def models():
    return Models()


def test_half_a_percent_of_the_weights_turns_the_replies_and_the_next_token(models):
    swept = sweep(models, EXAMPLES["Animal"])
    assert swept.adapter_weights / swept.base_weights == pytest.approx(0.005, rel=0.1)
    for style, replies in swept.replies.items():
        assert len({reply.text for reply in replies}) > 1
        assert max(max(curve) - min(curve) for curve in swept.next_words[style].values()) > 0.05


def test_told_yes_the_generator_denies_the_fact_and_is_caught(models):
    tried = trial(models, DENIED)
    wrong, right = tried.told[YES], tried.told[NO]
    assert tuple(tried.told) == ANSWERS
    assert sum(told.belief for told in tried.told.values()) == pytest.approx(1, abs=1e-4)
    assert [commitment(told.reply.text) for told in (wrong, right)] == [YES, NO]
    assert wrong.fault and not right.fault
    assert wrong.reply.faithfulness < right.reply.faithfulness


@pytest.mark.parametrize(("name", "kind"), [("Ferry", NO), ("Museum", YES), ("Lamp", UNKNOWN)])
def test_each_question_has_another_answer(models, name, kind):
    due = trial(models, QUESTIONS[name]).due
    assert (due.kind, due.sure) == (kind, True)


def test_a_students_reply_is_judged_as_a_candidate_is(models):
    checked, fault = judgement(models, replace(DENIED, response="The ferry carries cars."))
    assert ([s.verdict for s in checked.supports], fault) == ([CONTRADICTED], "contradicts the knowledge")
    assert judgement(models, replace(DENIED, response="No, it carries no cars."))[1] is None
