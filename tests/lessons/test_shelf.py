from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from pipeline.errors import SegueError
from pipeline.lessons.shelf import Shelf


def test_thirty_students_cost_one_computation():
    shelf, calls, go = Shelf("models"), [], Event()

    def compute(models, turn):
        go.wait()
        calls.append((models, turn))
        return turn.upper()

    with ThreadPoolExecutor(30) as students:
        asked = list(students.map(lambda _: shelf.ask(compute, "film"), range(30)))
    go.set()
    assert {future.result() for future in [*asked, shelf.ask(compute, "film")]} == {"FILM"}
    assert calls == [("models", "film")]


def test_a_kept_result_does_not_wait_behind_a_slow_one():
    shelf, go = Shelf(None), Event()

    def compute(_, turn):
        return turn == "film" or go.wait()

    shelf.ask(compute, "film").result()
    slow = shelf.ask(compute, "own")
    states = shelf.ask(compute, "film").done(), slow.done()
    go.set()
    assert states == (True, False)


def test_a_failure_is_tried_again():
    shelf, problems = Shelf(None), [SegueError("no network")]

    def compute(_, turn):
        if problems:
            raise problems.pop()
        return turn

    with pytest.raises(SegueError):
        shelf.ask(compute, "film").result()
    assert shelf.ask(compute, "film").result() == "film"
