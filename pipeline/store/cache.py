"""The one disk cache. An entry is named by everything that it depends on, and is whole or absent."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from pipeline.store import paths
from pipeline.store.files import write_whole

Value = TypeVar("Value")


def digest(*parts: object) -> str:
    """Of content: a path counts as its file's bytes, and anything but bytes as its `repr`."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            status = part.stat()
            part = _of_file(part, status.st_ino, status.st_mtime_ns, status.st_size)
        total.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return total.hexdigest()[:20]


@lru_cache(maxsize=256)
def _of_file(file: Path, *status: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def entry(shelf: str, *key: object) -> Path:
    """Where the value that depends on `key` is kept. `shelf` is a folder, such as "labels"."""
    return paths.cache_dir() / shelf / digest(*key)


def cached(
    place: Path, make: Callable[[], Value], dump: Callable[[Value], bytes], load: Callable[[bytes], Value]
) -> Value:
    """The value at `place`. One that is missing or damaged is made again, and a full disk only costs time."""
    with suppress(Exception):  # each format's library has errors of its own
        return load(place.read_bytes())
    value = make()
    with suppress(OSError):
        write_whole(place, dump(value))
    return value


def cached_json(place: Path, make: Callable[[], Value], shape: type[Value]) -> Value:
    """For plain values and dataclasses, such as `list[Example]`."""
    adapter = TypeAdapter(shape)
    return cached(place, make, adapter.dump_json, adapter.validate_json)
