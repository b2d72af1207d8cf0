"""How much a file may hold. Each limit is checked before the memory that it guards is spent."""

from pipeline.errors import SegueError

MAX_BYTES = 200_000_000  # after decompression
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000  # rows times columns
MAX_LINES = 4_000_000  # blank ones and those inside cells too
MAX_ITEMS = 200_000  # of a list in one cell


def limit_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise SegueError(f"the file holds more than {MAX_BYTES // 10**6} MB; split it")


def limit_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise SegueError(f"the file has more than {MAX_ROWS:,} rows; split it")
    if columns > MAX_COLUMNS:
        raise SegueError(f"the file has more than {MAX_COLUMNS:,} columns; keep only those that you need")
    limit_cells(rows * columns)


def limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise SegueError(f"the file has more than {MAX_CELLS:,} cells; split it, or keep fewer columns")


def limit_lines(count: int) -> None:
    if count > MAX_LINES:
        raise SegueError(
            f"the file has more than {MAX_LINES:,} lines (the limit on rows is {MAX_ROWS:,}); split it"
        )


def limit_items(count: int) -> None:
    if count > MAX_ITEMS:
        raise SegueError(f"a cell holds more than {MAX_ITEMS:,} items")
