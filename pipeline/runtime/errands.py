"""Work that will probably be wanted, begun early on one spare thread."""

from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


class Errands(Generic[Key, Result]):
    """`work` keeps its own results: an errand that is done is forgotten. Threads may share it."""

    def __init__(self, work: Callable[[Key], Result]) -> None:
        self._work, self._thread = work, ThreadPoolExecutor(1, "segue-errands")
        self._open, self._lock = dict[Key, Future[Result]](), Lock()

    def send(self, keys: Iterable[Key]) -> None:
        with self._lock, suppress(RuntimeError):  # none starts while Python shuts down
            for key in keys:
                if key not in self._open:
                    self._open[key] = self._thread.submit(self._run, key)

    def take_back(self, keys: Iterable[Key]) -> dict[Key, Future[Result]]:
        """Calls off those of `keys` that are still waiting, and returns any that is under way."""
        with self._lock:
            taken = {key: self._open.pop(key) for key in keys if key in self._open}
            return {key: errand for key, errand in taken.items() if not errand.cancel()}

    def _run(self, key: Key) -> Result:
        try:
            return self._work(key)
        finally:
            with self._lock:
                self._open.pop(key, None)
