"""All of a server's inspections. An id cannot be guessed, and only the host's are ever listed to anyone."""

import math
import secrets
import threading
from collections import deque
from collections.abc import Sequence
from weakref import WeakValueDictionary

from pipeline.inspection.results import Segmented
from pipeline.serving.inspections.inspection import Inspection
from pipeline.serving.inspections.store import Heading, Row, Store
from pipeline.serving.jobs import Jobs
from pipeline.store import paths
from pipeline.turns import Turn

VISITORS_DAYS = 7
IN_MEMORY = 4  # inspections, besides those that a page or a run is using


class Library:
    def __init__(self, store: Store | None = None) -> None:
        self.store = store or Store(paths.data_dir() / "inspections.sqlite")
        self._jobs = Jobs(max_age=math.inf)
        self._open: WeakValueDictionary[str, Inspection] = WeakValueDictionary()
        self._recent: deque[Inspection] = deque(maxlen=IN_MEMORY)
        self._lock = threading.Lock()

    def add(
        self, heading: Heading, items: Sequence[Turn | Segmented], visitor: bool, in_place_of: str = ""
    ) -> Inspection:
        job, rows = in_place_of or secrets.token_urlsafe(16), list(map(_row, items))
        self.store.create(job, heading, rows, VISITORS_DAYS * 24 * 3600 if visitor else None)
        with self._lock:
            entry = self.store.entry(job)
            assert entry is not None
            return self._hold(Inspection(entry, rows, self.store, self._jobs))

    def get(self, job: str) -> Inspection | None:
        """Everyone who has the id gets the same object."""
        with self._lock:
            if entry := self.store.entry(job):
                found = self._open.get(job)
                return self._hold(found or Inspection(entry, self.store.rows(job), self.store, self._jobs))
            self._drop(job)
            return None

    def delete(self, job: str) -> None:
        with self._lock:
            self.store.delete(job)
            self._drop(job)

    def _hold(self, inspection: Inspection) -> Inspection:
        self._open[inspection.id] = inspection
        if inspection not in self._recent:
            self._recent.append(inspection)
        return inspection

    def _drop(self, job: str) -> None:
        if inspection := self._open.pop(job, None):
            inspection.abandon()


def _row(item: Turn | Segmented) -> Row:
    if isinstance(item, Turn):
        return Row(item, None, "read")
    return Row(item.turn, item, "check" if item.turn.knowledge and not item.supports else None)
