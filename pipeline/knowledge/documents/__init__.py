"""Documents as knowledge: each format is read into blocks, and the blocks into passages that stand alone.

Importing this loads no model library.
"""

from collections.abc import Callable
from pathlib import Path, PurePath

from pipeline.errors import SegueError
from pipeline.knowledge.documents import formats, pdf
from pipeline.knowledge.documents.blocks import MOST_MEGABYTES, UNREAD, Block, limit_words
from pipeline.knowledge.documents.passages import passages
from pipeline.knowledge.findings import Document, Passage

_READERS: dict[str, Callable[[bytes], list[Block]]] = {
    "pdf": pdf.read, "docx": formats.word, "md": formats.markdown, "markdown": formats.markdown,
    "html": formats.html, "htm": formats.html, "txt": formats.text, "csv": formats.csv_table,
    "tsv": formats.csv_table,
}  # fmt: skip
SUFFIXES = tuple(_READERS)


def read_document(source: Path | str | bytes, name: str = "") -> Document:
    """Reads a file, given its path or its bytes. The ending of `name`, or of the path, tells the format."""
    name = name or ("the document" if isinstance(source, bytes) else Path(source).name)
    suffix = PurePath(name).suffix[1:].lower()
    try:
        data = source if isinstance(source, bytes) else _bytes_of(Path(source))
        if suffix not in _READERS:
            raise SegueError(
                "this kind of file is not read; save it as .pdf, .docx, .md, .html, .txt or .csv"
            )
        if len(data) > MOST_MEGABYTES * 10**6:
            raise SegueError(f"the file is larger than {MOST_MEGABYTES} MB; split it")
        blocks = _READERS[suffix](data)
        limit_words(sum(block.words for block in blocks))
        if not (found := passages(blocks)):
            raise SegueError("the file has no text")
    except SegueError as error:
        raise SegueError(f"{name}: {error}") from None
    except Exception as error:  # each format's library has errors of its own
        raise SegueError(f"{name}: the file is damaged, or is not a .{suffix} file") from error
    unread = ", ".join(block.where for block in blocks if block.kind == UNREAD)
    return Document(name, found, unread and f"{name}: pictures without text were not read ({unread}).")


def read_pasted(text: str) -> tuple[Passage, ...]:
    """Knowledge that was typed or pasted, read as a text file is."""
    return passages(formats.typed(text))


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise SegueError(f"the file cannot be opened ({error.strerror})") from None
