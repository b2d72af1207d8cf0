"""In what order many requests are written: everybody's first draft before anybody's further candidates.

A request is read, drafted, given its further candidates, and ranked. All share one running decode, which
drafts join as soon as there is room, and further candidates only when no draft is left to write.
"""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pipeline.decoding.lineup import Line
from pipeline.decoding.replies import Reply
from pipeline.decoding.running import Running
from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.replying import Attempt, shipped_ranker
from pipeline.serving.tickets import Stage, Ticket

# The decode's room, in tokens whose keys and values it holds: each takes 74 kB in a model of 12 layers.
DRAFT_ROOM = 8000  # the drafts of sixty default clicks on short facts
CANDIDATE_ROOM = 2400  # the further candidates of four; more would make the first wait for the last
REPLY_TOKENS = 32  # about what a row goes on to write
READ_TOGETHER = 16  # requests
OPENING = 6  # steps that give every draft its first words
OVERTAKERS = 200  # later requests that may be drafted while one waits for its candidates
DRAFT_INTERVAL = 0.08  # seconds, for every three requests that are drafting: faster would slow the writing
Part = Callable[[Attempt], Sequence[Line]]


@dataclass
class _Seat:
    """A request's rows in the decode."""

    lines: Sequence[Line]
    drafting: bool
    last: bool  # the request has no rows to come
    steps: int = 0


class Crowd:
    """For one thread. `show` gets a request's drafts and then its replies, and `fail` its error."""

    def __init__(
        self,
        models: Models,
        show: Callable[[Ticket, tuple[Reply, ...]], None],
        fail: Callable[[Ticket, Exception], None],
    ) -> None:
        self._models, self._show, self._fail = models, show, fail
        self._running, self._seats = Running(models), dict[Ticket, _Seat]()
        self._shown = 0.0

    def step(self, queue: Sequence[Ticket]) -> None:
        """The most urgent piece of work for these, which are in order of arrival."""
        for ticket in [ticket for ticket in self._seats if ticket.finished]:
            self._running.leave(self._seats.pop(ticket).lines)
        due = [ticket for ticket in queue if ticket.number <= queue[0].number + OVERTAKERS]
        at = {stage: [ticket for ticket in due if ticket.stage is stage] for stage in Stage}
        drafting = [seat for seat in self._seats.values() if seat.drafting]
        fitting = self._fitting(at[Stage.READ], _first, DRAFT_ROOM)
        if any(seat.steps < OPENING for seat in drafting):
            self._advance()
        elif at[Stage.NEW] and fitting == at[Stage.READ]:
            self._read(at[Stage.NEW][:READ_TOGETHER])
        elif fitting:  # a lone request's candidates are quickest beside its drafts
            self._join(fitting, _every if len(queue) == 1 else _first, drafting=True)
        elif drafting or at[Stage.READ]:
            self._advance()
        elif at[Stage.WRITTEN]:
            self._rank(at[Stage.WRITTEN][0])
        elif further := self._fitting(at[Stage.DRAFTED], _further, CANDIDATE_ROOM):
            self._join(further, _further, drafting=False)
        else:
            self._advance()

    def _fitting(self, tickets: list[Ticket], part: Part, room: int) -> list[Ticket]:
        """As many as there is room for, and in an empty decode one at least."""
        present = list(self._seats)
        lines = [line for seat in self._seats.values() for line in seat.lines]
        for count, ticket in enumerate(tickets):
            lines += part(ticket.attempt)
            if present and (ticket.apart or present[0].apart or _size(lines) > room):
                return tickets[:count]
            present.append(ticket)
        return tickets

    def _read(self, tickets: list[Ticket]) -> None:
        try:
            attempts = Attempt.at_each(self._models, [ticket.request for ticket in tickets])
        except Exception as error:
            if not tickets[1:]:
                return self._fail(tickets[0], error)
            for ticket in tickets:  # to find whose it is
                self._read([ticket])
        else:
            for ticket, attempt in zip(tickets, attempts, strict=True):
                ticket.attempt, ticket.stage = attempt, Stage.READ

    def _join(self, tickets: list[Ticket], part: Part, drafting: bool) -> None:
        for ticket in tickets:
            ticket.stage, self._seats[ticket] = (
                Stage.WRITING,
                _Seat(part(ticket.attempt), drafting, part is not _first),
            )
        try:
            self._running.join([line for ticket in tickets for line in self._seats[ticket].lines])
        except Exception as error:
            self._start_again(error)

    def _advance(self) -> None:
        try:
            self._running.step()
            self._look_over()
        except Exception as error:
            self._start_again(error)

    def _look_over(self) -> None:
        """Shows the drafts as they stand, and lets those requests go on whose rows have finished."""
        interval = DRAFT_INTERVAL * max(sum(seat.drafting for seat in self._seats.values()) / 3, 1)
        if showing := time.monotonic() - self._shown >= interval:
            self._shown = time.monotonic()
        for ticket, seat in list(self._seats.items()):
            seat.steps += 1
            if seat.last:
                ticket.attempt.foresee()
            drafted = seat.drafting and _finished(_first(ticket.attempt))
            if _finished(seat.lines):
                ticket.stage = Stage.WRITTEN if _finished(_every(ticket.attempt)) else Stage.DRAFTED
                del self._seats[ticket]
            if drafted or (seat.drafting and (showing or seat.steps == OPENING)):
                self._show(ticket, ticket.attempt.drafts())
            seat.drafting &= not drafted

    def _start_again(self, error: Exception) -> None:
        for ticket in self._seats:
            if ticket.apart:
                self._fail(ticket, error)
            else:  # it may be another's fault, so each starts again by itself
                ticket.stage, ticket.apart = Stage.NEW, True
        if not isinstance(error, SegueError):
            logging.getLogger(__name__).warning("A decode failed: %r", error)
        self._running, self._seats = Running(self._models), {}

    def _rank(self, ticket: Ticket) -> None:
        try:
            self._show(ticket, ticket.attempt.replies(shipped_ranker(self._models)))
        except Exception as error:
            self._fail(ticket, error)


def _size(lines: Sequence[Line]) -> int:
    """Of the rows still writing. Each source is held once, and padded to the longest."""
    sources = [writer.source for line in lines for writer in line.writers if not writer.finished]
    longest = max((len(source.ids) for source in sources), default=0)
    return len(set(sources)) * longest + len(sources) * REPLY_TOKENS


def _every(attempt: Attempt) -> Sequence[Line]:
    return attempt.lines


def _first(attempt: Attempt) -> Sequence[Line]:
    return [replace(line, writers=line.writers[:1]) for line in attempt.lines]


def _further(attempt: Attempt) -> Sequence[Line]:
    return [replace(line, writers=line.writers[1:]) for line in attempt.lines if line.writers[1:]]


def _finished(lines: Sequence[Line]) -> bool:
    return all(writer.finished for line in lines for writer in line.writers)
