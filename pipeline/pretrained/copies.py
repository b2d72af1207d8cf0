"""The local copies of the hub's files: whether they are whole, and what interrupted downloads left."""

import hashlib
import json
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

ABANDONED = 600  # seconds without a new byte


def intact(file: Path, thorough: bool = False) -> bool:
    """Weights take seconds to read in full, so only `thorough` does. Their header still gives their size."""
    try:
        status = file.stat()
        return _intact(file, thorough, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError, SafetensorError):
        return False


@lru_cache(maxsize=128)
def _intact(file: Path, thorough: bool, _: int, size: int) -> bool:
    """The hub's client keeps a file as a link to its checksum, where the system has links."""
    checksum = file.readlink().name if file.is_symlink() else ""
    if len(checksum) in (40, 64) and (thorough or file.suffix != ".safetensors"):
        total = hashlib.sha256() if len(checksum) == 64 else hashlib.sha1(b"blob %d\0" % size)  # as in git
        with file.open("rb") as content:
            return hashlib.file_digest(content, lambda: total).hexdigest() == checksum
    if file.suffix == ".safetensors":
        safe_open(file, "numpy")
    elif file.suffix == ".json":
        json.loads(file.read_bytes())
    return size > 0


def clear_interrupted(snapshot: Path) -> None:
    """The hub's client never resumes or removes the part that a killed process had downloaded."""
    for part in snapshot.parents[1].glob("blobs/*.incomplete"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > ABANDONED:
                part.unlink()
