"""The two things every other part of Segue talks about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

CONTEXT = "context"
PLAIN = "plain"
AUTO = "auto"  # in place of a style: the prior chooses among them all
DEFAULT_STRUCTURE = "encyclopedic"


@dataclass(frozen=True)
class Turn:
    """One step of a conversation. `context` runs from the oldest utterance to the latest."""

    context: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    response: str = ""
    id: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # a file's other columns


@dataclass(frozen=True)
class Segment:
    """Characters `start` to `end` of a text, written by `context`, `plain` or a style.

    Segments tile their text. The space between two segments belongs to the earlier one.
    """

    start: int
    end: int
    module: str
