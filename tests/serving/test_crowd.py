"""The order of the work, a step at a time and without threads."""

import random
from itertools import count

import pytest

from pipeline import Controls, Request, Segue, Turn
from pipeline.serving import crowd
from pipeline.serving.tickets import Ticket


class Room:
    def __init__(self, models=None):
        self.tickets, self.numbers = [], count()
        self.crowd = crowd.Crowd(models, self.show, self.fail)

    def ask(self, text, context=(), styles=("plain",), **controls):
        request = Request(Turn(context, (text,)), styles, Controls(**controls))
        self.tickets.append(Ticket(request, next(self.numbers), None))
        return self.tickets[-1]

    def show(self, ticket, replies):
        ticket.replies = replies
        ticket.finished |= not replies[0].draft

    def fail(self, ticket, error):
        ticket.error, ticket.finished = error, True

    def run(self, steps=None):
        for _ in range(steps or 100_000):
            if not (queue := [ticket for ticket in self.tickets if not ticket.finished]):
                return
            self.crowd.step(queue)
        assert steps, "the queue never emptied"


def test_a_lone_requests_rows_all_join_at_once(echo):
    (room := Room()).ask("a lone visitor")
    room.run()
    assert [len(pens) for pens in echo.joins] == [4] and echo.completed == ["a lone visitor"]


def test_every_draft_is_whole_and_shown_before_any_further_candidate(echo):
    room = Room()
    tickets = [room.ask(f"fact {'x' * (number % 9)} {number}") for number in range(300)][: crowd.OVERTAKERS]
    while not any(index for step in echo.steps[-1:] for _, index in step):
        room.run(1)
    assert all(ticket.replies[0].text == ticket.request.turn.knowledge[0] for ticket in tickets)
    assert not echo.completed
    room.run()
    assert len(echo.completed) == 300


def test_a_newcomers_draft_joins_the_running_decode_once_it_has_first_words(echo):
    (room := Room()).ask("the first to come")
    room.run(3)
    room.ask("late")
    room.run()
    late = [at for at, step in enumerate(echo.steps) if ("late", 0) in step]
    assert late == list(range(crowd.OPENING, crowd.OPENING + len("late")))
    assert all(("the first to come", 3) in echo.steps[at] for at in late)
    assert sorted(echo.completed) == ["late", "the first to come"]


def test_the_rows_of_a_visitor_who_leaves_go_at_once_and_the_others_stay(echo):
    room = Room()
    leaving, _ = room.ask("a visitor who leaves"), room.ask("a visitor who stays")
    room.run(5)
    leaving.finished, before = True, len(echo.steps)
    room.run()
    assert {text for step in echo.steps[before:] for text, _ in step} == {"a visitor who stays"}
    assert before and len(echo.joins) == 2


def test_endless_newcomers_cannot_keep_anyone_from_their_candidates(echo, monkeypatch):
    monkeypatch.setattr(crowd, "OVERTAKERS", 10)
    first = (room := Room()).ask("first")
    for number in range(200):
        room.ask(f"{number}", decoding="greedy")
        room.run(1)
    assert first.finished


def test_a_failure_in_a_shared_decode_reaches_only_its_own_request(echo):
    room = Room()
    tickets = [room.ask(text) for text in ("one", "bug", "refused", "two")]
    room.run()
    assert [type(ticket.error).__name__ for ticket in tickets[1:3]] == ["KeyError", "SegueError"]
    assert sorted(echo.completed) == ["one", "two"]


@pytest.mark.parametrize("seed", range(20))
def test_whoever_stays_is_answered_once_however_others_come_and_go(echo, monkeypatch, seed):
    monkeypatch.setattr(crowd, "DRAFT_ROOM", 600)
    monkeypatch.setattr(crowd, "CANDIDATE_ROOM", 600)
    room, chance, left = Room(), random.Random(seed), set()
    for number in range(40):
        text = "bug" if chance.random() < 0.05 else f"{number} {'x' * chance.choice([1, 9, 200])}"
        room.ask(text, decoding=chance.choice(["ranked", "greedy"]))
        room.run(chance.choice([1, 2, 9, 40]))
        if not (ticket := chance.choice(room.tickets)).finished:
            ticket.finished = True
            left.add(ticket)
    room.run()
    stayed = [ticket.request.turn.knowledge[0] for ticket in room.tickets if ticket not in left]
    assert sorted(echo.completed) == sorted(text for text in stayed if text != "bug")
    for step in echo.steps:
        texts = {text for text, _ in step}
        assert len(texts) == 1 or len(texts) * max(map(len, texts)) + len(step) * crowd.REPLY_TOKENS <= 600


@pytest.mark.slow
def test_real_replies_are_the_same_in_a_crowd_as_alone():
    segue = Segue()
    room = Room(segue.models)
    tickets = [room.ask("The X7 weighs 1.2 kg.", ("Is it heavy?",), ("negative",))]
    room.run(4)
    tickets += [
        room.ask("The Oslo ferry leaves at noon and takes a day.", ("When does it leave?",), ("positive",)),
        room.ask("Bees dance to point at flowers.", (), ("auto", "plain"), decoding="sampled", seed=3),
    ]  # fmt: skip
    room.run()

    def written(replies):
        return [(reply.text, reply.segments, {own.text for own in reply.candidates}) for reply in replies]

    assert not any(ticket.error for ticket in tickets)
    assert [written(t.replies) for t in tickets] == [written(segue.answer(t.request)) for t in tickets]
