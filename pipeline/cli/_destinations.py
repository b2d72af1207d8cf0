"""Files that a command writes after long work: checked before it, and written even if it is stopped."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import FrameType
from typing import NoReturn

from pipeline.errors import SegueError
from pipeline.store.files import write_whole

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SegueError(f"cannot write {path}: {error.strerror}") from None


def check_file(path: Path, inputs: Sequence[Path]) -> None:
    with _writing(path):
        if not path.parent.is_dir():
            raise SegueError(f"there is no folder {path.parent} to write {path.name} in")
        if path.exists():
            if any(path.samefile(other) for other in inputs):
                raise SegueError(f"that would overwrite {path}, which is being read: choose another name")
            if not path.is_file() or not os.access(path, os.W_OK):
                raise SegueError(
                    f"cannot write {path}: it is {'read-only' if path.is_file() else 'not a file'}"
                )
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def check_folder(folder: Path, names: Sequence[str], inputs: Sequence[Path]) -> None:
    """Makes the folder, in which any of `names` may be written."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        check_file(folder / name, inputs)


def write(path: Path, content: bytes) -> None:
    with _writing(path):
        write_whole(path, content)


def spare_name(path: Path) -> Path:
    """`path` if it is free, so that partial work replaces nothing."""
    numbered = (path.with_stem(f"{path.stem}.partial{n if n > 1 else ''}") for n in count(1))
    return next(other for other in numbered if not other.exists()) if path.exists() else path


def stop(number: int, _: FrameType | None) -> NoReturn:
    """A signal's handler that lets `finally` run, and leaves with the shell's code for that signal."""
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


@contextmanager
def on_stop(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> Iterator[None]:
    """For Ctrl-C, `kill` and a closed terminal. What is ignored already, as under nohup, stays so."""
    own = _STOPS if threading.current_thread() is threading.main_thread() else []
    before = {n: signal.signal(n, handler) for n in own if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
