"""What every format is read into, and how much of it."""

import re
from dataclasses import dataclass

from pipeline.errors import SegueError

MOST_MEGABYTES, MOST_PAGES, MOST_WORDS = 20, 200, 100_000

HEADING, PARAGRAPH, ITEM, TABLE, UNREAD = "heading", "paragraph", "item", "table", "unread"
LOWEST = 100  # the level of a heading that is only a bold or a short line

FIELD = re.compile(r"([^\W\d][\w /&'()-]{0,29}):\s+(?=\S)")
BULLET = re.compile(r"(?:[•◦▪▫■●○‣·\ue000-\uf8ff]\s*|[-*–]\s+|\d{1,2}[.)]\s+)")


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    header: bool = False  # the document marks it as one
    where: str = ""


@dataclass(frozen=True)
class Block:
    kind: str
    text: str = ""  # a paragraph keeps its line ends
    level: int = 0  # of a heading, or of an item in nested lists
    where: str = ""  # such as "page 3"
    rows: tuple[Row, ...] = ()

    @property
    def words(self) -> int:
        return len(self.text.split()) + sum(len(cell.split()) for row in self.rows for cell in row.cells)


def limit_words(count: int) -> None:
    if count > MOST_WORDS:
        raise SegueError(f"the file has more than {MOST_WORDS:,} words; split it")


def is_question(text: str) -> bool:
    return text.endswith("?")


def is_title(text: str) -> bool:
    """Whether a line that stands out is worded like a heading, and not like a sentence or a field."""
    return len(text.split()) <= 12 and not text.endswith((".", "!", ",", ":")) and not FIELD.match(text)
