"""Parquet, whose cells become what JSON would hold."""

import io
import json
from collections.abc import Iterator

from pipeline.errors import SegueError
from pipeline.turns import limits
from pipeline.turns.formats.records import loads, record
from pipeline.turns.rows import BadRow, Reading, Row


def read(data: bytes) -> Reading:
    return Reading(_rows(data))


def _rows(data: bytes) -> Iterator[Row | BadRow]:
    import pyarrow as pa  # slow to import, and most files do not need it
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        about = file.metadata
        limits.limit_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(n) for n in range(about.num_row_groups)]
        limits.limit_bytes(stored := sum(group.total_byte_size for group in groups))
        limits.limit_cells(
            sum(group.column(n).num_values for group in groups for n in range(about.num_columns))
        )
        # A text that rows share is stored once, so a single row may be as large as all that is stored.
        number = size = 0
        for batch in file.iter_batches(min(1024, limits.MAX_BYTES // max(stored, 1)), use_threads=False):
            limits.limit_bytes(size := size + batch.nbytes)
            for cells in batch.to_pylist():
                yield record(number := number + 1, loads(json.dumps(cells, default=_plain)))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise SegueError(f"the file is not readable Parquet ({' '.join(str(error).split())})") from None


def _plain(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
