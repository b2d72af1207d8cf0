import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text import measures
from pipeline.text.words import unsupported
from pipeline.turns import Segment, Turn

X7 = Turn(("Is the X7 heavy?",), ("The X7 weighs 1.2 kg and costs $1,200.",))


def test_f1_is_parlais():
    # "cat sat cat" against "cat s mat": one word shared, of three and three
    assert measures.f1("The cat sat, a cat!", "the CAT's mat") == pytest.approx(1 / 3)
    assert measures.f1("", "anything") == measures.f1("the", "a") == 0


@settings(derandomize=True, max_examples=60)
@given(st.text(), st.text())
def test_f1_is_symmetric_and_bounded(one, other):
    assert 0 <= measures.f1(one, other) == measures.f1(other, one) <= 1


def test_shares_by_similarity_and_by_module_can_differ():
    text, segments = "I like it. It weighs 1.2 kg.", (Segment(0, 11, "positive"), Segment(11, 28, "plain"))
    assert measures.shares(text, segments, X7.knowledge) == measures.Shares(0.5, 4 / 7, 1, 1)
    assert measures.shares(text, segments, [" "]) == measures.Shares(None, None, 1, 1)


def test_copied_counts_four_grams():
    assert measures.copied("Well, the X7 weighs a lot", ["So the X7 weighs 1.2 kg"]) == 1 / 4
    assert measures.copied("Too short", ["Too short"]) == 0


def test_a_fact_is_two_content_words_that_the_conversation_lacks():
    assert measures.keeps_a_fact("It is 1.2 kg.", X7)
    assert not measures.keeps_a_fact("The X7 is heavy, it weighs so much.", X7)


def test_numbers_are_compared_whole():
    assert not measures.invents_a_number("It is 1.2 kg and $1200.", X7)
    assert measures.invents_a_number("It is 2 kg.", X7)


def test_commonest_opening_and_distinct():
    replies = ["I love that cat.", "i love that, yes", "I love it.", "No."]
    assert measures.commonest_opening(replies) == 0.5
    assert measures.distinct(["go go go", "go on"], 1) == 2 / 5


def test_unsupported_finds_new_numbers_and_names_only():
    text = "Sadly, I think the X7 weighs 1.5 kg in Paris. Everyone knows."
    assert [text[start:end] for start, end in unsupported(text, X7.knowledge)] == ["1.5", "Paris"]
