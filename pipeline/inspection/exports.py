"""Exporting results as JSON Lines or CSV, and loading them again with nothing lost."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pipeline.errors import SegueError
from pipeline.inspection.results import Segmented
from pipeline.turns import BadRow, Segment, Table, Turn
from pipeline.turns.files import checked
from pipeline.turns.writing import json_lines, spreadsheet_csv, unguarded

VERSION = 1
MARK = "segue_export"  # the column that holds the version
_IN_JSON = "json_columns"  # in a CSV, which of the user's columns hold JSON and not text
_LISTS = ("context", "knowledge", "segments", "ranker_segments")
_OWN = {
    *("id", "response", "segmented", "pklg", "lklg", "pklg_module", "lklg_module"),
    *("corrected", "probability", MARK, _IN_JSON, *_LISTS),
}
_RENAMED = "original."  # put before a user's column that has one of those names


def to_json_lines(results: Sequence[Segmented]) -> bytes:
    return json_lines([_row(result) for result in results])


def to_csv(results: Sequence[Segmented]) -> bytes:
    rows = []
    for row in map(_row, results):
        in_json = [name for name, cell in row.items() if name not in _OWN and not _is_text(cell)]
        row[_IN_JSON] = in_json
        for name in (*_LISTS, *in_json, "corrected", _IN_JSON):
            if type(row[name]) not in (int, float):
                row[name] = json.dumps(row[name], ensure_ascii=False)
        rows.append(row)
    return spreadsheet_csv(rows)


def _is_text(cell: Any) -> bool:
    """Whether a CSV cell can hold it as it is."""
    return isinstance(cell, str) and cell != ""


def _row(result: Segmented) -> dict[str, Any]:
    turn = result.turn
    return {
        "id": turn.id,
        "context": list(turn.context),
        "knowledge": list(turn.knowledge),
        "response": turn.response,
        **{name if _is_free(name) else _RENAMED + name: cell for name, cell in turn.extra.items()},
        "segmented": str(result),
        **asdict(result.shares),
        "corrected": result.corrected,
        "segments": [asdict(segment) for segment in result.segments],
        "ranker_segments": [asdict(segment) for segment in result.ranker_segments],
        "probability": result.probability,
        MARK: VERSION,
    }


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
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
            bad_rows.append(BadRow(row.number, "a column of the export is missing or damaged"))
    return results, bad_rows


def _result(cells: Mapping[str, Any]) -> Segmented:
    if int(cells[MARK]) > VERSION:
        raise SegueError(f"it was exported in format {cells[MARK]}: upgrade Segue to open it")
    if _IN_JSON in cells:
        cells = {unguarded(n): unguarded(c) for n, c in cells.items() if c != "" or n in _OWN}
        cells |= {name: json.loads(cells[name]) for name in (*_LISTS, *json.loads(cells[_IN_JSON]))}
    context, knowledge = tuple(cells["context"]), tuple(cells["knowledge"])
    if not all(isinstance(text, str) for text in (*context, *knowledge, cells["response"])):
        raise TypeError
    extra = {name.removeprefix(_RENAMED): cell for name, cell in cells.items() if name not in _OWN}
    turn = checked(Turn(context, knowledge, cells["response"], str(cells["id"]), extra))
    segments, by_ranker = (
        tuple(Segment(int(s["start"]), int(s["end"]), str(s["module"])) for s in cells[name])
        for name in ("segments", "ranker_segments")
    )
    return Segmented(turn, segments, by_ranker, float(str(cells["probability"]).replace(",", ".")))
