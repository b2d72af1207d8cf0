"""Long work in the background: progress, time left, partial results and Cancel.

    jobs = Jobs()
    def work(job):
        for batch in batches:
            job.advance(len(batch), results=process(batch))  # raises Cancelled after job.cancel()
    job = jobs.submit(work, total=len(rows), subject=anything)
    jobs.get(job.id).progress()

A job's id cannot be guessed and jobs cannot be listed, so only whoever started a job can find it.
"""

import atexit
import logging
import secrets
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pipeline.errors import SegueError

State = Literal["waiting", "running", "done", "cancelled", "failed"]


class Cancelled(Exception):
    """Raised inside the work, at its next report, to unwind it."""


@dataclass(frozen=True)
class Progress:
    state: State
    stage: str
    done: int
    total: int
    seconds_left: float | None  # None until the pace is known
    error: str | None

    @property
    def finished(self) -> bool:
        return self.state not in ("waiting", "running")

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0


class Job:
    """The work calls `begin` and `advance`; a page calls `progress`, `results` and `cancel`."""

    def __init__(self, total: int, subject: Any, clock: Callable[[], float]) -> None:
        self.id = secrets.token_urlsafe(16)
        self.subject = subject  # whatever the page needs again after a reload
        self._clock = clock
        self._lock = threading.Lock()
        self._cancelled = threading.Event()
        self._ended = threading.Event()
        self._state: State = "waiting"
        self._error: str | None = None
        self._stage, self._done, self._total = "", 0, total
        self._results: list[Any] = []
        self._pace: deque[tuple[float, int]] = deque(maxlen=50)  # when recent reports came, and how far

    def begin(self, stage: str, total: int) -> None:
        """Starts a named stage of `total` steps, with a count and a pace of its own."""
        with self._lock:
            self._stage, self._done, self._total = stage, 0, total
            self._pace.clear()
        self.advance(0)

    def advance(self, steps: int = 1, results: Iterable[Any] = ()) -> None:
        results = list(results)
        with self._lock:
            self._done += steps
            self._results += results
            self._pace.append((self._clock(), self._done))
        if self._cancelled.is_set():
            raise Cancelled

    def progress(self) -> Progress:
        with self._lock:
            left = None
            if self._state == "running" and self._pace and self._done > self._pace[0][1]:
                (then, before), (now, _) = self._pace[0], self._pace[-1]
                left = max(self._total - self._done, 0) * (now - then) / (self._done - before)
            return Progress(self._state, self._stage, self._done, self._total, left, self._error)

    def results(self) -> list[Any]:
        """What has been reported so far. It outlasts a cancellation or a failure."""
        with self._lock:
            return list(self._results)

    def cancel(self) -> None:
        with self._lock:
            self._cancelled.set()
            if self._state == "waiting":
                self._state = "cancelled"
                self._ended.set()

    def wait(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def _run(self, work: Callable[["Job"], None], workers: threading.Semaphore) -> None:
        with workers:
            with self._lock:
                if self._cancelled.is_set():
                    return
                self._state = "running"
            state: State = "failed"
            try:
                self.advance(0)
                work(self)
                state = "done"
            except Cancelled:
                state = "cancelled"
            except SegueError as error:
                self._error = str(error)
            except Exception as error:  # the thread's end is the last place to tell anyone
                logging.getLogger(__name__).exception("A background job failed")
                self._error = f"an unexpected {type(error).__name__}; the server's console has the details"
            finally:
                self._state = state
                self._ended.set()


class Jobs:
    """Runs `workers` jobs at once and keeps `capacity`, each until nobody has asked for it in `max_age` s."""

    def __init__(
        self,
        workers: int = 2,
        capacity: int = 32,
        max_age: float = 24 * 3600,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._workers = threading.Semaphore(workers)
        self._capacity, self._max_age, self._clock = capacity, max_age, clock
        self._jobs: dict[str, tuple[Job, float]] = {}  # with when each was last asked for
        self._lock = threading.Lock()

    def submit(self, work: Callable[[Job], None], total: int = 0, subject: Any = None) -> Job:
        """When full, makes room by dropping the finished job that has been left alone longest."""
        job = Job(total, subject, self._clock)
        with self._lock:
            self._expire()
            if len(self._jobs) >= self._capacity:
                finished = [(seen, key) for key, (old, seen) in self._jobs.items() if old.progress().finished]
                if not finished:
                    raise SegueError(f"{self._capacity} jobs are under way already; try again when one ends")
                del self._jobs[min(finished)[1]]
            self._jobs[job.id] = job, self._clock()
        _EVERY_JOB.add(job)
        threading.Thread(target=job._run, args=(work, self._workers), name="segue-job", daemon=True).start()
        return job

    def get(self, job_id: str) -> Job | None:
        with self._lock:
            self._expire()
            if job_id not in self._jobs:
                return None
            job, _ = self._jobs[job_id]
            self._jobs[job_id] = job, self._clock()
            return job

    def discard(self, job_id: str) -> None:
        """Cancels the job and forgets it, with its results."""
        with self._lock:
            if job_id in self._jobs:
                self._jobs.pop(job_id)[0].cancel()

    def _expire(self) -> None:
        for key, (_, seen) in list(self._jobs.items()):
            if self._clock() - seen > self._max_age:
                self._jobs.pop(key)[0].cancel()


_EVERY_JOB: weakref.WeakSet[Job] = weakref.WeakSet()


@atexit.register
def _stop_every_job() -> None:
    """A thread still inside torch when the interpreter ends would abort the process."""
    jobs = list(_EVERY_JOB)
    for job in jobs:
        job.cancel()
    for job in jobs:
        job.wait(10)
