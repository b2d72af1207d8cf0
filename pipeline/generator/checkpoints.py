"""Checkpoints: a folder with float16 safetensors of what differs from the base model, and a JSON card."""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from pipeline import paths
from pipeline.errors import SegueError
from pipeline.generator.hub import BART, HubModel
from pipeline.replies import AUTO
from pipeline.turns import CONTEXT, PLAIN

FORMAT_VERSION = 1
CARD, WEIGHTS = "card.json", "weights.safetensors"
Kind = Literal["structure", "style", "judge"]
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_DEVICE_NAMES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # no folder may be called these on Windows


@dataclass(frozen=True)
class Checkpoint:
    kind: Kind
    name: str
    folder: Path

    def version(self) -> tuple[object, ...]:
        """Changes whenever the checkpoint is written again."""
        return self.folder, *(file.stat().st_mtime_ns for file in sorted(self.folder.iterdir()))

    def card(self) -> dict[str, Any]:
        try:
            card = json.loads((self.folder / CARD).read_bytes())
            version, kind = int(card["format_version"]), card["kind"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(f"{CARD} cannot be read") from error
        if version > FORMAT_VERSION:
            raise SegueError(f"the {self.kind} '{self.name}' has format {version}: upgrade Segue to open it")
        if kind != self.kind:
            raise self._damaged(f"its card says that it is a {kind}")
        return card

    def weights(self, base: HubModel = BART) -> dict[str, Tensor]:
        if (trained_on := self.card().get("base_model")) != base.name:
            raise SegueError(f"the {self.kind} '{self.name}' was trained on {trained_on}, not on {base.name}")
        try:
            weights = load((self.folder / WEIGHTS).read_bytes())
        except (OSError, SafetensorError) as error:
            raise self._damaged(f"{WEIGHTS} cannot be read") from error
        if not all(weight.isfinite().all() for weight in weights.values()):
            raise self._damaged("some of its weights are not numbers")
        return weights

    def load_into(self, module: nn.Module) -> None:
        try:
            module.load_state_dict(self.weights())
        except RuntimeError as error:
            raise self._damaged("its weights do not fit the model") from error
        module.requires_grad_(False).eval()

    def _damaged(self, reason: str) -> SegueError:
        return SegueError(
            f"the {self.kind} '{self.name}' is damaged ({reason}): restore or remove {self.folder}"
        )


def user_root() -> Path:
    return paths.data_dir() / "checkpoints"


def available(kind: Kind) -> dict[str, Checkpoint]:
    """The shipped checkpoints, then the user's. A user's own wins, should a later release take its name."""
    folders = [f for root in (paths.SHIPPED, user_root()) for f in sorted((root / f"{kind}s").glob("*"))]
    return {f.name: Checkpoint(kind, f.name, f) for f in folders if f.is_dir() and _NAME.fullmatch(f.name)}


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
    root: Path, kind: Kind, name: str, weights: Mapping[str, Tensor], card: Mapping[str, Any],
    base: HubModel = BART,
) -> Checkpoint:  # fmt: skip
    """Write the folder beside its place and then rename it, so that a half-written one is never seen."""
    folder = root / f"{kind}s" / name
    header = {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "base_model": base.name,
        "revision": base.revision,
    }
    halves = {key: (w.half() if w.is_floating_point() else w).detach().cpu() for key, w in weights.items()}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder.parent) as scratch:
            new = Path(scratch) / "new"
            new.mkdir()
            (new / WEIGHTS).write_bytes(save(halves))
            (new / CARD).write_text(json.dumps(header | dict(card), indent=2) + "\n")
            if folder.exists():  # each file is swapped whole, so the name never stops opening
                for file in (WEIGHTS, CARD):
                    (new / file).replace(folder / file)
            else:
                shutil.move(new, folder)
    except OSError as error:
        raise SegueError(f"could not save the {kind} '{name}': {error.strerror}") from error
    return Checkpoint(kind, name, folder)
