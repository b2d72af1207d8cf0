import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.inspection import pairing
from pipeline.inspection.sources import Material
from pipeline.turns import Turn

N = 10


def turn(id, question=None, knowledge=None, earlier=()):
    return Turn(
        (*earlier, f"Q{question}") if question is not None else (),
        (f"K{knowledge}",) if knowledge is not None else (),
        "A",
        str(id),
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "by"),
    [
        (lambda i: turn(i, i, i), lambda i: turn(i, i, i), "id"),
        (lambda i: turn(i, i, i), lambda i: turn(N - i, i, i), "context and knowledge"),
        (lambda i: turn(f"{i}a", None, i), lambda i: turn(f"{i}b", None, i), "context and knowledge"),
        (lambda i: turn(i, i, i, ["Ours"]), lambda i: turn(i, i, -i, ["Theirs"]), "id"),
        (lambda i: turn(f"{i}a", i, i), lambda i: turn(f"{i}b", i, i + N), "context"),
        (lambda i: turn(f"q{i}", None, i), lambda i: turn(f"q{i}", None, i + N), "id"),
        (turn, turn, "id or row number"),
    ],
    ids=["same", "reordered", "summaries", "own histories", "own retrieval", "named ids", "bare lines"],
)
def test_answers_to_one_turn_are_matched(ours, theirs, by):
    found = pairing.matching([*map(ours, range(N)), *map(theirs, range(N))])
    assert found == pairing.Matching((*range(N), *range(N)), by)


@pytest.mark.parametrize(
    "turns",
    [
        [turn(i % N, i, i) for i in range(2 * N)],
        [turn(f"q{i % N}", i, i) for i in range(2 * N)],
        [turn(f"chat-{i % N}", i) for i in range(2 * N)],
        [turn(f"{i % N}.1", i, 0) for i in range(2 * N)],
        [turn(i % N, i, 0) for i in range(2 * N)],
        [turn(i, None, i % 3) for i in range(90)],
        [turn(i, 0, 0) for i in range(N)],
        [turn(i, max(i, 3), i) for i in range(2 * N)],
        [turn(i) for i in (*range(N), *range(5 * N))],
    ],
    ids=[
        "numbers",
        "names",
        "chats",
        "positions",
        "one document",
        "few documents",
        "one prompt",
        "greetings",
        "unequal lists",
    ],
)
def test_what_only_looks_alike_is_not_matched(turns):
    assert pairing.matching(turns).numbers == tuple(range(len(turns)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 4), st.integers(2, 30), st.integers(1, 130), st.integers(0, 99))
def test_a_sample_keeps_every_answer_to_a_turn(systems, questions, size, seed):
    turns = [turn(f"{system}-{i}", i, i) for system in range(systems) for i in range(questions)]
    drawn = Material(tuple(turns), ()).sample(size, seed).items
    assert set(Counter(t.context for t in drawn).values()) == {systems}
    assert len(drawn) == min(max(size // systems, 1), questions) * systems


def test_without_pairs_a_seed_draws_the_rows_that_it_always_drew():
    turns = [turn(i, i) for i in range(50)]
    assert pairing.sample(turns, 7, seed=3) == sorted(random.Random(3).sample(range(50), 7))


def test_a_conversation_column_is_known_by_its_name():
    assert pairing.conversation_column(["system", "conversation length", "Dialog_ID"]) == "Dialog_ID"
    assert pairing.conversation_column(["system", "chatty"]) is None
