"""Segue: see and steer how a dialogue model expresses what it knows.

The names in `__all__` are the public API. Every submodule is internal, and may change in any release.
"""

import os
from typing import TYPE_CHECKING, Any

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.errors import SegueError
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Document, Passage
from pipeline.text.measures import commonest_opening, copied, distinct, f1, invents_a_number, keeps_a_fact
from pipeline.turns import Segment, Turn, read_turns

if TYPE_CHECKING:
    from pipeline.api import Segue

# Each library reads its setting once, when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # PyTorch's idle threads sleep, and do not spin

__version__ = "0.2.0"
__all__ = [
    "Controls",
    "Document",
    "Passage",
    "Reply",
    "Request",
    "Segment",
    "Segmented",
    "Segue",
    "SegueError",
    "Turn",
    "commonest_opening",
    "copied",
    "distinct",
    "f1",
    "invents_a_number",
    "keeps_a_fact",
    "read_turns",
]


def __getattr__(name: str) -> Any:
    """`Segue` brings in torch, so it is imported only when asked for."""
    if name == "Segue":
        from pipeline.api import Segue

        return Segue
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
