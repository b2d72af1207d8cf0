"""Finished replies as a JSON file, with their requests. The ranker's candidates are left out."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from pipeline.decoding.replies import Reply
from pipeline.errors import SegueError

FORMAT, VERSION = "segue-replies", 1


def save_replies(replies: Iterable[Reply], path: Path) -> None:
    lines = (json.dumps(asdict(replace(reply, candidates=())), separators=(",", ":")) for reply in replies)
    listed = ",\n".join(lines)
    path.write_text(f'{{"format": "{FORMAT}", "version": {VERSION}, "replies": [\n{listed}\n]}}\n')


def load_replies(path: Path) -> list[Reply]:
    try:
        document = json.loads(path.read_bytes())
        if (document["format"], document["version"]) != (FORMAT, VERSION):
            raise SegueError(f"{path} is not {FORMAT} version {VERSION}")
        return TypeAdapter(list[Reply]).validate_python(document["replies"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SegueError(f"{path} is not a file of replies") from error
