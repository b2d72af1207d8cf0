"""Checkpoints: a folder with float16 safetensors of what differs from the base model, and a JSON card.

Listing them and reading their cards imports no model library.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pipeline.errors import SegueError
from pipeline.pretrained.hub import BART, HubModel
from pipeline.store import paths
from pipeline.turns import AUTO, CONTEXT, PLAIN

if TYPE_CHECKING:
    from torch import Tensor, nn

FORMAT_VERSION = 1
CARD, WEIGHTS = "card.json", "weights.safetensors"
Kind = Literal["structure", "style", "judge"]
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_DEVICE_NAMES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # no folder may be called these on Windows
_SET_ASIDE, _SCRATCH = ".replaced-", ".writing-"
_ABANDONED = 3600  # seconds after which a scratch folder is taken for one that a killed process left
_previewed: ContextVar[tuple["Checkpoint", ...]] = ContextVar("previewed", default=())
_renaming = threading.Lock()


@dataclass(frozen=True)
class Checkpoint:
    kind: Kind
    name: str
    folder: Path

    def version(self) -> tuple[object, ...]:
        """Changes with whatever affects a reply, and not with the folder: what was built for a checkpoint
        while it was being tried out still serves once it is installed."""
        try:
            status = (self.folder / WEIGHTS).stat()
            digest = _digest(self.folder / WEIGHTS, status.st_ino, status.st_mtime_ns, status.st_size)
            return self.name, digest, repr(self.card().get("classifier"))
        except (OSError, SegueError):  # opening it gives the reason
            return (self.name,)

    def card(self) -> dict[str, Any]:
        try:
            card = json.loads((self.folder / CARD).read_bytes())
            version, kind = int(card["format_version"]), card["kind"]
        except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise self._damaged(f"{CARD} cannot be read") from error
        if version > FORMAT_VERSION:
            raise SegueError(f"the {self.kind} '{self.name}' has format {version}: upgrade Segue to open it")
        if kind != self.kind:
            raise self._damaged(f"its card says that it is a {kind}")
        return card

    def weights(self, base: HubModel = BART) -> dict[str, "Tensor"]:
        from safetensors import SafetensorError
        from safetensors.torch import load

        if (trained_on := self.card().get("base_model")) != base.name:
            raise SegueError(f"the {self.kind} '{self.name}' was trained on {trained_on}, not on {base.name}")
        try:
            weights = load((self.folder / WEIGHTS).read_bytes())
        except (OSError, SafetensorError) as error:
            raise self._damaged(f"{WEIGHTS} cannot be read") from error
        if not all(weight.isfinite().all() for weight in weights.values()):
            raise self._damaged("some of its weights are not numbers")
        return weights

    def load_into(self, module: "nn.Module") -> None:
        try:
            module.load_state_dict(self.weights())
        except RuntimeError as error:
            raise self._damaged("its weights do not fit the model") from error
        module.requires_grad_(False).eval()

    def _damaged(self, reason: str) -> SegueError:
        return SegueError(
            f"the {self.kind} '{self.name}' is damaged ({reason}): restore or remove {self.folder}"
        )


@lru_cache(maxsize=256)
def _digest(file: Path, *status: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def user_root() -> Path:
    return paths.data_dir() / "checkpoints"


def available(kind: Kind) -> dict[str, Checkpoint]:
    """The shipped checkpoints, then the user's. A user's own wins, should a later release take its name."""
    found: dict[str, Checkpoint] = {}
    for root in (paths.SHIPPED, user_root()):
        # One that was set aside sorts first, so it stands in only if a kill kept its successor away.
        named = {
            f.name.removeprefix(_SET_ASIDE): f for f in sorted((root / f"{kind}s").glob("*")) if f.is_dir()
        }
        found |= {
            name: Checkpoint(kind, name, named[name]) for name in sorted(named) if _NAME.fullmatch(name)
        }
    return found | {previewed.name: previewed for previewed in _previewed.get() if previewed.kind == kind}


@contextmanager
def previewing(checkpoint: Checkpoint) -> Iterator[None]:
    """In this thread alone, a checkpoint that is not installed can be chosen by its name."""
    token = _previewed.set((*_previewed.get(), checkpoint))
    try:
        yield
    finally:
        _previewed.reset(token)


def find(kind: Kind, name: str) -> Checkpoint:
    known = available(kind)
    if name not in known:
        choices = [PLAIN, *known, AUTO] if kind == "style" else known
        raise SegueError(f"there is no {kind} {name!r}; choose from {', '.join(choices)}")
    return known[name]


def check_name(kind: Kind, name: str, replace: bool) -> None:
    """Refuse a name that a user's new checkpoint cannot have."""
    if not _NAME.fullmatch(name):
        raise SegueError("a name is up to 32 lower-case letters, digits, - and _, and starts with a letter")
    if name in (CONTEXT, PLAIN, AUTO) or _DEVICE_NAMES.fullmatch(name):
        raise SegueError(f"the name '{name}' is reserved: choose another")
    if (paths.SHIPPED / f"{kind}s" / name).exists():
        raise SegueError(f"the {kind} '{name}' comes with Segue: choose another name")
    if not replace and name in available(kind):
        raise SegueError(f"there is already a {kind} '{name}': choose another name, or ask to replace it")


