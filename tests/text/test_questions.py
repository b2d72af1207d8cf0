import pytest

from pipeline.text.questions import asks_openly, asks_yes_or_no, commitment


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("Yes, it has two.", "yes"),
        ("It does! Two of them.", "yes"),
        ("Sadly, yes.", "yes"),
        ("No. I don't know why.", "no"),
        ("I'm afraid not.", "no"),
        ("It won’t, but it boils fast.", "no"),
        ("I don't have the price.", "unknown"),
        ("No idea, but it holds 2 litres.", "unknown"),
        ("The colour isn't given.", "unknown"),
        ("We are unable to confirm the price.", "unknown"),
        ("Our records do not show the price.", "unknown"),
        ("Whoops, not quite! It opens at ten.", "no"),
        ("Sure thing! It folds.", "yes"),
        ("We do not have a pool.", None),
        ("No smoking is allowed.", None),
        ("It is 400 years old.", None),
        ("Oh no, that is alarming.", None),
        ("Back in 1975! I had no idea.", None),
    ],
)
def test_what_an_opening_commits_to(reply, said):
    assert commitment(reply) == said


def test_an_open_question():
    assert all(
        map(asks_openly, ["We may go. What is it like?", "What do you know about them?", "Tell me more"])
    )
    assert not any(map(asks_openly, ["Tell me about the warranty.", "What is the weather like?"]))


def test_a_question_for_a_yes_or_no():
    assert all(map(asks_yes_or_no, ["Is it heavy?", "I travel. does it fold", "And can I park?"]))
    assert not any(map(asks_yes_or_no, ["How heavy is it?", "It is heavy.", "Thanks!"]))
