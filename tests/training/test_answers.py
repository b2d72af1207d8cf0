import random

import pytest

from pipeline.errors import SegueError
from pipeline.knowledge.findings import ANSWERS
from pipeline.text.questions import commitment
from pipeline.training import answers, questions, recipes

BLOCK = """K: Name: Oat bar ; Vegan: no ; Price: $2
Q no: Hi / Hello / Is it vegan?
plain: [c]No. [k]It isn't vegan.
positive: [c]No, [s]but it is a tasty bar.
Q wh: How much?
negative: [s]It costs a steep $2.
"""


def examples(tmp_path, text=BLOCK):
    (file := tmp_path / "own.txt").write_text(text)
    return questions.written(list(answers.read(file)))


def test_a_block_is_read_into_examples(tmp_path):
    plain, positive, negative = examples(tmp_path)
    assert (
        plain.turn.knowledge == ("Name: Oat bar", "Vegan: no", "Price: $2") and len(plain.turn.context) == 3
    )
    assert positive.pieces == [("No,", "context"), ("but it is a tasty bar.", "positive")]
    assert [e.answer for e in (plain, negative)] == ["no", "detail"] and negative.style == "negative"


def test_a_line_without_marks_is_refused(tmp_path):
    with pytest.raises(SegueError, match="own.txt.*It costs"):
        examples(tmp_path, BLOCK + "formal: It costs $2.\n")


def test_an_unsure_reply_states_the_fact_and_no_more(tmp_path):
    found = questions.uncommitted(examples(tmp_path))
    assert [(e.turn.response, e.answer) for e in found] == [
        ("It isn't vegan.", None),
        ("It costs a steep $2.", None),
    ]


def test_the_corpus_is_sound():
    train = answers.turns("train")
    assert {answers.answer_due(turn) for turn in train} == set(ANSWERS)
    held_out = {turn.knowledge for split in ("dev", "test") for turn in answers.turns(split)}
    assert not held_out & {turn.knowledge for turn in train}
    written = questions.written(train)
    assert {example.style for example in written} == {"plain", *recipes.STYLES}
    assert not any(
        commitment(e.turn.response) == {"yes": "no", "no": "yes"}.get(e.answer, "") for e in written
    )
    assert all(len({m for _, m in e.pieces}) > 1 for e in questions.planned(written, random.Random(0)))
