import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.cli import main
from pipeline.errors import SegueError
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.corpus import found_frames
from pipeline.teaching.frames import Frame, frame_of
from pipeline.teaching.labels import styled
from pipeline.teaching.practice import Practice
from pipeline.teaching.samples import SAMPLES, sample_turns
from pipeline.training.examples import Example, silent
from pipeline.turns import Turn

TOWER = Turn(("How tall is it?",), ("The tower is 330 metres tall.",))
KETTLE = Practice(Turn((), ("Price: $5",)), "detail", "", "the kettle costs $5")
TERSE = sample_turns("terse")


def assignment(**changes):
    return Assignment(**{"kind": "structure", "name": "mine", "turns": TERSE} | changes)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_turn_is_usable(name):
    turns = sample_turns(name)
    assert len(assignment(kind=SAMPLES[name], turns=turns).checked().turns) == len(turns)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"turns": TERSE[:19]}, "at least 20 examples, and this has 19$"),
        ({"turns": TERSE[:10] * 2}, r"has 10 \(left out: 10 repeated\)"),
        ({"turns": TERSE * 60}, "limit is 2,000"),
        ({"turns": [replace(t, knowledge=()) for t in TERSE]}, "10 examples with knowledge"),
        ({"kind": "style", "turns": [replace(t, knowledge=()) for t in TERSE]}, "36 without knowledge"),
        ({"turns": [replace(t, response=f"Это ответ {t.id}") for t in TERSE]}, "English"),
        ({"kind": "style", "classifier": "x"}, "both a classifier and the label"),
        ({"name": "My Style"}, "lower-case"),
        ({"parent": "none"}, "no structure 'none'"),
        ({"effort": float("nan")}, "effort"),
        ({"kind": "judge"}, "not 'judge'"),
    ],
)
def test_reasons_for_refusal(changes, reason):
    with pytest.raises(SegueError, match=reason):
        assignment(**changes).checked()


def test_the_command_gives_the_reason_in_one_line(tmp_path, capsys):
    (tmp_path / "few.csv").write_text("knowledge,response\nIt is red.,Red.\n")
    assert main(["teach", "structure", "mine", str(tmp_path / "few.csv")]) == 2
    assert capsys.readouterr().err == "segue: a structure needs at least 20 examples, and this has 1\n"


def test_a_downloaded_example_loses_the_mark_that_guards_it_in_a_spreadsheet():
    guarded = replace(TOWER, response="''Tis 330 metres.")
    assert assignment(turns=(guarded, *TERSE)).checked().turns[0].response == "'Tis 330 metres."


def test_no_held_out_question_is_trained_on_even_with_another_answer():
    training, held_out = assignment(turns=TERSE[:20] + sample_turns("chatty")[:20]).checked().split()
    assert (len(training), len(held_out)) == (30, 5)
    assert not {turn.knowledge for turn in training} & {turn.knowledge for turn in held_out}


def test_all_but_the_answer_has_the_style():
    def modules(*pieces):
        return [segment.module for segment in styled(Example.joined(TOWER, pieces), "s").segments]

    assert modules(("Arr!", "context"), ("It is 330 metres tall.", "plain")) == ["s", "s"]
    assert modules(("No.", "context"), ("It be 330 metres tall.", "plain")) == ["context", "s"]
    assert modules(("It be 330 metres tall.", "plain")) == ["s"]


@pytest.mark.parametrize(
    ("response", "reframed"),
    [
        ("Arr, the tower be 330 metres tall, matey!", "Arr, the kettle costs $5, matey!"),
        ("I'm afraid that it is 330 metres. Sorry.", "I'm afraid that the kettle costs $5. Sorry."),
        ("Ahoy! It is 330 metres tall.", "Ahoy! The kettle costs $5."),
        ("I love the tower.", None),
        ("No, matey! It is 330 metres tall.", None),
        ("It is 330 metres tall.", None),
        ("Arr, there is a tower, matey!", "Arr, the kettle costs $5, matey!"),
        ("It is 330 metres tall. I went in 1999.", None),
    ],
)
def test_a_frame_goes_around_another_fact(response, reframed):
    frame = frame_of(replace(TOWER, response=response))
    assert (frame and frame.around(KETTLE, "s").turn.response) == reframed


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["Arr", "tower", "330", "that", ",", ".", "!", " ", " ", "🎉", "@", " - "])))
def test_any_frame_keeps_the_new_fact_and_tiles_the_reply(pieces):
    frame = frame_of(replace(TOWER, response=" ".join("".join(pieces).split()))) or Frame("", ".")
    example = frame.around(KETTLE, "s")
    text = example.turn.response
    assert "kettle costs $5" in text and "330" not in text
    assert "".join(text[s.start : s.end] for s in example.segments) == text


class Keyword:
    """A classifier that looks for its label among the words."""

    def confidence(self, texts, label):
        return [float(label in text.lower()) for text in texts]


def test_a_corpus_is_classified_by_what_speakers_add_and_not_by_its_facts():
    turns = sample_turns("apologetic") + sample_turns("pirate")
    frames = found_frames(turns, Keyword(), "sorry", random.Random(0), silent)
    assert len(frames) >= 10 and all("sorry" in frame.text.lower() for frame in frames)
    assert not found_frames(turns, Keyword(), "tower", random.Random(0), silent)
