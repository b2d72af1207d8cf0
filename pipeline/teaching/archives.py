"""A checkpoint as one zip file, to download and to load elsewhere."""

import io
import json
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.checkpoints import Checkpoint
from pipeline.pretrained import hub
from pipeline.store.cards import CARD, WEIGHTS
from pipeline.teaching.assignments import KINDS, Kind

LARGEST = 30_000_000  # bytes, packed or not; a structure has 13 million
LARGEST_CARD = 100_000


@dataclass(frozen=True)
class Archive:
    kind: Kind
    name: str  # the name that it was saved under
    card: dict[str, Any]
    weights: bytes

    @property
    def foreign_classifier(self) -> str | None:
        """The model that the card asks for, unless Segue has it anyway."""
        model = self.card.get("classifier", {}).get("model")
        return None if model == hub.SENTIMENT.name else model


def pack(checkpoint: Checkpoint) -> bytes:
    """A damaged one is refused. Of a classifier in a folder, the card keeps only the folder's own name."""
    checkpoint.weights()
    card: dict[str, Any] = checkpoint.card().fields() | {"name": checkpoint.name}
    if card.get("classifier") and (folder := Path(card["classifier"]["model"])).is_absolute():
        card["classifier"]["model"] = folder.name
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(CARD, json.dumps(card, indent=2) + "\n")
        archive.writestr(WEIGHTS, (checkpoint.folder / WEIGHTS).read_bytes())
    return packed.getvalue()


def unpack(data: bytes) -> Archive:
    """Read the two files into memory. Nothing is extracted, so the zip's paths never reach the disk."""
    if len(data) > LARGEST:
        raise SegueError(f"the file is larger than {LARGEST // 10**6} MB, which no structure or style is")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            card = json.loads(_member(archive, CARD, LARGEST_CARD))
            weights = _member(archive, WEIGHTS, LARGEST)
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise SegueError("the file is not a zip of a structure or a style, or it is damaged") from error
    if not isinstance(card, dict) or card.get("kind") not in KINDS:
        raise SegueError("the zip's card describes neither a structure nor a style")
    classifier = card.get("classifier", {"model": "", "label": ""})
    if not (
        isinstance(classifier, dict) and all(isinstance(classifier.get(k), str) for k in ("model", "label"))
    ):
        raise SegueError("the zip's card is damaged: its classifier has no model or no label")
    return Archive(card["kind"], str(card.pop("name", "")), card, weights)


def load(archive: Archive, name: str, replace: bool, keep_classifier: bool) -> Checkpoint:
    """Install it, once its weights have been seen to fit.

    Ranking fetches the classifier that a card names. Unless the user asks to keep it, it is struck out, and
    the style's own posterior ranks in its place.
    """
    from pipeline.generator.model import Structure, Style

    checkpoints.check_name(archive.kind, name, replace)
    card = dict(archive.card)
    if archive.foreign_classifier is not None and not keep_classifier:
        del card["classifier"]
    with tempfile.TemporaryDirectory(prefix="segue-loading-") as scratch:
        staged = Checkpoint(archive.kind, name, Path(scratch) / name)
        try:
            staged.folder.mkdir()
            (staged.folder / CARD).write_text(json.dumps(card))
            (staged.folder / WEIGHTS).write_bytes(archive.weights)
            base = staged.family.base(whole=False)
            staged.load_into(Style(base) if archive.kind == "style" else Structure(base))
        except OSError as error:
            raise SegueError(f"could not write to {Path(scratch).parent}: {error.strerror}") from error
        except SegueError as error:
            raise SegueError(str(error).removesuffix(f": restore or remove {staged.folder}")) from error
        return checkpoints.install(staged, staged.card(), replace)


def _member(archive: zipfile.ZipFile, name: str, largest: int) -> bytes:
    """The file may be inside a folder, as when a browser has unpacked the zip and it was packed again."""
    found = [info for info in archive.infolist() if info.filename.rpartition("/")[2] == name]
    if len(found) != 1:
        raise SegueError(f"the zip should hold one {name}, and it holds {len(found)}")
    if found[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others inflate unbounded
        raise SegueError("the zip uses a compression other than the usual deflate")
    with archive.open(found[0]) as file:
        data = file.read(largest + 1)
    if len(data) > largest:
        raise SegueError(f"the zip's {name} is larger than the limit of {largest:,} bytes")
    return data
