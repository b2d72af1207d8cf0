import pytest

from pipeline.errors import SegueError
from pipeline.lessons.examples import EXAMPLES, LONGEST_TEXT, own_turn
from pipeline.lessons.structure import floors, in_alphabetical_order


@pytest.mark.parametrize("turn", EXAMPLES.values())
def test_the_sorted_reference_scores_full_marks(turn):
    """The answer to the lesson's question."""
    nonsense = in_alphabetical_order(turn)
    assert nonsense.text != turn.response
    assert nonsense.f1 == 1


def test_leaving_out_every_fourth_word_hides_the_copying_and_keeps_most_of_the_f1():
    turn = own_turn("one two three four five six seven eight", "Count.", "one two three five")
    repeated, thinned, _ = floors(turn, 4)
    assert thinned.text == "one two three five six seven"
    assert (repeated.copied, thinned.copied) == (1, 0)
    assert (repeated.f1, thinned.f1) == pytest.approx((8 / 12, 8 / 10))


@pytest.mark.parametrize(
    ("texts", "reason"),
    [((" ", "Hi", "Hello"), "fact is empty"), (("A", "B", "c" * (LONGEST_TEXT + 1)), "response has 241")],
)
def test_an_own_turn_is_checked(texts, reason):
    with pytest.raises(SegueError, match=reason):
        own_turn(*texts)
