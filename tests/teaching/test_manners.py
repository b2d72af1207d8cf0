"""What a style is trained on."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.evaluation.taught import trial_styles, verdicts
from pipeline.knowledge.findings import ANSWERS
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.frames import SAID
from pipeline.teaching.manners import readings, taken_apart
from pipeline.teaching.practice import LONGEST_FACT, practice
from pipeline.text.questions import commitment
from pipeline.turns import Turn

MUSEUM = Turn(("Is it open on Mondays?",), ("The museum is closed on Mondays.",))


def said(response, kind):
    return replace(MUSEUM, response=response), kind


@pytest.mark.parametrize(
    ("response", "pieces"),
    [
        ("Nope! The museum be closed.", ["Nope!", "The museum be closed."]),
        ("Nay, matey, the museum be closed.", ["No,", "matey, the museum be closed."]),
        ("Blimey, no, it isn't. The museum be closed.", ["No.", "The museum be closed."]),
        ("nah it be closed", ["No,", "it be closed"]),
        ("I fear that the museum is closed.", ["No.", "I fear that the museum is closed."]),
    ],
)
def test_the_context_module_gets_only_an_answer_that_it_can_write(response, pieces):
    example, _ = taken_apart(*said(response, "no"), "s")
    assert example.pieces == list(zip(pieces, ("context", "s"), strict=True))


def test_a_reaction_to_one_remark_is_not_learned():
    example, frame = taken_apart(*said("What a fine plan! The museum be closed, matey.", "chat"), "s")
    assert (example.turn.response, frame.text) == ("The museum be closed, matey.", "matey.")


FRAMED = [
    said("Arr, the museum be closed, matey!", "detail"),
    said("Nay, worse luck! The museum be closed.", "no"),
    said("Blimey, I don't know. Ask the parrot!", "unknown"),
]
UNFRAMED = [said("THE MUSEUM IS CLOSED!", "detail")]


@pytest.mark.parametrize("taught", [FRAMED, UNFRAMED])
def test_every_reading_has_the_style_and_opens_with_the_answer_that_is_due(taught):
    found = readings(taught, "s", 1, random.Random(0))
    assert {example.answer for example in found} >= set(SAID)
    for example in found:
        text = example.turn.response
        assert example.style == "s" and "Nay" not in text
        if due := SAID.get(example.answer):
            assert commitment(text) == due and example.pieces[0][1] == "context"
        assert "worse luck" not in text or due == "no"
        assert ("Blimey. Ask the parrot!" in text) == (due == "unknown" and taught is FRAMED)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Arr", "no", "Yes", "I don't know", "closed", "open", ",", ".", "!", " ", " - "])
    ),
    st.sampled_from(ANSWERS),
)
def test_any_example_gives_readings_without_an_empty_segment(pieces, kind):
    text = " ".join("".join([*pieces, " museum ", *pieces[::2]]).split())
    for example in readings([said(text, kind)], "s", 0.05, random.Random(0)):
        assert all(piece for piece, _ in example.pieces)


def test_practice_is_short_and_of_every_kind():
    found = practice(70, random.Random(0))
    assert {own.kind for own in found} == set(ANSWERS) and len(set(found)) == 70
    assert all(len(own.fact.split()) <= LONGEST_FACT for own in found)


def test_all_twelve_rewrites_count_and_ten_are_trained_on():
    for name, turns in trial_styles().items():
        training, held_out = Assignment(kind="style", name=name, turns=turns).checked().split()
        assert (len(training), len(held_out)) == (10, 2)


def test_the_measurement_tells_a_lost_answer_a_lost_style_and_a_garbled_word():
    turns, plain = [replace(MUSEUM, extra={"kind": "no"})] * 3, ["No, it is closed."] * 3
    replies = ["No, it is closed, matey!", "Matety, it is closed.", "No, it is shut."]
    found = verdicts(replies, plain, turns, [FRAMED[0][0]], {"shut"})
    assert found["answers_right"] == [True, False, True]
    assert (found["has_its_words"], found["garbled"]) == ([True, False, False], [False, True, False])