def write(
    root: Path, kind: Kind, name: str, weights: Mapping[str, "Tensor"], card: Mapping[str, Any],
    base: HubModel = BART,
) -> Checkpoint:  # fmt: skip
    """Write a checkpoint under `root`, in place of any that has its name."""
    from safetensors.torch import save

    header = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "base_model": base.name,
        "revision": base.revision,
    }
    halves = {key: (w.half() if w.is_floating_point() else w).detach().cpu() for key, w in weights.items()}
    return _place(root, kind, name, save(halves), header | dict(card), replace=True)


def install(checkpoint: Checkpoint, card: Mapping[str, Any], replace: bool) -> Checkpoint:
    """Copy a checkpoint's weights to the user's own, with this card."""
    check_name(checkpoint.kind, checkpoint.name, replace)
    weights = (checkpoint.folder / WEIGHTS).read_bytes()
    return _place(user_root(), checkpoint.kind, checkpoint.name, weights, card, replace)


def taught(kind: Kind) -> dict[str, Checkpoint]:
    """The user's own."""
    return {name: c for name, c in available(kind).items() if c.folder.parent.parent == user_root()}


def remove(kind: Kind, name: str) -> None:
    """Delete one of the user's own. It is moved away first, so that a half-deleted one is never seen."""
    if name not in taught(kind):
        raise SegueError(f"there is no taught {kind} {name!r}")
    parent = user_root() / f"{kind}s"
    try:
        with _renaming:
            for folder in filter(Path.exists, (parent / (_SET_ASIDE + name), parent / name)):
                shutil.rmtree(folder.rename(parent / (_SCRATCH + secrets.token_hex(8))))
    except OSError as error:
        raise SegueError(f"could not remove the {kind} '{name}': {error.strerror}") from error
    shutil.rmtree(paths.graphs_dir(f"{kind}-{name}"), ignore_errors=True)


def _place(
    root: Path, kind: Kind, name: str, weights: bytes, card: Mapping[str, Any], replace: bool
) -> Checkpoint:
    """Write the folder beside its place and then rename it: after any kill, the name is whole, old or new."""
    folder = root / f"{kind}s" / name
    aside = folder.with_name(_SET_ASIDE + name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        _sweep(folder.parent)
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder.parent) as scratch:
            new = Path(scratch) / "new"
            new.mkdir()
            _write_through(new / WEIGHTS, weights)
            _write_through(new / CARD, (json.dumps(dict(card), indent=2) + "\n").encode())
            with _renaming:
                if replace and folder.exists():
                    shutil.rmtree(aside, ignore_errors=True)
                    folder.rename(aside)
                new.rename(folder)  # fails if someone else has taken the name meanwhile
                if aside.exists():
                    aside.rename(Path(scratch) / "old")
    except OSError as error:
        if not replace:
            check_name(kind, name, replace)  # the better reason, where it is the cause
        raise SegueError(f"could not save the {kind} '{name}': {error.strerror}") from error
    return Checkpoint(kind, name, folder)


def _write_through(path: Path, data: bytes) -> None:
    """A full disk may show only when the data is flushed."""
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sweep(parent: Path) -> None:
    for scratch in parent.glob(_SCRATCH + "*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _ABANDONED:
                shutil.rmtree(scratch)
