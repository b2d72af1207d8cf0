"""A request in the queue. Visitors who ask for the same thing share one."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from pipeline.decoding.replies import Reply, Request

if TYPE_CHECKING:
    from pipeline.replying import Attempt


class Stage(Enum):
    NEW = auto()
    READ = auto()  # its writers are ready
    WRITING = auto()  # it is in a decode
    DRAFTED = auto()  # its further candidates are still to come
    WRITTEN = auto()  # only checking and ranking are left


@dataclass(eq=False)
class Ticket:
    request: Request
    number: int  # in order of arrival
    weights: Hashable  # their version on arrival
    visitors: int = 0
    stage: Stage = Stage.NEW
    attempt: "Attempt" = field(init=False, repr=False)  # once it is read
    apart: bool = False  # a decode of its has failed, so it shares no other
    replies: tuple[Reply, ...] = ()
    finished: bool = False
    error: str | None = None
    changed: threading.Event = field(default_factory=threading.Event)

    def announce(self) -> None:
        changed, self.changed = self.changed, threading.Event()
        changed.set()
