import pytest

from pipeline.evaluation import answering
from pipeline.turns import Turn

KETTLE = ("The kettle holds 1.7 litres and boils in three minutes.",)


def turn(kind):
    return Turn(("How much does it hold?",), KETTLE, "It holds 1.7 litres.", extra={"kind": kind})


@pytest.mark.parametrize(
    ("kind", "text", "right", "wrong"),
    [
        ("wh", "A generous 1.7 litres.", True, None),
        ("wh", "It boils in three minutes.", False, None),
        ("wrong", "Yes, 1.7 litres.", False, None),
        ("no", "No, only 1.7 litres.", True, False),
        ("no", "It holds 1.7 litres.", False, False),
        ("no", "Yes, it does.", False, True),
        ("unknown", "No, it doesn't.", False, True),
        ("chat", "How nice.", False, None),
    ],
)
def test_a_reply_is_scored_on_its_text(kind, text, right, wrong):
    found = answering.verdicts([(text, turn(kind))])
    assert found == {"answers_right": [right], "wrong_yes_or_no": [] if wrong is None else [wrong]}


def test_a_stock_phrase_is_in_three_replies_to_different_facts():
    texts = (
        ["What a joy that is."] * 3
        + ["How sad to hear it."] * 2
        + [f"It costs {n} pounds." for n in range(35)]
    )
    pairs = [(text, Turn((), (f"Fact {n}.",))) for n, text in enumerate(texts)]
    assert answering.stock_phrases(pairs) == [True] * 3 + [False] * 37
    assert answering.stock_phrases(pairs[:39]) == []
    assert answering.stock_phrases([(text, Turn((), KETTLE)) for text in texts]) == []
