"""A class shares its results: each is computed once, one at a time, however many students ask."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cachetools import LRUCache

from pipeline.generator.models import Models

Given = TypeVar("Given", bound=Hashable)
Result = TypeVar("Result")
SIZE = 256  # results


class Shelf:
    def __init__(self, models: Models, size: int = SIZE) -> None:
        self._models = models
        self._worker = ThreadPoolExecutor(1, "segue-lessons")
        self._lock = threading.Lock()
        self._results: LRUCache[Hashable, Future[Any]] = LRUCache(size)

    def ask(self, compute: Callable[[Models, Given], Result], given: Given) -> Future[Result]:
        """Returns at once. A failure is not kept, since its cause may pass."""
        with self._lock:
            kept = self._results.get((compute, given))
            if kept is None or (kept.done() and kept.exception()):
                kept = self._results[compute, given] = self._worker.submit(compute, self._models, given)
            return kept
