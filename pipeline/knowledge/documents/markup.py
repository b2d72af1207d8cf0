"""The blocks of an HTML page."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import PreformattedString

from pipeline.knowledge.documents.blocks import (
    HEADING,
    ITEM,
    LOWEST,
    PARAGRAPH,
    TABLE,
    Block,
    Row,
    is_question,
    is_title,
)  # fmt: skip

_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"caption": LOWEST, "summary": LOWEST}
_UNSEEN = {"head", "script", "style", "noscript", "template", "svg", "nav", "select", "del", "s", "strike"}
_INLINE = {
    "a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "img", "ins", "kbd", "label", "mark", "q",
    "small", "span", "strong", "sub", "sup", "time", "u", "var", "wbr", "br",
}  # fmt: skip
_WIDEST = 50  # columns that one cell may span

warnings.filterwarnings("ignore", category=UnusualUsageWarning)  # XHTML, or a page that is only an address


def blocks_of(html: str, lines: bool = False) -> list[Block]:
    """With `lines`, a line end in the source is one in the text."""
    page = BeautifulSoup(html, "lxml")
    for tag in page.find_all(True):
        footnote = tag.name == "sup" and tag.find("a")
        if tag.name in _UNSEEN or footnote or tag.get("role") == "navigation":
            tag.extract()
        elif tag.name == "sup" and tag.get_text().strip("-−").isdigit():
            tag.insert(0, "^")  # or 10² would read as 102
    return list(_blocks(page, lines))


def _blocks(parent: Tag, lines: bool, depth: int = 0) -> Iterator[Block]:
    run: list[tuple[str, bool]] = []  # the text since the last block, and which of it is bold
    for node in (*parent.children, None):
        if isinstance(node, PreformattedString):  # such as a comment
            continue
        if node is not None and not isinstance(node, Tag):
            run.append((str(node) if lines else re.sub(r"\s+", " ", str(node)), False))
        elif node is not None and all(tag.name in _INLINE for tag in (node, *node.find_all(True))):
            run.append((_inline(node, lines), node.name in ("b", "strong")))
        else:
            yield from _paragraph(run)
            run = []
            if node is not None:
                yield from _element(node, lines, depth)


def _inline(tag: Tag, lines: bool) -> str:
    if tag.name == "br":
        return "\n"
    parts = (
        _inline(node, lines) if isinstance(node, Tag) else node if lines else re.sub(r"\s+", " ", str(node))
        for node in tag.children
        if not isinstance(node, PreformattedString)
    )
    return "".join(map(str, parts))


def _paragraph(run: list[tuple[str, bool]]) -> Iterator[Block]:
    if text := "".join(part for part, _ in run).strip():
        bold = all(bold for part, bold in run if part.strip())
        titled = bold and "\n" not in text and is_title(text) and not is_question(text)
        yield Block(HEADING, text, LOWEST) if titled else Block(PARAGRAPH, text)


def _element(tag: Tag, lines: bool, depth: int) -> Iterator[Block]:
    if tag.name in _HEADINGS and "\n" not in _inline(tag, lines).strip():
        yield Block(HEADING, _flat(tag), _HEADINGS[tag.name])
    elif tag.name == "table" and not tag.find(["table", "h1", "h2", "h3"]):  # or it is only for layout
        yield from (Block(HEADING, _flat(caption), LOWEST) for caption in tag.find_all("caption"))
        yield Block(TABLE, rows=tuple(_rows(tag)))
    elif tag.name == "li":
        for i, block in enumerate(_blocks(tag, lines, depth + 1)):
            opens = i == 0 and (block.kind == PARAGRAPH or block.level == LOWEST)
            yield replace(block, kind=ITEM, level=depth) if opens else block
    elif tag.name == "dl":
        term = ""
        for part in tag.find_all(["dt", "dd"]):
            if part.name == "dt":
                term = _flat(part)
            else:
                yield Block(
                    PARAGRAPH, f"{term if is_question(term) else term.rstrip(':') + ':'} {_flat(part)}"
                )
    else:
        yield from _blocks(tag, lines or tag.name == "pre", depth)


def _flat(tag: Tag) -> str:
    """All of its text on one line."""
    parts = [
        line.strip() for block in _blocks(tag, False) for line in block.text.splitlines() if line.strip()
    ]
    return " ".join(part + "," * (part[-1].isalnum() and i < len(parts)) for i, part in enumerate(parts, 1))


def _rows(table: Tag) -> Iterator[Row]:
    """A merged cell's text stands in every place that it covers."""
    below: dict[int, tuple[str, int]] = {}  # for a column: the text from above, and the last row it covers
    for number, row in enumerate(table.find_all("tr")):
        cells = {column: text for column, (text, last) in below.items() if last >= number}
        column, marked, tags = 0, [], row.find_all(["td", "th"])
        for cell in tags:
            text = _flat(cell) or " ".join(str(picture.get("alt", "")) for picture in cell.find_all("img"))
            bold = "".join(tag.get_text() for tag in cell.find_all(["b", "strong"]))
            marked.append(cell.name == "th" or bold.strip() == cell.get_text().strip())
            for _ in range(min(_span(cell, "colspan"), _WIDEST)):
                while column in cells:
                    column += 1
                cells[column], below[column] = text, (text, number + _span(cell, "rowspan") - 1)
        yield Row(tuple(cells.get(i, "") for i in range(max(cells, default=-1) + 1)), all(marked))


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))
    return max(int(value), 1) if value.isdecimal() else 1
