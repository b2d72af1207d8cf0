"""A page's state as the token of a link, or as a file. Both carry a format version."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from pipeline.errors import SegueError

FORMAT, VERSION = "segue-state", 2
LONGEST_LINK = 2000  # characters; mail and chat programs break longer ones
LARGEST_STATE = 8_000_000  # bytes


def to_file(page: str, state: Mapping[str, Any]) -> bytes:
    content = {"format": FORMAT, "version": VERSION, "page": page, "state": dict(state)}
    return json.dumps(content, separators=(",", ":"), default=to_jsonable_python).encode()


def from_file(page: str, data: bytes) -> dict[str, Any]:
    if len(data) > LARGEST_STATE:
        raise SegueError(f"it is over the limit of {LARGEST_STATE // 1_000_000} MB")
    try:
        content = json.loads(data)
        known = content["format"] == FORMAT and isinstance(content["state"], dict)
        newer, made_for = content["version"] > VERSION, str(content["page"])
    except (ValueError, KeyError, TypeError, RecursionError):
        known = False
    if not known:
        raise SegueError("it is damaged, or was not made by Segue")
    if newer:
        raise SegueError("it was made by a newer Segue")
    if made_for != page:
        raise SegueError(f"it belongs to the {made_for[:20].title()} page")
    return _from_version_1(page, content["state"]) if content["version"] == 1 else content["state"]


def _from_version_1(page: str, state: dict[str, Any]) -> dict[str, Any]:
    """Compare's conversation was a text, with an utterance a line."""
    if page == "compare" and isinstance(lines := state.get("conversation"), str):
        return state | {"conversation": alternating(lines.splitlines())}
    return state


def alternating(texts: Sequence[str]) -> list[dict[str, Any]]:
    """Compare's conversation, from utterances whose speakers take turns, the user last."""
    said = [text.strip() for text in texts if text.strip()]
    return [{"text": text, "ours": (len(said) - number) % 2 == 0} for number, text in enumerate(said)]


def to_token(page: str, state: Mapping[str, Any]) -> str:
    """The file, compressed. zlib's checksum is what gives a damaged link away."""
    return base64.urlsafe_b64encode(zlib.compress(to_file(page, state), 9)).decode().rstrip("=")


def from_token(page: str, token: str) -> dict[str, Any]:
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.urlsafe_b64decode(token + "=="), LARGEST_STATE)
    except (ValueError, zlib.error) as error:
        raise SegueError("it is damaged") from error
    if not inflater.eof:
        raise SegueError("it is damaged or cut short")
    return from_file(page, data)
