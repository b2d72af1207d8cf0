"""Finished replies as a JSON file, with their requests. The ranker's candidates are left out."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pipeline.decoding.replies import Controls, Reply, Request, Token
from pipeline.errors import SegueError
from pipeline.knowledge.findings import Selection, Sentence
from pipeline.text.measures import Shares
from pipeline.turns import Segment, Turn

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
        return [_reply(**fields) for fields in document["replies"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SegueError(f"{path} is not a file of replies") from error


def _reply(**saved: Any) -> Reply:
    asked, selection = saved["request"], saved["selection"]
    turn = Turn(tuple(asked["turn"]["context"]), tuple(asked["turn"]["knowledge"]))
    kept = None if asked["kept"] is None else tuple((text, module) for text, module in asked["kept"])
    return Reply(
        request=Request(turn, tuple(asked["styles"]), Controls(**asked["controls"]), kept),
        style=saved["style"],
        text=saved["text"],
        segments=tuple(Segment(**segment) for segment in saved["segments"]),
        shares=Shares(**saved["shares"]),
        selection=Selection(tuple(Sentence(**s) for s in selection["sentences"]), selection["total"]),
        notes=tuple(saved["notes"]),
        tokens=tuple(Token(**token) for token in saved["tokens"]),
        unsupported=tuple((start, end) for start, end in saved["unsupported"]),
    )
