"""Fetching the pretrained models ahead of their use, with progress."""

import io
from collections.abc import Callable, Iterable
from typing import Any

from tqdm import tqdm

from pipeline.pretrained.hub import HubModel

Progress = Callable[[str, int, int], None]  # stage, megabytes done, megabytes in all


def fetch(models: Iterable[HubModel], progress: Progress, thorough: bool = False) -> None:
    """A model that is already here costs no request, and reports no progress."""
    for model in models:
        model.folder(thorough, _reporting(f"Downloading {model.name}", progress))


def _reporting(stage: str, progress: Progress) -> type[tqdm]:
    """The hub's client reports to a progress bar's class. This one draws nothing, and passes the news on."""

    class Bar(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """A class that takes the network's byte count gets one bar for a file, and not two."""

        set_transfer_postfix_str = update_transfer

        def display(self, *_: Any, **__: Any) -> None:
            if self.total:
                progress(stage, int(self.n / 1e6), max(int(self.total / 1e6), 1))

    return Bar
