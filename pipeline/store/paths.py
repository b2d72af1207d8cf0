"""Where Segue keeps things."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ROOT / "checkpoints"


def data_dir() -> Path:
    """What users make and must not lose, such as taught checkpoints."""
    return Path(os.environ.get("SEGUE_HOME") or user_data_path("segue"))


def cache_dir() -> Path:
    """What can be computed again, such as labels and encoder states."""
    return Path(os.environ.get("SEGUE_CACHE") or user_cache_path("segue"))


def graphs_dir(name: str) -> Path:
    """The fast path's graphs of one model, such as "structure-casual"."""
    return cache_dir() / "fast" / name
