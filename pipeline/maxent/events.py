"""TADM event files: a line with a context's event count, then `weight npairs id value ...` for each event."""

import gzip
import math
import zlib
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.maxent.data import Context, Derivation


def read_events(path: Path, names: Path | None = None) -> list[Context]:
    """Reads events, gzipped or not. An event's weight is its quality.

    `names` is a file of `id|name` lines; without it a feature is named by its id.
    """
    known = _read_names(names) if names else {}
    lines = iter(_lines(path))
    contexts = []
    for number, line in lines:
        if not line.isdecimal() or len(line) > 9 or int(line) == 0:
            raise SegueError(
                f"{path}, line {number}: expected a context's number of events, not {line[:30]!r}"
            )
        events = [_event(text, known, f"{path}, line {at}") for at, text in islice(lines, int(line))]
        if len(events) < int(line):
            raise SegueError(f"{path}, line {number}: {line} events announced, but only {len(events)} follow")
        contexts.append(Context(events))
    if not contexts:
        raise SegueError(f"{path} holds no events")
    return contexts


def _lines(path: Path) -> list[tuple[int, str]]:
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise SegueError(f"{path} is a damaged gzip file") from error
    lines = content.decode("utf-8-sig", errors="replace").split("\n")
    return [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]


def _read_names(path: Path) -> dict[int, str]:
    names = {}
    for number, line in _lines(path):
        key, _, name = line.partition("|")
        if not (key.isdecimal() and len(key) < 20 and name):
            raise SegueError(f"{path}, line {number}: expected 'id|name'")
        names[int(key)] = name
    return names


def _event(line: str, names: Mapping[int, str], where: str) -> Derivation:
    fields = line.split()
    try:
        quality, pairs = float(fields[0]), int(fields[1])
        ids, values = [int(field) for field in fields[2::2]], [float(field) for field in fields[3::2]]
    except (ValueError, IndexError):
        raise SegueError(f"{where}: expected the numbers 'weight npairs id value ...'") from None
    if len(fields) != 2 + 2 * pairs:
        raise SegueError(f"{where}: {pairs} pairs announced, but {len(fields) - 2} numbers follow")
    if not all(map(math.isfinite, [quality, *values])):
        raise SegueError(f"{where}: a weight or value is not a finite number")
    features: dict[str, float] = defaultdict(float)
    for key, value in zip(ids, values, strict=True):
        features[names.get(key, str(key))] += value
    return Derivation(dict(features), quality)
