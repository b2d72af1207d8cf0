"""The blocks of a PDF, which marks none: they are told from sizes, weights, gaps and ruled lines."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from pipeline.errors import SegueError
from pipeline.knowledge.documents.blocks import (
    BULLET,
    FIELD,
    HEADING,
    ITEM,
    LOWEST,
    MOST_PAGES,
    PARAGRAPH,
    TABLE,
    UNREAD,
    Block,
    Row,
    is_question,
    is_title,
    limit_words,
)  # fmt: skip
from pipeline.text.words import ends_sentence

_MARGIN = 0.09  # of the page's height: where headers and footers stand
_PAGE_NUMBER = re.compile(r"(?i)\W*(page )?#( ?(of|/) ?#)?\W*")


@dataclass
class _Cell:
    text: str
    left: float
    right: float


@dataclass
class _Line:
    """Words on one baseline, in cells where wide gaps part them; or else a whole ruled table."""

    cells: list[_Cell]
    top: float
    size: float
    bold: bool
    where: str
    marginal: bool
    bulleted: bool = False  # by a drawn dot
    rows: tuple[Row, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def read(data: bytes) -> list[Block]:
    import pdfplumber
    from pdfminer.pdfdocument import PDFPasswordIncorrect
    from pdfplumber.utils.exceptions import PdfminerException

    pages, unread, words = [], [], 0
    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            if len(document.pages) > MOST_PAGES:
                raise SegueError(f"the file has more than {MOST_PAGES} pages; split it")
            for page in document.pages:
                pages.append(lines := _lines(page))
                limit_words(words := words + sum(len(line.text.split()) for line in lines))
                if page.images and all(line.marginal and not line.rows for line in lines):
                    unread.append(Block(UNREAD, where=f"page {page.page_number}"))
                page.close()
    except PdfminerException as error:
        if any(isinstance(cause, PDFPasswordIncorrect) for cause in error.args):
            raise SegueError("the file has a password; save a copy without one") from None
        raise
    if len(unread) == len(pages) > 0:
        raise SegueError("the file is a scan without text; run text recognition (OCR) on it first")
    lines = _without_margins(pages)
    if 4 * sum("(cid:" in line.text for line in lines) > 3 * len(lines):
        raise SegueError("the file's fonts do not say which letters they draw; export it to PDF again")
    return [*_joined(list(_blocks(lines))), *unread]


def _lines(page: Any) -> list[_Line]:
    """In the order of writing, which follows a page's columns."""
    where = f"page {page.page_number}"
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    dots = [dot for dot in (*page.curves, *page.rects) if 2 < dot["width"] < 7 and 2 < dot["height"] < 7]
    lines: list[_Line] = []
    seen = set()
    for word in page.extract_words(use_text_flow=True, x_tolerance_ratio=0.15, return_chars=True):
        left, right, top, first = word["x0"], word["x1"], word["top"], word["chars"][0]
        size, bold = round(first["size"], 1), bool(re.search(r"(?i)bold|black|medi", first["fontname"]))
        if table := next((t for t in tables if _within(t.bbox, (left + right) / 2, top + size / 2)), None):
            if table.bbox not in seen:
                seen.add(table.bbox)
                lines.append(_Line([], top, size, bold, where, False, rows=_ruled(table, where)))
            continue
        line = lines[-1] if lines and lines[-1].cells else None
        if line is None or abs(top - line.top) > 0.6 * line.size or left < line.cells[-1].left:
            marginal = not _MARGIN < (top - page.bbox[1]) / page.height < 1 - _MARGIN
            bulleted = any(_within((left - 2 * size, top, left, top + size), d["x0"], d["top"]) for d in dots)
            lines.append(
                _Line([_Cell(word["text"], left, right)], top, size, bold, where, marginal, bulleted)
            )
            continue
        cell = line.cells[-1]
        if left - cell.right > 1.2 * size and not BULLET.fullmatch(cell.text + " "):
            line.cells.append(_Cell(word["text"], left, right))
        else:
            cell.text, cell.right = f"{cell.text} {word['text']}", right
        line.bold &= bold
    return lines


