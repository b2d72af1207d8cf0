"""In what order many requests are written: everybody's first draft before anybody's further candidates.

A request is read, drafted, given its further candidates, and ranked. Requests at the same stage share one
decode, and a decode of candidates pauses, between two tokens, for one of drafts.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.decoding.lineup import Line, decode_lines
from pipeline.decoding.replies import Reply
from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.replying import Attempt, shipped_ranker
from pipeline.serving.tickets import Stage, Ticket

# A decode's room, in tokens whose keys and values it holds: each takes 74 kB in a model of 12 layers.
DRAFT_ROOM = 8000  # thirty default clicks on short facts
CANDIDATE_ROOM = 4500  # three of them; more would make the first wait for the last
REPLY_TOKENS = 32  # about what a row goes on to write
OPENING = 6  # steps that give every draft its first words
OVERTAKERS = 200  # later requests that may be drafted while one waits for its candidates
DRAFT_INTERVAL = 0.08  # seconds, for every three requests of a decode: drawing faster would slow the writing
Part = Callable[[Attempt], Sequence[Line]]


@dataclass
class _Decode:
    tickets: list[Ticket]
    steps: Iterator[None]
    drafting: bool
    taken: int = 0
    shown: float = 0.0


class Crowd:
    """For one thread. `show` gets a request's drafts and then its replies, and `fail` its error."""

    def __init__(
        self,
        models: Models,
        show: Callable[[Ticket, tuple[Reply, ...]], None],
        fail: Callable[[Ticket, Exception], None],
    ) -> None:
        self._models, self._show, self._fail = models, show, fail
        self._drafts: _Decode | None = None
        self._candidates: _Decode | None = None

    def step(self, queue: Sequence[Ticket]) -> None:
        """The most urgent piece of work for these, which are in order of arrival."""
        self._drafts, self._candidates = _if_wanted(self._drafts), _if_wanted(self._candidates)
        due = [ticket for ticket in queue if ticket.number <= queue[0].number + OVERTAKERS]
        at = {stage: [ticket for ticket in due if ticket.stage is stage] for stage in Stage}
        fitting = _fitting(at[Stage.READ], _first, DRAFT_ROOM)
        if self._candidates and self._candidates.drafting and self._candidates.taken < OPENING:
            self._advance(self._candidates)
        elif self._drafts:
            self._advance(self._drafts)
        elif at[Stage.NEW] and fitting == at[Stage.READ]:
            self._read(at[Stage.NEW][0])
        elif fitting and len(queue) == 1:  # one decode is quicker than two
            self._candidates = self._start(fitting, _every, drafting=True)
        elif fitting:
            self._drafts = self._start(fitting, _first, drafting=True)
        elif at[Stage.WRITTEN]:
            self._rank(at[Stage.WRITTEN][0])
        elif self._candidates:
            self._advance(self._candidates)
        elif further := _fitting(at[Stage.DRAFTED], _further, CANDIDATE_ROOM):
            self._candidates = self._start(further, _further, drafting=False)

    def _read(self, ticket: Ticket) -> None:
        try:
            ticket.attempt, ticket.stage = Attempt.at(self._models, ticket.request), Stage.READ
        except Exception as error:
            self._fail(ticket, error)

    def _start(self, tickets: list[Ticket], part: Part, drafting: bool) -> _Decode:
        for ticket in tickets:
            ticket.stage = Stage.WRITING
        lines = [line for ticket in tickets for line in part(ticket.attempt)]
        return _Decode(tickets, decode_lines(self._models, lines), drafting)

    def _advance(self, decode: _Decode) -> None:
        try:
            next(decode.steps)
            decode.taken += 1
            self._look_over(decode)
        except Exception as error:
            for ticket in decode.tickets:
                if ticket.apart:
                    self._fail(ticket, error)
                else:  # it may be another's fault, so each starts again by itself
                    ticket.stage, ticket.apart = Stage.NEW, True
            if not isinstance(error, SegueError):
                logging.getLogger(__name__).warning("A decode failed: %r", error)
            decode.tickets = []

    def _look_over(self, decode: _Decode) -> None:
        """Shows the drafts as they stand, and lets those requests go on that this decode is done with."""
        interval = DRAFT_INTERVAL * max(len(decode.tickets) / 3, 1)
        if showing := decode.taken == OPENING or time.monotonic() - decode.shown >= interval:
            decode.shown = time.monotonic()
        for ticket in list(decode.tickets):
            if _finished(_every(ticket.attempt)):
                ticket.stage = Stage.WRITTEN
            elif decode is self._drafts and _finished(_first(ticket.attempt)):
                ticket.stage = Stage.DRAFTED
            done = ticket.stage is not Stage.WRITING
            if decode.drafting and (showing or done):
                self._show(ticket, ticket.attempt.drafts())
            if done:
                decode.tickets.remove(ticket)

    def _rank(self, ticket: Ticket) -> None:
        try:
            self._show(ticket, ticket.attempt.replies(shipped_ranker(self._models)))
        except Exception as error:
            self._fail(ticket, error)


def _if_wanted(decode: _Decode | None) -> _Decode | None:
    return decode if decode and not all(ticket.finished for ticket in decode.tickets) else None


def _fitting(tickets: list[Ticket], part: Part, room: int) -> list[Ticket]:
    """The first, and as many after it as there is room for. Every row is padded to the longest source."""
    rows = longest = 0
    for count, ticket in enumerate(tickets):
        writers = [writer for line in part(ticket.attempt) for writer in line.writers]
        rows, longest = rows + len(writers), max(longest, *(len(writer.source.ids) for writer in writers))
        if count and (ticket.apart or tickets[0].apart or rows * (longest + REPLY_TOKENS) > room):
            return tickets[:count]
    return tickets


def _every(attempt: Attempt) -> Sequence[Line]:
    return attempt.lines


def _first(attempt: Attempt) -> Sequence[Line]:
    return [replace(line, writers=line.writers[:1]) for line in attempt.lines]


def _further(attempt: Attempt) -> Sequence[Line]:
    return [replace(line, writers=line.writers[1:]) for line in attempt.lines if line.writers[1:]]


def _finished(lines: Sequence[Line]) -> bool:
    return all(writer.finished for line in lines for writer in line.writers)
