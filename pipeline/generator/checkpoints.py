"""Checkpoints: a folder with float16 safetensors of what differs from the base model, and a JSON card.

Listing them and reading their cards imports no model library.
"""

import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pipeline.errors import SegueError
from pipeline.generator.families import BART, FAMILIES, Family
from pipeline.pretrained.hub import HubModel
from pipeline.store import cache, paths
from pipeline.store.cards import WEIGHTS, Card, damaged
from pipeline.store.files import write_whole
from pipeline.turns import AUTO, CONTEXT, PLAIN

if TYPE_CHECKING:
    from torch import Tensor, nn

Kind = Literal["structure", "style", "judge"]
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_DEVICE_NAMES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # no folder may be called these on Windows
_SET_ASIDE, _SCRATCH = ".replaced-", ".writing-"
_ABANDONED = 3600  # seconds after which a scratch folder is taken for one that a killed process left
_previewed: ContextVar[tuple["Checkpoint", ...]] = ContextVar("previewed", default=())
_SHIPPED = [family.shipped for family in FAMILIES]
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
            return self.name, cache.digest(self.folder / WEIGHTS), repr(self.card().classifier)
        except (OSError, SegueError):  # opening it gives the reason
            return (self.name,)

    def card(self, base: HubModel | None = None) -> Card:
        return Card.read(self.folder, self.kind, base)

    @property
    def family(self) -> Family:
        trained_on = self.card().base_model
        for family in FAMILIES:
            if family.model.name == trained_on:
                return family
        raise SegueError(
            f"the {self.kind} '{self.name}' was trained on {trained_on}, which Segue does not use"
        )

    @property
    def graphs_name(self) -> str:
        """Under which the fast path keeps its graphs. A name may ship in two families."""
        return f"{self.kind}-{self.name}" + ".bart" * (self.folder.parent.parent == BART.shipped)

    def weights(self, base: HubModel | None = None) -> dict[str, "Tensor"]:
        from safetensors import SafetensorError
        from safetensors.torch import load

        self.card(base or self.family.model)
        try:
            weights = load((self.folder / WEIGHTS).read_bytes())
        except (OSError, SafetensorError) as error:
            raise damaged(self.kind, self.folder, f"{WEIGHTS} cannot be read") from error
        if not all(weight.isfinite().all() for weight in weights.values()):
            raise damaged(self.kind, self.folder, "some of its weights are not numbers")
        return weights

    def load_into(self, module: "nn.Module") -> None:
        try:
            module.load_state_dict(self.weights())
        except RuntimeError as error:
            raise damaged(self.kind, self.folder, "its weights do not fit the model") from error
        module.requires_grad_(False).eval()


def user_root() -> Path:
    return paths.data_dir() / "checkpoints"


def available(kind: Kind, family: Family | None = None) -> dict[str, Checkpoint]:
    """The shipped checkpoints, then the user's. A user's own wins, should a later release take its name.

    A name that ships in two families is the later family's, unless one is asked for.
    """
    listed = []
    for root in (*(own.shipped for own in FAMILIES), user_root()):
        # One that was set aside sorts first, so it stands in only if a kill kept its successor away.
        named = {
            f.name.removeprefix(_SET_ASIDE): f for f in sorted((root / f"{kind}s").glob("*")) if f.is_dir()
        }
        listed += [Checkpoint(kind, name, named[name]) for name in sorted(named) if _NAME.fullmatch(name)]
    listed += [previewed for previewed in _previewed.get() if previewed.kind == kind]
    return {own.name: own for own in listed if family is None or _belongs(own, family)}


def _belongs(checkpoint: Checkpoint, family: Family) -> bool:
    with suppress(SegueError):
        return checkpoint.family is family
    return True  # so that asking for it gives the reason


def family_of(structure: str, styles: Sequence[str] = ()) -> Family:
    """The latest family that has the structure and all the styles."""
    wanted = [find("structure", structure), *(find("style", name) for name in styles)]
    own = {checkpoint.family for checkpoint in wanted if checkpoint.folder.parent.parent not in _SHIPPED}
    for family in reversed(FAMILIES):
        if own <= {family} and all(c.name in available(c.kind, family) for c in wanted):
            return family
    bases = ", ".join(f"'{c.name}' on {c.family.model.name}" for c in wanted)
    raise SegueError(f"these cannot write one reply, since they were trained on different models: {bases}")


@contextmanager
def previewing(checkpoint: Checkpoint) -> Iterator[None]:
    """In this thread alone, a checkpoint that is not installed can be chosen by its name."""
    token = _previewed.set((*_previewed.get(), checkpoint))
    try:
        yield
    finally:
        _previewed.reset(token)


def find(kind: Kind, name: str, family: Family | None = None) -> Checkpoint:
    known = available(kind, family)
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
    if (BART.shipped / f"{kind}s" / name).exists():  # later names stay free, as they were: a user's own wins
        raise SegueError(f"the {kind} '{name}' comes with Segue: choose another name")
    if not replace and name in taught(kind):
        raise SegueError(f"there is already a {kind} '{name}': choose another name, or ask to replace it")


def write(
    root: Path, kind: Kind, name: str, weights: Mapping[str, "Tensor"], card: Mapping[str, Any],
    base: HubModel,
) -> Checkpoint:  # fmt: skip
    """Write a checkpoint under `root`, in place of any that has its name."""
    from safetensors.torch import save

    halves = {key: (w.half() if w.is_floating_point() else w).detach().cpu() for key, w in weights.items()}
    return _place(root, kind, name, save(halves), Card.of(kind, base, **card), replace=True)


def install(checkpoint: Checkpoint, card: Card, replace: bool) -> Checkpoint:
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


def _place(root: Path, kind: Kind, name: str, weights: bytes, card: Card, replace: bool) -> Checkpoint:
    """Write the folder beside its place and then rename it: after any kill, the name is whole, old or new."""
    folder = root / f"{kind}s" / name
    aside = folder.with_name(_SET_ASIDE + name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        _sweep(folder.parent)
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder.parent) as scratch:
            new = Path(scratch) / "new"
            write_whole(new / WEIGHTS, weights)
            card.write(new)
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


def _sweep(parent: Path) -> None:
    for scratch in parent.glob(_SCRATCH + "*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _ABANDONED:
                shutil.rmtree(scratch)
