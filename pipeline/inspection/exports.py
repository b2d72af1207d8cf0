"""Exporting results as JSON Lines or CSV, and loading them again with nothing lost."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from pipeline.errors import SegueError
from pipeline.inspection.records import record_of, result_of
from pipeline.inspection.results import Segmented
from pipeline.turns import BadRow, Table, Turn
from pipeline.turns.files import checked
from pipeline.turns.writing import json_lines, spreadsheet_csv, to_json, unguarded

VERSION = 2
MARK = "segue_export"  # the column that holds the version
_IN_JSON = "json_columns"  # in a CSV, which of the user's columns hold JSON and not text
_NESTED = ("context", "knowledge", "segments", "ranker_segments", "verdicts")
_ORIGIN = {"version": "segue_version", "weights": "segue_weights", "seed": "segue_seed"}
_OWN = {
    *("id", "response", "segmented", "pklg", "lklg", "pklg_module", "lklg_module", "faithfulness"),
    *("corrected", "probability", MARK, _IN_JSON, *_NESTED, *_ORIGIN.values()),
}
_OWN_IN = {1: _OWN - {"faithfulness", "verdicts", *_ORIGIN.values()}, VERSION: _OWN}
_RENAMED = "original."  # put before a user's column that has one of those names
# What format 1 wrote for a number that is not finite, and what a spreadsheet makes of true and false.
_SPELLINGS = {"inf": math.inf, "-inf": -math.inf, "nan": None, "TRUE": True, "FALSE": False}


def to_json_lines(results: Sequence[Segmented], seed: int | None = None) -> bytes:
    """`seed` is that of the sample, where the results are one."""
    return json_lines([_row(result, seed) for result in results])


def to_csv(results: Sequence[Segmented], seed: int | None = None) -> bytes:
    rows = [_row(result, seed) for result in results]
    for row in rows:
        in_json = [name for name, cell in row.items() if name not in _OWN and not _is_text(cell)]
        row[_IN_JSON] = in_json
        for name in (*_NESTED, *in_json, "corrected", _IN_JSON):
            if not _is_number(row[name]):
                row[name] = to_json(row[name])
    return spreadsheet_csv(rows)


def _is_text(cell: Any) -> bool:
    """Whether a CSV cell can hold it as it is."""
    return isinstance(cell, str) and cell != ""


def _is_number(cell: Any) -> bool:
    return type(cell) is int or (type(cell) is float and math.isfinite(cell))


def _row(result: Segmented, seed: int | None) -> dict[str, Any]:
    turn, record = result.turn, record_of(result)
    origin = (record.pop("origin") or {}) | ({} if seed is None else {"seed": seed})
    return {
        "id": turn.id,
        "context": list(turn.context),
        "knowledge": list(turn.knowledge),
        "response": turn.response,
        **other_columns(turn),
        "segmented": str(result),
        **asdict(result.shares),
        "faithfulness": result.faithfulness,
        "corrected": result.corrected,
        **record | {"segments": result.to_json()["segments"]},
        **{column: origin.get(name) for name, column in _ORIGIN.items()},
        MARK: VERSION,
    }


def other_columns(turn: Turn) -> dict[str, Any]:
    """The user's own, renamed where Segue has one of that name."""
    return {name if _is_free(name) else _RENAMED + name: cell for name, cell in turn.extra.items()}


def _is_free(name: str) -> bool:
    return bool(name) and name not in _OWN and not name.startswith(_RENAMED)


def is_export(table: Table) -> bool:
    return MARK in table.columns


def restore(table: Table) -> tuple[list[Segmented], list[BadRow]]:
    results, bad_rows = [], []
    for row in table.rows:
        if isinstance(row, BadRow):
            bad_rows.append(row)
            continue
        try:
            results.append(_result(row.cells))
        except SegueError as error:
            bad_rows.append(BadRow(row.number, str(error)))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
            bad_rows.append(BadRow(row.number, "a column of the export is missing or damaged"))
    return results, bad_rows


def _result(cells: Mapping[str, Any]) -> Segmented:
    if int(cells[MARK]) > VERSION:
        raise SegueError(f"it was exported in format {cells[MARK]}: upgrade Segue to open it")
    own = _OWN_IN[int(cells[MARK])]
    if _IN_JSON in cells:
        cells = {unguarded(n): unguarded(c) for n, c in cells.items() if c != "" or n in own}
        cells |= {name: json.loads(cells[name]) for name in _NESTED if name in own}
        cells |= {name: _users(cells[name]) for name in json.loads(cells[_IN_JSON])}
    context, knowledge = tuple(cells["context"]), tuple(cells["knowledge"])
    if not all(isinstance(text, str) for text in (*context, *knowledge, cells["response"])):
        raise TypeError
    extra = {name.removeprefix(_RENAMED): cell for name, cell in cells.items() if name not in own}
    turn = checked(Turn(context, knowledge, cells["response"], str(cells["id"]), extra))
    record = {name: cells[name] for name in own & {"segments", "ranker_segments", "verdicts"}}
    if _ORIGIN["weights"] in own and cells[_ORIGIN["weights"]]:
        record["origin"] = {name: cells[column] for name, column in _ORIGIN.items()}
    return result_of(turn, record | {"probability": str(cells["probability"]).replace(",", ".")})


def _users(cell: str) -> Any:
    """A user's value that was written as JSON. One that a spreadsheet has rewritten stays as its text."""
    with suppress(ValueError):
        return json.loads(cell)
    return _SPELLINGS.get(cell, cell)
