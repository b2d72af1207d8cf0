"""Start-up time and peak memory, of a process of their own. Run as a module, this is that process."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import psutil

from pipeline.errors import SegueError
from pipeline.store.paths import ROOT


@dataclass(frozen=True)
class Start:
    seconds: float  # from starting Python to the end of the first default Compare click
    peak_megabytes: float  # after a click with every structure, too


class MemoryWatch(threading.Thread):
    """Inside `with`, samples a process's resident memory, mapped files included."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self._process, self._done = psutil.Process(pid), threading.Event()
        self.peak = 0.0

    def now(self) -> float:
        return self._process.memory_info().rss / 1e6

    def run(self) -> None:
        with suppress(psutil.Error):  # it has ended
            while not self._done.wait(0.02):
                self.peak = max(self.peak, self.now())

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.join()


def starts(threads: int) -> tuple[Start, Start]:
    """The first start ever, which builds the fast path, and a later one."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"SEGUE_CACHE": cache, "OMP_NUM_THREADS": str(threads)}
        return _start(environment), _start(environment)


def _start(environment: dict[str, str]) -> Start:
    command, began = [sys.executable, "-m", __name__], time.perf_counter()
    with (
        subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as process,
        MemoryWatch(process.pid) as memory,
    ):
        assert process.stdout
        process.stdout.readline()
        seconds = time.perf_counter() - began
        process.communicate()
    if process.returncode:
        raise SegueError("the process whose start was being timed failed; its error is above")
    return Start(seconds, memory.peak)


def _clicks() -> None:
    from pipeline import Segue
    from pipeline.benchmark.inputs import built_in

    segue, turns = Segue(), built_in()
    segue.compare(turns[0].knowledge, turns[0].context)
    print("answered", flush=True)
    for structure in segue.structures():
        segue.compare([turn.knowledge[0] for turn in turns], turns[1].context, structure=structure)


if __name__ == "__main__":
    _clicks()
