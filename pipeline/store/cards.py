"""The card beside every set of weights: what they are, and what they were trained on."""

from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from pipeline.errors import SegueError
from pipeline.store.files import write_whole

CARD, WEIGHTS = "card.json", "weights.safetensors"


class Pinned(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def revision(self) -> str: ...


class Labelling(BaseModel):
    """The classifier by which a style was labelled, and is ranked."""

    model: str
    label: str


class Card(BaseModel):
    """Further fields, such as the command and the dev scores, are kept as they are."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format_version: int
    kind: str
    base_model: str | None = None
    revision: str | None = None
    description: str = ""
    parent: str | None = None
    classifier: Labelling | None = None

    @classmethod
    def of(cls, kind: str, base: Pinned | None = None, version: int = 1, **fields: Any) -> "Card":
        pin = {"base_model": base.name, "revision": base.revision} if base else {}
        return cls.model_validate({"format_version": version, "kind": kind, **pin, **fields})

    @classmethod
    def read(cls, folder: Path, kind: str, base: Pinned | None = None, newest: int = 1) -> "Card":
        """Refuses a card of another kind or a later format, or of weights for another model than `base`."""
        what = f"the {kind} '{folder.name}'"
        try:
            card = cls.model_validate_json((folder / CARD).read_bytes())
        except (OSError, ValidationError) as error:
            raise damaged(kind, folder, f"{CARD} cannot be read") from error
        if card.format_version > newest:
            raise SegueError(f"{what} has format {card.format_version}: upgrade Segue to open it")
        if card.kind != kind:
            raise damaged(kind, folder, f"its card says that it is a {card.kind}")
        if base and card.base_model != base.name:
            raise SegueError(f"{what} was trained on {card.base_model}, not on {base.name}")
        if base and card.revision != base.revision:
            raise SegueError(f"{what} was trained on revision {card.revision} of {base.name}, not this one")
        return card

    def fields(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    def text(self) -> str:
        return self.model_dump_json(indent=2, exclude_unset=True) + "\n"

    def write(self, folder: Path) -> None:
        write_whole(folder / CARD, self.text())


def damaged(kind: str, folder: Path, reason: str) -> SegueError:
    return SegueError(f"the {kind} '{folder.name}' is damaged ({reason}): restore or remove {folder}")
