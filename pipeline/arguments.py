"""What users pass to the Python API, as what they mean by it. Anything else is a `SegueError`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from pipeline.errors import SegueError
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Document
from pipeline.turns import Turn, read_table, read_turns, turns_of
from pipeline.turns.types import several, texts_of

Wanted = TypeVar("Wanted")
_IN_WORDS = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}


def expect(value: object, kind: type[Wanted], name: str) -> Wanted:
    """Plain values are converted where nothing is lost, as from "2" or NumPy's 2 to 2."""
    if kind in _IN_WORDS:
        try:
            return TypeAdapter(kind).validate_python(os.fspath(value) if isinstance(value, Path) else value)
        except ValidationError:
            raise SegueError(f"{name} must be {_IN_WORDS[kind]}, not {value!r:.40}") from None
    if not isinstance(value, kind):
        raise SegueError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def options_of(shape: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """For the fields of the dataclass `shape` that have a default. None stands for that default."""
    defaults = {field.name: field.default for field in fields(shape) if field.default is not MISSING}
    if unknown := sorted(given.keys() - defaults.keys()):
        raise SegueError(f"there is no option {unknown[0]!r}; choose from {', '.join(defaults)}")
    return {
        name: expect(value, type(defaults[name]), name) if type(defaults[name]) in _IN_WORDS else value
        for name, value in given.items()
        if value is not None
    }


def documents_of(given: Any) -> tuple[Document, ...]:
    """From a path, a `Document`, or several of either."""
    return tuple(_document(item) for item in (() if given is None else several(given)))


def _document(item: object) -> Document:
    if isinstance(item, str | os.PathLike):
        from pipeline.knowledge.documents import read_document

        return read_document(Path(item))
    return expect(item, Document, "a document that is not a path")


def responses_of(given: Any, knowledge: object, context: object) -> Iterator[Turn | Segmented]:
    """From a file, a data frame, or texts, turns and results. `knowledge` and `context` go with each one."""
    shared = {"knowledge": texts_of(knowledge, "knowledge"), "context": texts_of(context, "context")}
    items = rows_of(given)
    for name, texts in shared.items():
        if isinstance(items, Sized) and len(items) == len(texts) > 1:
            raise SegueError(
                f"is that {name} for every response, or one for each? Join it into one text, or pass Turns"
            )

    def completed(item: Any) -> Turn | Segmented:
        item = item if isinstance(item, Turn | Segmented) else Turn(response=item)
        for name, texts in shared.items():
            if texts and (isinstance(item, Segmented) or getattr(item, name)):
                raise SegueError(f"a turn has its own {name}, so `{name}` cannot be given beside it")
            item = replace(item, **{name: texts}) if texts else item
        return item

    return iter(list(map(completed, items))) if isinstance(items, Sized) else map(completed, items)


def rows_of(given: Any) -> Iterable[Any]:
    """A path or a data frame is read as a file of turns is."""
    if isinstance(given, os.PathLike):
        return read_turns(Path(given))
    if hasattr(given, "columns") and hasattr(given, "to_json"):
        found = turns_of(
            read_table(given.to_json(orient="records", lines=True).encode(), "the data frame.jsonl")
        )
        if found.bad_rows:
            raise SegueError(f"the data frame, {found.bad_rows[0]}")
        return found.turns
    return several(given)


def bytes_of(given: object) -> bytes:
    """The bytes themselves, or a file's."""
    if isinstance(given, str | os.PathLike):
        try:
            return Path(given).read_bytes()
        except OSError as error:
            raise SegueError(f"cannot read {given}: {error.strerror}") from None
    return bytes(given) if isinstance(given, bytearray | memoryview) else expect(given, bytes, "the data")
