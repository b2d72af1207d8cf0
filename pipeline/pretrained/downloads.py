"""Fetching the pretrained models ahead of their use, with progress."""

import io
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from pipeline.pretrained.hub import HubModel

Progress = Callable[[str, int, int], None]  # stage, megabytes done, megabytes in all
_WEIGHTS = "model.safetensors"


def fetch(models: Iterable[HubModel], progress: Progress) -> None:
    """A model that is already here costs no request, and reports no progress."""
    for model in models:
        replace(model, files=tuple(file for file in model.files if file != _WEIGHTS)).folder()
        if not os.environ.get("SEGUE_MODELS"):
            with suppress(Exception):  # `folder` tries once more, and says what is wrong
                bar = _reporting(f"Downloading {model.name}", progress)
                hf_hub_download(model.name, _WEIGHTS, revision=model.revision, tqdm_class=bar)
        model.folder()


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
