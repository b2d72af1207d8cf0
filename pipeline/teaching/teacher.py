"""Teaching, in a child process of low priority.

Training seeds torch's global generator, switches its attention kernel and takes gigabytes. In a process of
its own it disturbs nobody's replies, stops at once when cancelled, and gives its memory back.
"""

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.store.paths import ROOT, graphs_dir
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.reports import Report

ASSIGNMENT = "assignment.json"
HEARTBEAT = 0.5  # seconds
NICENESS = 5  # a reply gets three times its share of a core, and yet a busy class cannot starve it


def teach(
    assignment: Assignment,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    on_loss: Callable[[float], None] = lambda loss: None,
) -> Report:
    """Train, measure and install. `progress` is called twice a second; if it raises, nothing is kept."""
    assignment = assignment.checked()
    try:  # before the work, and not after it
        checkpoints.user_root().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=checkpoints.user_root()).close()
    except OSError as error:
        raise SegueError(f"could not write to {checkpoints.user_root()}: {error.strerror}") from error
    with tempfile.TemporaryDirectory(prefix="segue-teaching-") as scratch, _tidying(assignment):
        staging = Path(scratch)
        try:
            (staging / ASSIGNMENT).write_text(assignment.to_json())
        except OSError as error:
            raise SegueError(f"could not write to {staging.parent}: {error.strerror}") from error
        stage = "Loading the model", 0, 0
        with closing(_events(staging)) as events:
            for event, *values in events:
                if event == "error":
                    raise SegueError(values[0])
                if event == "loss":
                    on_loss(values[0])
                if event == "progress":
                    stage = values[0], values[1], values[2]
                progress(*stage)
                if event == "report":
                    return _install(assignment, staging, Report.from_json(values[0]))
    raise SegueError("training stopped before its end, perhaps for lack of memory; nothing was saved")


@contextmanager
def _tidying(assignment: Assignment) -> Iterator[None]:
    """Trying a structure builds its graphs, which nothing would remove if it were then not installed."""
    try:
        yield
    finally:
        if assignment.kind == "structure" and assignment.name not in checkpoints.available("structure"):
            shutil.rmtree(graphs_dir(f"structure-{assignment.name}"), ignore_errors=True)


def _install(assignment: Assignment, staging: Path, report: Report) -> Report:
    """The card gets the figures but none of the examples, since it travels with a download."""
    kind, name = assignment.kind, assignment.name
    staged = checkpoints.Checkpoint(kind, name, staging / f"{kind}s" / name)
    scores = {who: asdict(figures) for who, figures in report.figures.items()}
    checkpoints.install(staged, staged.card().model_copy(update={"dev_scores": scores}), assignment.replace)
    return report


def _events(staging: Path) -> Generator[list[Any], None, None]:
    """What the child prints, and a heartbeat while it is silent. Closing this kills the child."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "pipeline.teaching.worker", str(staging)],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": path},
    ) as child:  # fmt: skip
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        reader = threading.Thread(target=_forward, args=(child.stdout, lines), daemon=True)
        reader.start()
        try:
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, child.pid, max(os.nice(0), NICENESS))
            while True:
                try:
                    line = lines.get(timeout=HEARTBEAT)
                except queue.Empty:
                    line = b'["heartbeat"]\n'
                if not line.endswith(b"\n"):
                    return
                yield json.loads(line)
        finally:
            child.kill()
            reader.join()


def _forward(pipe: Iterable[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    for line in pipe:
        lines.put(line)
    lines.put(b"")
