"""The two things every other part of Segue talks about."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from pipeline.errors import SegueError

CONTEXT = "context"
PLAIN = "plain"
AUTO = "auto"  # in place of a style: the prior chooses among them all
DEFAULT_STRUCTURE = "encyclopedic"


def text_of(value: object, name: str) -> str:
    """Text, a number or a chat message, as text. None and pandas' missing values are empty."""
    if isinstance(value, Mapping):
        value = value.get("content", value)
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, Real) and not isinstance(value, bool):
        return str(value) if value == value else ""
    raise SegueError(f"the {name} must be text, not {type(value).__name__}")


def texts_of(value: object, name: str) -> tuple[str, ...]:
    """One text or several, in their order. Empty ones are left out."""
    return tuple(text for item in several(value) if (text := text_of(item, name)))


def several(value: Any) -> Iterable[Any]:
    """The items of a list, a column or the like. Anything else is one item, be it a table or a set."""
    one = isinstance(value, str | bytes | Mapping | Set) or getattr(value, "ndim", 1) != 1
    return [value] if one or not isinstance(value, Iterable) else value


@dataclass(frozen=True)
class Turn:
    """One step of a conversation. `context` runs from the oldest utterance to the latest."""

    context: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    response: str = ""
    id: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # a file's other columns

    def __post_init__(self) -> None:
        for name, read in (
            ("context", texts_of),
            ("knowledge", texts_of),
            ("response", text_of),
            ("id", text_of),
        ):
            object.__setattr__(self, name, read(getattr(self, name), name))
        if not isinstance(self.extra, Mapping):
            raise SegueError(f"a turn's extra must be a dict, not {type(self.extra).__name__}")


@dataclass(frozen=True)
class Segment:
    """Characters `start` to `end` of a text, written by `context`, `plain` or a style.

    Segments tile their text. The space between two segments belongs to the earlier one.
    """

    start: int
    end: int
    module: str
