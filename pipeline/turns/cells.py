"""The text in a cell, which may hold a list, an object, or either written out."""

import ast
import json
import re
from collections.abc import Mapping
from typing import Any

from pipeline.errors import SegueError
from pipeline.turns.columns import quoted
from pipeline.turns.limits import limit_items

# Where a message, a passage or a completion keeps its text, likeliest first.
TEXT_KEYS = (
    *("content", "text", "page_content", "value", "utterance", "message", "parts", "choices", "contents"),
    *("passage", "passage_text", "paragraph_text", "snippet", "chunk", "body", "sentences", "node"),
)
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM_END = re.compile(rf"""(?:np\.str_\(({_STRING})\)|({_STRING}|[}}\]]))([\s,]+(?=['"{{\[]))?""")


def at(cells: Mapping[str, Any], name: str) -> Any:
    """A column's cell. A name such as `output.answer` reaches into an object."""
    if name in cells:
        return cells[name]
    inner = (
        at(cell, name[len(outer) + 1 :])
        for outer, cell in cells.items()
        if isinstance(cell, dict) and name.startswith(f"{outer}.")
    )
    return next(inner, None)


def text(cell: Any, field: str) -> str:
    """One text. A list may hold it alone, or in typed parts, of which images and tool calls are dropped."""
    if isinstance(cell, dict):
        return text(_inside(cell, field), field)
    if not isinstance(cell, list):
        return "" if cell is None else str(cell).replace("\r\n", "\n")
    if len(cell) > 1 and not all(isinstance(part, dict) and "type" in part for part in cell):
        raise SegueError(f"the {field} holds a list of {len(cell)} items, not one text")
    return "\n".join(_items(cell, field))


def texts(cell: Any, field: str) -> tuple[str, ...]:
    """A list, a list written into one cell, or text with an item on each line."""
    cell = unwritten(cell)
    if isinstance(cell, dict):
        cell = _inside(cell, field)
    if not isinstance(cell, list):
        whole = text(cell, field)
        limit_items(whole.count("\n"))
        cell = whole.split("\n")
    return tuple(_items(cell, field))


def _items(cell: Any, field: str) -> list[str]:
    if isinstance(cell, list):
        return [found for item in cell for found in _items(item, field)]
    if isinstance(cell, dict):
        return _items(_inside(cell, field), field)
    return [found] if (found := text(cell, field).strip()) else []


def _inside(cell: Mapping[str, Any], field: str) -> Any:
    present = [cell[name] for name in TEXT_KEYS if name in cell]
    if (
        cell
        and not present
        and not re.match(
            "image|input_|audio|file|tool|function|think|redacted|reasoning", str(cell.get("type"))
        )
    ):
        raise SegueError(f"the {field} holds an object with no text under a usual name: {quoted(list(cell))}")
    return next((inner for inner in present if inner is not None), None)


def unwritten(cell: Any) -> Any:
    """The list in a text, as JSON, pandas or NumPy writes it. Anything else, such as "[1]", is prose."""
    if (
        not isinstance(cell, str)
        or not (written := cell.strip()).startswith("[")
        or not written.endswith("]")
    ):
        return cell
    limit_items(sum(map(written.count, ",[{\n")) + written.count("' '") + written.count('" "'))
    for parse in (json.loads, _from_python):
        try:
            items = parse(written)
            json.dumps(items, ensure_ascii=False).encode()
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(items, list) and all(isinstance(item, str | dict | list | None) for item in items):
            return items
    return cell


def _from_python(written: str) -> Any:
    """NumPy puts no comma between items, and Python would join them into one."""
    return ast.literal_eval(_ITEM_END.sub(lambda end: (end[1] or end[2]) + "," * bool(end[3]), written))
