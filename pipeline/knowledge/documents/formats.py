"""Text, Markdown and Word, each by way of HTML; and CSV."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from bs4.dammit import UnicodeDammit
from markdown_it import MarkdownIt

from pipeline.errors import SegueError
from pipeline.knowledge.documents.blocks import BULLET, MOST_MEGABYTES, TABLE, Block, Row, limit_words
from pipeline.knowledge.documents.markup import blocks_of

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
_TYPED = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "reference", "escape"])
# Marks that mean themselves, which Markdown would take away: 5*3*2, "> 50 users" and "1984. It was".
_LITERAL = re.compile(r"(?m)(?<=\d)\*(?=\d)|^>(?= ?[$£€]?\d)|(?<=^\d{3})[.)]|(?<=^\d{4})[.)]")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ -] .*\n)+---\n")
_CELL_BORDERS = (re.compile(r"\t"), re.compile(r" \| "), re.compile(r"(?<![.?!: ]) {2,}"))
_RULE = re.compile(r"[\s|:+=-]*--[\s|:+=-]*")


def html(data: bytes) -> list[Block]:
    return blocks_of(_decoded(data))


def markdown(data: bytes) -> list[Block]:
    return _rendered(_FRONT_MATTER.sub("", _prose(data)), _MARKDOWN)


def text(data: bytes) -> list[Block]:
    return typed(_prose(data))


def typed(text: str) -> list[Block]:
    """Markdown's headings, lists and tables count, but a tag such as <b> is text."""
    return _rendered(text, _TYPED)


def word(data: bytes) -> list[Block]:
    import mammoth

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SegueError("the file has a password or is in Word's old format; save it as a plain .docx")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
        if size > MOST_MEGABYTES * 10**6:
            raise SegueError(f"the file's text and formatting take more than {MOST_MEGABYTES} MB; split it")
    styles = "p[style-name='Title'] => h1:fresh\np[style-name^='toc'] => !"
    return blocks_of(
        mammoth.convert_to_html(io.BytesIO(data), style_map=styles, convert_image=lambda _: []).value
    )


def csv_table(data: bytes) -> list[Block]:
    content = re.sub(r"\Asep=.\n", "", _decoded(data))

    def fit(delimiter: str) -> tuple[int, int]:
        """How many of the opening rows have the same number of cells, and that number."""
        opening = csv.reader(io.StringIO(content[:20_000]), delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(cells) for cells in opening if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    limit_words(len(content.split()))
    delimiter = max("\t;|,", key=fit)
    reader = csv.reader(
        io.StringIO(content), delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t"
    )
    rows: list[Row] = []
    try:
        for number, cells in enumerate(reader, 1):
            rows.append(Row(tuple(cells), where=f"row {number}"))
    except csv.Error:
        raise SegueError(f"row {len(rows) + 1} has a quotation mark that is not closed or doubled") from None
    header = next((row for row in rows if sum(map(bool, row.cells)) > 1), None)
    for row in rows:
        if header and any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise SegueError(
                f"{row.where} has more cells than {header.where}; put quotation marks around a cell "
                f"that holds '{delimiter}'"
            )
    return [Block(TABLE, rows=tuple(rows))]


def _decoded(data: bytes) -> str:
    decoded = UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in decoded:
        raise SegueError("the file is not text; save it as UTF-8")
    return re.sub(r"\r*\n|\r", "\n", decoded)


def _prose(data: bytes) -> str:
    limit_words(len((decoded := _decoded(data)).split()))
    return decoded


def _rendered(text: str, parser: MarkdownIt) -> list[Block]:
    text = text.encode(errors="ignore").decode().replace("\xa0", " ")  # a lone surrogate would stop lxml
    literal = _LITERAL.sub(lambda mark: f"&#{ord(mark[0])};", text)
    return blocks_of(parser.render("\n".join(_with_tables(literal.splitlines()))), lines=True)


def _with_tables(lines: list[str]) -> Iterator[str]:
    """Columns set apart by tabs, bars or spaces, as pasted or typed, become a Markdown table."""

    def border(line: str) -> re.Pattern[str] | None:
        bare = line.strip(" ")
        if BULLET.match(bare.lstrip()) or re.match(r"\s*[QA][:.]", bare):
            return None
        return next((border for border in _CELL_BORDERS if border.search(bare.lstrip())), None)

    for filled, paragraph in groupby(lines, lambda line: bool(line.strip())):
        own = list(paragraph)
        if not filled or any("|" in line and "+" not in line and _RULE.fullmatch(line) for line in own):
            yield from own
            continue
        if sum(bool(border(line)) for line in own) > 1:
            own = [line for line in own if not _RULE.fullmatch(line)]
        for found, run in groupby(own, border):
            block = list(run)
            rows = [found.split(line.strip(" |")) for line in block] if found else []
            widths = {len(row) for row in rows}
            if len(rows) < 2 or (len(widths) > 1 and found is not _CELL_BORDERS[0]):
                yield from block
                continue
            width = max(widths)
            yield from ("", "|" + " |" * width, "|" + "-|" * width)  # nothing says that row 1 is a header
            yield from ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
            yield ""
