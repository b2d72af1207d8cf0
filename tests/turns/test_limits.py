"""Small files that would fill the memory are refused first."""

import gzip
import json
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.errors import SegueError
from pipeline.turns import limits, read_table, tables, turns_of


def shared_text():
    column = pa.DictionaryArray.from_arrays([0] * 50_000, ["a" * 100_000])
    pq.write_table(pa.table({"response": column}), out := pa.BufferOutputStream(), store_schema=False)
    return out.getvalue().to_pybytes()


CHAT = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
NAMES = [f"c{n}" for n in range(10_000)]
CASES = {
    "lines.txt.gz": (lambda: gzip.compress(b"a\n" * 4_100_000, 1), "lines"),
    "lines.csv": (lambda: b"response\r" + b"a\r" * 4_100_000, "lines"),
    "lines.jsonl": (lambda: b'"a"\n' * 4_100_000, "lines"),
    "wide.csv": (lambda: ",".join(NAMES).encode() + b"\na,b" * 30_000, "1,000 columns"),
    "commas.csv": (lambda: b"a," * 4_000_000, "1,000 columns"),
    "wide.jsonl": (lambda: "\n".join(json.dumps({name: 1}) for name in NAMES).encode(), "cells"),
    "sparse.csv": (lambda: ",".join(NAMES[:900]).encode() + b"\na,b" * 100_000, "cells"),
    "objects.json": (lambda: b"[" + b"{}," * 3_000_000 + b"{}]", "values"),
    "chat.json": (lambda: json.dumps(CHAT * 2_000).encode(), "cells"),
    "shared.parquet": (shared_text, "MB"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused_in_little_memory(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100_000)
    for module in (limits, tables):
        monkeypatch.setattr(module, "MAX_BYTES", 20 * 10**6)
    make, limit = CASES[name]
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(SegueError, match=f"^{name}: .*more than .*{limit}"):
            turns_of(read_table(data, name))
        assert tracemalloc.get_traced_memory()[1] < 60 * 10**6
    finally:
        tracemalloc.stop()


def test_commas_inside_texts_are_not_counted_as_values(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    response = '"a", [b], ' * 50
    assert (
        read_table(json.dumps([{"response": response}]).encode(), "a.json").rows[0].cells["response"]
        == response
    )
