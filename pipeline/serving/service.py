"""Many visitors, one copy of the weights: a bounded queue in front of the generator, and a bounded cache.

    service = Service()  # returns at once; service.warm_up() loads the models in the background
    for update in service.stream(request):  # raises Busy, or the request's own SegueError
        show(update.place, update.replies)  # leave the loop, and the work stops

One thread writes every reply, in the order that crowd.py sets. Importing this loads no model library.
"""

import atexit
import gc
import logging
import sys
import threading
import weakref
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

from cachetools import LRUCache

from pipeline.decoding.replies import Reply, Request
from pipeline.errors import SegueError
from pipeline.serving.tickets import Stage, Ticket
from pipeline.turns import Turn

if TYPE_CHECKING:
    from pipeline.api import Segue
    from pipeline.serving.crowd import Crowd

CAPACITY = 500  # requests waiting or being answered; a visitor has one at a time
CACHE_SIZE = 200  # answers; a long input counts once more for each `CACHE_UNIT` characters
CACHE_UNIT = 20_000
HEARTBEAT = 1.0  # seconds; a caller hears at least this often, so that it can notice that its visitor left
SWITCH_INTERVAL = 0.0005  # seconds
WARM_UP = Request(Turn(("Tell me about it.",), ("It is a bicycle. It weighs 9 kg.",)))


class Busy(SegueError):
    """The queue is full."""


@dataclass(frozen=True)
class Update:
    place: int = 0  # how many requests are ahead of this one; 0 while it is being written
    replies: tuple[Reply, ...] = ()  # none at first, then drafts, and last the finished ones
    finished: bool = False
    cached: bool = False
    loading: bool = False  # no reply has been written yet, so the models may still be loading


def _segue() -> "Segue":
    from pipeline.api import Segue

    return Segue()


def _weights_version() -> Hashable:
    """Changes whenever a style or a structure is taught, taught again or removed."""
    from pipeline.generator.checkpoints import available

    return tuple(c.version() for c in (*available("structure").values(), *available("style").values()))


class Service:
    def __init__(
        self, load: Callable[[], "Segue"] = _segue, capacity: int = CAPACITY, cache_size: int = CACHE_SIZE
    ) -> None:
        self._load, self._capacity = load, capacity
        self._segue: Segue | None = None
        self._loading = threading.Lock()
        self._lock = threading.RLock()  # the garbage collector may close a stream at any moment
        self._queue: dict[Request, Ticket] = {}  # in order of arrival
        self._numbers = count()
        self._worker: threading.Thread | None = None
        self._warm = False
        self._cache: LRUCache[Request, tuple[Hashable, tuple[Reply, ...]]] = LRUCache(cache_size, _size)
        _EVERY_SERVICE.add(self)
        # Writing hands the GIL back dozens of times a step. By default, a background job in pure Python
        # would then keep it for 5 ms each time.
        sys.setswitchinterval(SWITCH_INTERVAL)

    @property
    def segue(self) -> "Segue":
        """The one instance, for whatever else needs the models. The first use waits for torch's import."""
        with self._loading:
            if self._segue is None:
                self._segue = self._load()
            return self._segue

    def warm_up(self, request: Request = WARM_UP) -> None:
        """Answer a request in the background and keep the answer, so that the first visitor waits less."""
        self._join(request)

    def answer(self, request: Request) -> tuple[Reply, ...]:
        return next(update for update in self.stream(request) if update.finished).replies

    def stream(self, request: Request) -> Generator[Update, None, None]:
        """The place in the queue as it changes, then the latest drafts, and last the finished replies."""
        with self._lock:
            version, replies = self._cache.get(request, (None, ()))
        if replies and version == _weights_version():
            yield Update(replies=replies, finished=True, cached=True)
            return
        ticket = self._join(request)
        try:
            while True:
                with self._lock:
                    if ticket.finished:
                        break
                    changed, writing = ticket.changed, ticket.stage is Stage.WRITING
                    place = 0 if writing else list(self._queue.values()).index(ticket)
                    update = Update(place, ticket.replies, loading=not self._warm)
                yield update
                changed.wait(HEARTBEAT)
        finally:
            self._leave(ticket)
        if ticket.error:
            raise SegueError(ticket.error)
        yield Update(replies=ticket.replies, finished=True)

    def close(self) -> None:
        """Turn away every request in the queue, and wait for the writing to stop."""
        with self._lock:
            worker = self._worker
            for ticket in list(self._queue.values()):
                self._finish(ticket, "the server is shutting down")
        if worker:
            worker.join(10)

    def _join(self, request: Request) -> Ticket:
        weights = _weights_version()
        with self._lock:
            if request not in self._queue and len(self._queue) >= self._capacity:
                raise Busy(f"the server is busy with {len(self._queue)} requests: try again in a moment")
            if (ticket := self._queue.get(request)) is None:
                ticket = self._queue[request] = Ticket(request, next(self._numbers), weights)
            ticket.visitors += 1
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, name="segue-service", daemon=True)
                self._worker.start()
            return ticket

    def _leave(self, ticket: Ticket) -> None:
        with self._lock:
            ticket.visitors -= 1
            if not ticket.visitors:
                self._finish(ticket, "the request was abandoned")

    def _finish(self, ticket: Ticket, error: str | None = None) -> None:
        with self._lock:
            if not ticket.finished:
                ticket.finished, ticket.error = True, error
                for each in list(self._queue.values()):
                    each.announce()
                del self._queue[ticket.request]

    def _work(self) -> None:
        crowd = None
        while True:
            with self._lock:
                if not (queue := list(self._queue.values())):
                    self._worker = None
                    return
            try:
                crowd = crowd or self._crowd()
                crowd.step(queue)
            except Exception as error:  # one request's failure must not stop the queue
                self._fail(queue[0], error)

    def _crowd(self) -> "Crowd":
        models = self.segue.models  # first, so that only one thread imports torch
        from pipeline.serving.crowd import Crowd

        return Crowd(models, self._show, self._fail)

    def _show(self, ticket: Ticket, replies: tuple[Reply, ...]) -> None:
        with self._lock:
            ticket.replies, self._warm = replies, True
            if replies[0].draft:
                ticket.announce()
                return
            if _size(kept := (ticket.weights, replies)) <= self._cache.maxsize:
                self._cache[ticket.request] = kept
            self._finish(ticket)
        _settle()

    def _fail(self, ticket: Ticket, error: Exception) -> None:
        if isinstance(error, SegueError):
            self._finish(ticket, str(error))
        else:
            logging.getLogger(__name__).error("A request failed", exc_info=error)
            self._finish(ticket, f"an unexpected {type(error).__name__}; the server's console has details")


@cache
def _settle() -> None:
    """Once the models are loaded, the garbage collector may pass over them and their libraries for good.

    Streamlit collects after every run of a page, and no other thread runs meanwhile.
    """
    gc.freeze()


def _size(kept: tuple[Hashable, tuple[Reply, ...]]) -> int:
    request = kept[1][0].request
    passages = [passage.text for document in request.documents for passage in document.passages]
    return 1 + sum(map(len, (*request.turn.knowledge, *request.turn.context, *passages))) // CACHE_UNIT


_EVERY_SERVICE: weakref.WeakSet[Service] = weakref.WeakSet()


@atexit.register
def _close_every_service() -> None:
    """A thread still inside the model when the interpreter ends would abort the process."""
    for service in list(_EVERY_SERVICE):
        service.close()