def _within(box: Sequence[float], x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def _ruled(table: Any, where: str) -> tuple[Row, ...]:
    """A merged cell's text stands in every place that it covers."""
    texts = table.extract(x_tolerance_ratio=0.15)
    boxes = {
        box: text
        for row, own in zip(table.rows, texts, strict=True)
        for box, text in zip(row.cells, own, strict=True)
        if box
    }

    def at(x: float, y: float) -> str:
        return next((text for box, text in boxes.items() if _within(box, x + 1, y + 1)), "")

    return tuple(
        Row(
            tuple(
                at(column.bbox[0], row.bbox[1]) if text is None else text
                for column, text in zip(columns, own, strict=True)
            ),
            where=where,
        )
        for columns in [table.columns]
        for row, own in zip(table.rows, texts, strict=True)
    )


def _without_margins(pages: Sequence[Sequence[_Line]]) -> list[_Line]:
    """Page numbers go, and a header or footer that most pages have stays only once, at the start."""

    def shape(line: _Line) -> tuple[str, int]:
        return re.sub(r"\b\d{1,3}\b(?=\W*$| ?(of|/) ?\d)", "#", line.text), round(line.top)

    lines = [line for page in pages for line in page]
    counts = Counter(shape(line) for line in lines if line.marginal)
    running: dict[str, _Line] = {}
    body = []
    for line in lines:
        if line.marginal and _PAGE_NUMBER.fullmatch(shape(line)[0]):
            continue
        if line.marginal and counts[shape(line)] > max(len(pages) / 2, 1) and not line.bold:
            running.setdefault(shape(line)[0], line)
        else:
            body.append(line)
    return [*running.values(), *body]


def _blocks(lines: Sequence[_Line]) -> Iterator[Block]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    i = 0
    while i < len(lines):
        line = lines[i]
        rows, taken = (line.rows, 1) if line.rows else _aligned(lines, i)
        if rows:
            yield Block(TABLE, rows=rows)
            i += taken
            continue
        own = [line]
        while i + len(own) < len(lines) and _goes_on(own[-1], lines[i + len(own)]):
            if _aligned(lines, i + len(own))[0]:
                break
            own.append(lines[i + len(own)])
        i += len(own)
        text = _unwrapped(own)
        if line.size > 1.12 * usual and len(text.split()) <= 25 and not text.endswith("."):
            yield Block(HEADING, " ".join(text.split()), LOWEST - 1 - round(line.size), line.where)
        elif line.bold and not own[1:] and is_title(text) and not is_question(text):
            yield Block(HEADING, text, LOWEST, line.where)
        else:
            yield Block(ITEM if line.bulleted else PARAGRAPH, text, where=line.where)


def _goes_on(before: _Line, line: _Line) -> bool:
    alike = (before.where, before.bold) == (line.where, line.bold) and abs(before.size - line.size) < 0.6
    opens = line.rows or line.bulleted or BULLET.match(line.text)
    return alike and not opens and 0 < line.top - before.top < 1.7 * line.size


def _unwrapped(lines: Sequence[_Line]) -> str:
    """A line end stays only where the next word would have fitted."""
    edge = max(line.cells[-1].right for line in lines)
    text = lines[0].text
    for before, line in pairwise(lines):
        next_word = 0.6 * line.size * (len(line.text.split()[0]) + 1)
        full = before.cells[-1].right + next_word > edge and len(before.text) > 30
        if re.search(r"[a-z]-$", text) and line.text[0].islower():
            text = text[:-1] + line.text
        else:
            text += (" " if full and not FIELD.match(line.text) else "\n") + line.text
    return text


def _aligned(lines: Sequence[_Line], start: int) -> tuple[tuple[Row, ...], int]:
    """The table without ruled lines that starts here, if any, and how many lines it takes."""
    first = lines[start]
    if len(first.cells) < 2:
        return (), 0
    borders = [(a.right + b.left) / 2 for a, b in pairwise(first.cells)]
    rows = [[cell.text for cell in first.cells]]
    bold, end = [first.bold], start + 1
    while end < len(lines) and (line := lines[end]).cells and line.where == first.where:
        columns = [sum((cell.left + cell.right) / 2 > border for border in borders) for cell in line.cells]
        if len(line.cells) == len(first.cells):
            columns = list(range(len(columns)))
        gap = (line.top - lines[end - 1].top) / line.size
        if len(set(columns)) < len(columns) or not 0 < gap < 3.5 or (columns == [0]):
            break
        if columns[0] == 0:
            rows.append([""] * len(first.cells))
            bold.append(line.bold)
        elif gap > 1.7:
            break
        for column, cell in zip(columns, line.cells, strict=True):  # a line without a first cell is wrapped
            rows[-1][column] += " " + cell.text
        end += 1
    found = tuple(Row(tuple(row), marked, first.where) for row, marked in zip(rows, bold, strict=True))
    return (found, end - start) if len(rows) > 1 else ((), 0)


def _joined(blocks: Sequence[Block]) -> list[Block]:
    """A sentence or a table that runs on to the next column or page is one."""
    joined = list(blocks[:1])
    for block in blocks[1:]:
        last = joined[-1]
        if last.rows and block.rows:
            end, start = last.rows[-1], block.rows[0]
            if end.where != start.where and len(end.cells) == len(start.cells):
                joined[-1] = replace(last, rows=last.rows + block.rows)
                continue
        elif last.kind == block.kind == PARAGRAPH and block.text[0].islower():
            rest, *others = re.split(r"(?<=[.!?])\s+", block.text, maxsplit=1)
            if not ends_sentence(last.text.split()[-1]):
                joined[-1] = replace(last, text=f"{last.text} {rest}")
                joined += [replace(block, text=text) for text in others]
                continue
        joined.append(block)
    return joined
