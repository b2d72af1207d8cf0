import csv
import io
import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.inspection.exports import to_csv, to_json_lines
from pipeline.inspection.results import Origin
from pipeline.inspection.sources import Source, gather
from pipeline.knowledge.findings import Checked, Support
from pipeline.turns import read_table

FORMATS = [(to_csv, "a.csv"), (to_json_lines, "a.jsonl")]
RELEASED = Path(__file__).with_name("released")
UNHEARD_OF = {"verdict": "maybe", "probability": 1}
texts = st.text(" \t\r\n'\"=+-@,;[]aé🎉1\0\u2028", max_size=6)
cells = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | texts
    | st.lists(texts, max_size=2)
)
names = texts.map(str.strip) | st.sampled_from(["id", "segments", "original.id", "json_columns", "verdicts"])


def load(data, name, *responses):
    return gather([Source(read_table(data, name), {}, responses)])


@pytest.mark.parametrize(("export", "name"), FORMATS)
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.tuples(texts, st.lists(texts, max_size=2), st.dictionaries(names, cells, max_size=3)),
        min_size=1,
        max_size=3,
    )
)
def test_an_export_loads_again_with_nothing_lost(segmented, export, name, rows):
    results = [
        segmented(
            (text + "a ", "context"),
            ("b" + text, "plain"),
            knowledge=some,
            context=some,
            id=text,
            extra=extra,
        ).with_module(1, "negative")
        for text, some, extra in rows
    ]
    material = load(export(results), name)
    assert (list(material.items), material.problems) == (results, ())


@pytest.mark.parametrize(("export", "name"), FORMATS)
def test_verdicts_their_corrections_and_the_origin_load_again(segmented, export, name):
    result = segmented(("Oh, ", "context"), ("it weighs 2 kg.", "plain"))
    supports = Support("no claim", 0.9), Support("contradicted", 0.8, "The X7 weighs 1.2 kg.")
    result = replace(result.with_check(Checked(supports, 0.1)), origin=Origin("1.0", "0123", 4))
    results = result, result.with_verdict(1, "supported").with_boundary_toggled(7)
    assert load(export(results), name).items == results
    assert load(export(results, seed=9), name).items[0].origin == Origin("1.0", "0123", 9)
    row = json.loads(to_json_lines([result]))
    assert (row["faithfulness"], row["segments"][1]["support"]["verdict"]) == (0.1, "contradicted")
    assert [row[f"segue_{part}"] for part in ("export", "version", "weights", "seed")] == [
        2,
        "1.0",
        "0123",
        4,
    ]


@pytest.mark.parametrize(("export", "name"), FORMATS)
def test_infinite_numbers_load_again_and_the_json_is_valid(segmented, export, name):
    result = segmented(('"Infinity" NaN', "context"), extra={"a": math.inf, "b": [-math.inf]})
    assert load(export([result]), name).items == (result,)
    json.loads(to_json_lines([result]), parse_constant=pytest.fail)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_format_1_opens_whole(suffix):
    material = load((RELEASED / f"inspect-export.{suffix}").read_bytes(), f"a.{suffix}")
    before = [json.loads(line) for line in (RELEASED / "inspect-export.jsonl").read_bytes().splitlines()]
    after = [json.loads(line) for line in to_json_lines(material.items).splitlines()]
    assert len(after) == 4 and not material.problems and material.items[0].corrected
    for old, new in zip(before, after, strict=True):
        assert [segment.pop("support") for segment in new["segments"]] == [None] * len(old["segments"])
        assert {name: new[name] for name in old} == old | {"segue_export": 2}


def test_a_users_faithfulness_column_in_format_1_stays_theirs():
    row = json.loads((RELEASED / "inspect-export.jsonl").read_bytes().splitlines()[0]) | {"faithfulness": 0.5}
    (result,) = load(json.dumps(row).encode(), "a.jsonl").items
    assert result.faithfulness is None and json.loads(to_json_lines([result]))["original.faithfulness"] == 0.5


def test_no_exported_cell_runs_as_a_formula(segmented):
    result = segmented(("=1+1", "context"), id="@a", extra={"=b": " -2+3", "score": -2})
    header, row = csv.reader(io.StringIO(to_csv([result]).decode("utf-8-sig")))
    cells = dict(zip(header, row, strict=True))
    assert (cells["response"], cells["id"], cells["'=b"], cells["score"]) == ("'=1+1", "'@a", "' -2+3", "-2")


def test_an_export_saved_again_by_a_spreadsheet_still_loads(segmented):
    result = segmented(("Oh, ", "context"), ("it weighs 1.2 kg.", "plain")).with_module(0, "positive")
    header, row = csv.reader(io.StringIO(to_csv([result]).decode("utf-8-sig")))
    row[header.index("probability")], row[header.index("corrected")] = "0,75", "TRUE"
    out = io.StringIO()
    csv.writer(out, delimiter=";").writerows([header, row])
    assert load(out.getvalue().encode("utf-8-sig"), "a.csv").items == (result,)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"segue_export": 3}, "upgrade"),
        ({"response": "Longer now"}, "do not fit"),
        ({"segments": 3}, "damaged"),
        ({"verdicts": {"checker": [{"start": 0, "end": 5, "support": UNHEARD_OF}]}}, "no verdict 'maybe'"),
    ],
)
def test_a_changed_row_is_reported_and_the_others_load(segmented, change, cause):
    good = to_json_lines([segmented(("Hello", "context"))])
    bad = json.dumps(json.loads(good) | change).encode()
    material = load(good + bad, "a.jsonl")
    assert len(material.items) == 1 and "row 2" in material.problems[0] and cause in material.problems[0]
    with pytest.raises(SegueError, match=cause):
        load(bad, "a.jsonl")


def test_several_response_columns_become_groups():
    items = load(b"question,old,new\nWhy?,No idea.,Because.\n", "a.csv", "old", "new").items
    assert [(turn.response, turn.context, turn.extra) for turn in items] == [
        ("No idea.", ("Why?",), {"response column": "old"}),
        ("Because.", ("Why?",), {"response column": "new"}),
    ]


def test_several_files_become_groups_and_a_sample_keeps_their_order():
    material = gather([Source(read_table(b"x\n" * 20, name), {}) for name in ("a.txt", "b.txt")])
    keys = [(turn.extra["file"], int(turn.id)) for turn in material.sample(10).items]
    assert keys == sorted(set(keys)) and len(keys) == 10 and {name for name, _ in keys} == {"a.txt", "b.txt"}
    assert material.sample(10) == material.sample(10) != material.sample(10, seed=1)
