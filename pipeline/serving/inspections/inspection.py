"""One job: its responses, the work still due on them, and their corrections."""

import threading
from dataclasses import replace
from typing import Any

from pipeline.inspection.results import Segmented
from pipeline.serving.inspections.reader import Reader, Weights
from pipeline.serving.inspections.store import Entry, Row, Store
from pipeline.serving.jobs import Job, Jobs


class Inspection:
    """A change goes to the store first, so the page never shows what was not kept."""

    def __init__(self, entry: Entry, rows: list[Row], store: Store, jobs: Jobs) -> None:
        self.id, self.heading, self.expires = entry.id, entry.heading, entry.expires
        self.job: Job | None = None  # the latest run since the server started
        self.learning: Job | None = None  # its result is a `Learned`, on offer until taken or dismissed
        self.latest: Segmented | None = None  # the last that it read
        self._rows, self._store, self._jobs = rows, store, jobs
        self._lock = threading.RLock()

    @property
    def total(self) -> int:
        return len(self._rows)

    @property
    def done(self) -> int:
        return sum(not row.due for row in self._rows)

    @property
    def running(self) -> bool:
        return self.job is not None and not self.job.progress().finished

    @property
    def interrupted(self) -> bool:
        """Whether work is due that nobody has cancelled, as when the server was killed."""
        return self.job is None and not self.heading.stopped and self.done < self.total

    def results(self) -> dict[int, Segmented]:
        """By row, with the corrections."""
        return {number: row.result for number, row in enumerate(self._rows) if row.result}

    def correct(self, number: int, result: Segmented) -> None:
        with self._lock:
            self._change({number: replace(self._rows[number], result=result)})

    def rename(self, name: str) -> None:
        self._change({}, name=name)

    def run(self, reader: Reader) -> None:
        """Starts on the rows that are due, unless that is under way."""
        with self._lock:
            due = {number: row for number, row in enumerate(self._rows) if row.due}
            if self.running or not due:
                return
            self._change({}, stopped=False)
            items = [row.result if row.result and row.due == "check" else row.turn for row in due.values()]
            weights = self.heading.weights

            def work(job: Job) -> None:
                for number, result in zip(due, reader.read(items, weights), strict=True):
                    self._deliver(number, result, job)
                    job.advance()

            self.job = self._jobs.submit(work, len(due))

    def stop(self) -> None:
        self._change({}, stopped=True)
        self.abandon()

    def abandon(self) -> None:
        if self.job:
            self.job.cancel()

    def lessons(self) -> list[Segmented]:
        """The corrections that the ranker can learn from. A verdict is the checker's affair."""
        return [result for result in self.results().values() if result.resegmented]

    def learn(self, reader: Reader) -> None:
        lessons = self.lessons()
        self.learning = self._jobs.submit(lambda job: job.advance(results=[reader.learn(lessons)]), 1)

    def dismiss(self) -> None:
        self.learning = None

    def read_again(self, reader: Reader, weights: Weights) -> None:
        """With another ranker, every row that has no correction. Each keeps its old result until then."""
        with self._lock:
            rest = {
                number: replace(row, due="read")
                for number, row in enumerate(self._rows)
                if not (row.result and row.result.corrected)
            }
            self._change(rest, weights=weights, stopped=False)
            self.abandon()
            self.job = self.learning = None
            self.run(reader)

    def _deliver(self, number: int, result: Segmented, job: Job) -> None:
        """The row may have been corrected while it was being read."""
        with self._lock:
            row = self._rows[number]
            if row.result and row.due == "check":
                result = replace(row.result, verdicts=result.verdicts)
            elif row.result and row.result.corrected:
                result = row.result
            if job is self.job:
                self._change({number: Row(row.turn, result)})
                self.latest = result

    def _change(self, rows: dict[int, Row], **fields: Any) -> None:
        with self._lock:
            heading = replace(self.heading, **fields)
            self._store.update(self.id, rows, heading if fields else None)
            self.heading = heading
            for number, row in rows.items():
                self._rows[number] = row
