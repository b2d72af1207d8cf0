"""A table's rows as fields: "Plan: Family ; Speed: 300 Mbps ; Price per month: $45"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

from pipeline.knowledge.documents.blocks import HEADING, LOWEST, PARAGRAPH, Block, Row, is_question, is_title

RECORD = "record"  # a kind of block: fields that are read together
BETWEEN_FIELDS = " ; "
MOST_FIELDS, LONGEST_PASSAGE = 7, 55  # the second in words: as much as the reader and the generator take in

_TICKS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘❌✕", "no")
_COLUMN_NAME = re.compile(
    r"(?i)\b(prices?|costs?|fees?|charges?|rates?|amount|values?|details?|description|meaning|definition|"
    r"hours|times?|dates?|answers?|number|phone|size|speed|quantity|notes?|status|role|location|name)\b"
)
_QUESTION_COLUMN = re.compile(r"(?i)q|questions?|faq")
_ANSWER_COLUMN = re.compile(r"(?i)a|answers?|response|reply")


def records(fields: Sequence[str], where: str) -> Iterator[Block]:
    """A long row is read in parts, each with the field that names it."""
    part = list(fields[:1])
    for field in fields[1:]:
        if part[1:] and (len(part) == MOST_FIELDS or len(" ".join([*part, field]).split()) > LONGEST_PASSAGE):
            yield Block(RECORD, BETWEEN_FIELDS.join(part), where=where)
            part = part[:1]
        part.append(field)
    yield Block(RECORD, BETWEEN_FIELDS.join(part), where=where)


def spelt_out(table: Block) -> Iterator[Block]:
    """Records; but a row of one cell is a title or a note, and a question with its answer is a paragraph."""
    rows = [replace(row, cells=tuple(map(_tidy, row.cells))) for row in table.rows]
    used = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell})
    rows = [
        replace(row, cells=tuple("".join(row.cells[i : i + 1]) for i in used))
        for row in rows
        if any(row.cells)
    ]
    above = list(takewhile(_is_note, rows))
    above = above if len(above) < len(rows) - 1 else []
    headers = _headers([row for row in rows[len(above) :] if not _lone(row)])
    columns = zip(*(row.cells for row in headers), strict=True)
    names = [" ".join(dict.fromkeys(filter(None, column))).rstrip(":") for column in columns]
    for row in rows:
        if any(row.cells == header.cells for header in headers):  # a long table repeats them
            continue
        if text := _lone(row):
            titled = len(used) > 1 and is_title(text) and row is not rows[-1]
            yield Block(HEADING if titled else PARAGRAPH, text, LOWEST + 1, row.where)
        else:
            yield from _row(row, [] if row in above else names)


def _tidy(cell: str) -> str:
    text = " ".join(cell.split())
    return _TICKS.get(text.rstrip("\ufe0f"), text)


def _lone(row: Row) -> str:
    """The text of a row that has only one cell, or one merged across it."""
    filled = [cell for cell in row.cells if cell]
    return filled[0] if len(set(filled)) == 1 and (row.cells[0] or len(row.cells) > 2) else ""


def _is_note(row: Row) -> bool:
    """Such as "Exported, 5 June", above a wider table."""
    return len(row.cells) > 2 and not any(row.cells[2:]) and not row.header


def _headers(rows: Sequence[Row]) -> Sequence[Row]:
    """Unless marked, two columns may as well be labels and values, and reading them so is never false."""
    if len(rows) < 2 or any(map(is_question, rows[0].cells[:1])):
        return []
    marked = list(takewhile(lambda row: row.header, rows))
    if 0 < len(marked) < len(rows):
        return marked
    first, *others = rows[0].cells
    if others[1:]:
        return [] if any(map(is_question, others)) and is_question(rows[1].cells[1]) else rows[:1]
    named = _COLUMN_NAME.search(others[0]) and len(others[0].split()) < 5 and not re.search(r"\d", others[0])
    return rows[:1] if (named and not first.endswith(":")) or not first else []


def _row(row: Row, names: Sequence[str]) -> Iterator[Block]:
    cells = [(name, cell) for name, cell in zip_longest(names, row.cells, fillvalue="") if cell]
    asking = (pair for pair in cells[:-1] if _QUESTION_COLUMN.fullmatch(pair[0]) or is_question(pair[1]))
    if question := next(asking, None):
        later = cells[cells.index(question) + 1 :]
        answer = next((pair for pair in later if _ANSWER_COLUMN.fullmatch(pair[0])), later[0])
        rest = [_field(*pair) for pair in cells if pair not in (question, answer) and not pair[1].isdigit()]
        asked = question[1].rstrip("?.:") + "?"
        yield Block(PARAGRAPH, BETWEEN_FIELDS.join([f"{asked} {answer[1]}", *rest]), where=row.where)
    elif not names and len(cells) == 2:
        yield Block(RECORD, _field(cells[0][1].rstrip(":"), cells[1][1]), where=row.where)
    else:
        yield from records([_field(name, cell) for name, cell in cells], row.where)


def _field(name: str, value: str) -> str:
    return f"{name}: {value}" if name else value
