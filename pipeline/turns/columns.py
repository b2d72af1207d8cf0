"""Which of a file's columns hold the response, the knowledge, the context and the id."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pipeline.errors import SegueError

# The usual names of each field, likeliest first, in lower case and without separators.
_USUAL_NAMES = {
    "response": "response responses reply replies answer modelresponse botresponse generatedresponse "
    "modeloutput output prediction generation generatedtext completion hypothesis utterance text target",
    "knowledge": "knowledge checkedsentence goldknowledge evidence passage passages document documents "
    "fact facts grounding article sourcetext source",
    "context": "context history dialoguehistory dialoghistory conversationhistory chathistory conversation "
    "dialogue dialog messages question prompt query userinput usermessage input",
    "id": "id turnid exampleid responseid uid",
}
FIELDS = tuple(_USUAL_NAMES)


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def recognise(names: Iterable[str]) -> dict[str, str]:
    """The column for each field that has one under a usual name."""
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(_key(name), name)
    found = {}
    for field, usual in _USUAL_NAMES.items():
        if key := next((key for key in usual.split() if key in by_key), None):
            found[field] = by_key[key]
    return found


def map_columns(names: Sequence[str], chosen: Mapping[str, str | None]) -> dict[str, str]:
    """The user's choices, and the usual names for the rest. Choosing None leaves a field without a column."""
    mapped = {}
    for field, name in chosen.items():
        if name is not None:
            matches = [name] if name in names else [other for other in names if _key(other) == _key(name)]
            if not matches:
                raise SegueError(f"there is no column {name!r} for the {field}; {listing(names)}")
            mapped[field] = matches[0]
    usual = recognise(name for name in names if name not in mapped.values())
    return {field: name for field, name in usual.items() if field not in chosen} | mapped


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:30]) for name in names[:12])
    return f"the columns are {shown}{', ...' if len(names) > 12 else ''}"
