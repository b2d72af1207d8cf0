"""Which of a file's columns hold the response, the knowledge, the context and the id, by their names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pipeline.errors import SegueError

# The usual names of each field, likeliest first, in lower case and without separators.
_USUAL_NAMES = {
    "response": "response responses reply replies answer actualoutput modelresponse botresponse "
    "generatedresponse generatedanswer modelanswer modeloutput output prediction predictions generation "
    "generatedtext completion hypothesis utterance text target",
    "knowledge": "knowledge checkedsentence goldknowledge retrievedcontexts retrievedcontext "
    "retrievalcontext contexts evidence passage passages document documents fact facts grounding article "
    "sourcetext sourcedocuments retrieveddocuments ctxs referencecontexts source",
    "context": "context history dialoguehistory dialoghistory conversationhistory chathistory conversation "
    "dialogue dialog messages question prompt query userinput usermessage input message",
    "id": "id turnid exampleid responseid uid",
}
_USUAL = {field: names.split() for field, names in _USUAL_NAMES.items()}
FIELDS = tuple(_USUAL)


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def is_usual(name: str, *fields: str) -> bool:
    return any(key(name) in _USUAL[field] for field in fields or FIELDS)


def recognise(names: Iterable[str], chosen: Mapping[str, str | None] | None = None) -> dict[str, str]:
    """The column for each field that has one under a usual name, but for the fields and columns chosen."""
    chosen = chosen or {}
    by_key: dict[str, str] = {}
    for name in names:
        if name not in chosen.values():
            by_key.setdefault(key(name), name)
    present = {field: [name for name in usual if name in by_key] for field, usual in _USUAL.items()}
    # Beside a question, "context" is what was retrieved for it.
    if "context" in by_key and (len(present["context"]) > 1 or chosen.get("context")):
        knowledge = key(chosen.get("knowledge") or "".join(present["knowledge"][:1]))
        if "context" in knowledge:
            present["context"].remove("context")
        elif "knowledge" not in chosen and knowledge in ("", "source"):
            present["knowledge"] = [present["context"].pop(0)]
    return {field: by_key[found[0]] for field, found in present.items() if found and field not in chosen}


def map_columns(names: Sequence[str], chosen: Mapping[str, str | None]) -> dict[str, str]:
    """The user's choices, and the usual names for the rest. Choosing None leaves a field without a column."""
    own = dict(chosen)
    for field, name in chosen.items():
        if name is not None and name not in names:
            own[field] = next((other for other in names if key(other) == key(name)), None)
            if own[field] is None:
                raise SegueError(f"there is no column {name!r} for the {field}; {listing(names)}")
    return recognise(names, own) | {field: name for field, name in own.items() if name is not None}


def tagged(cells: Mapping[str, Any], tags: Mapping[str, str]) -> dict[str, Any]:
    """The cells and some more. A tag whose name is taken gets a plus sign."""
    cells = dict(cells)
    for name, value in tags.items():
        while name in cells:
            name += "+"
        cells[name] = value
    return cells


def quoted(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)


def listing(names: Sequence[str]) -> str:
    return f"the columns are {quoted(names)}"
