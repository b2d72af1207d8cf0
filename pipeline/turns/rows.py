"""What a file of any format is read into, and what a user can say about its layout."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class BadRow:
    """A row that could not be used. `number` is the one a spreadsheet or an editor shows beside it."""

    number: int
    reason: str
    sheet: str = ""  # only where several were read

    def __str__(self) -> str:
        return f"{f'sheet {self.sheet!r}, ' if self.sheet else ''}row {self.number}: {self.reason}"


class Row(NamedTuple):
    number: int
    cells: dict[str, Any]
    sheet: str = ""


@dataclass(frozen=True)
class Layout:
    """The user's word on a file. What is left unsaid is worked out."""

    header: int | None = None  # the row that holds the names; 0 if none does
    sheet: str | None = None
    names: tuple[str, ...] = ()  # of columns that were asked for, which give the header away


@dataclass
class Reading:
    """A format's answer. `rows` is lazy, so that reading stops at a limit."""

    rows: Iterable[Row | BadRow]
    notes: list[str] = field(default_factory=list)
    header: int | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: tuple[Row | BadRow, ...]
    notes: tuple[str, ...] = ()  # what was skipped or assumed, a line each
    header: int | None = None  # as in Layout; None in a format whose rows carry their own names
    sheets: tuple[str, ...] = ()  # all of a workbook's, read or not
