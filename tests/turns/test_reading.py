import csv
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.turns import Turn, limits, read_table, read_turns, turns_of

HEADER = ["context", "knowledge", "response", "system"]
ROWS = [
    ["Is it heavy?", "The X7 weighs 1.2 kg.", 'No, it is "light"; 1.2 kg.', "A"],
    ["Hello\nWhere is it?", "The café is in Köln.", "In Köln 🎉", "B"],
    ["", "", "NA", "null"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TURNS = (
    Turn(("Is it heavy?",), ("The X7 weighs 1.2 kg.",), 'No, it is "light"; 1.2 kg.', "1", {"system": "A"}),
    Turn(("Hello", "Where is it?"), ("The café is in Köln.",), "In Köln 🎉", "2", {"system": "B"}),
    Turn((), (), "NA", "3", {"system": "null"}),
)
quick = settings(max_examples=150, derandomize=True, deadline=None)


def delimited(rows, delimiter=",", encoding="utf-8"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue().encode(encoding)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def read(data, name, **options):
    return turns_of(read_table(data, name), **options)


UNTIDY = [
    ["Responses"],
    [],
    [" Context", "KNOWLEDGE ", "Model response", "system"],
    ROWS[0],
    [""] * 4,
    *ROWS[1:],
]
LINES = "\n".join(map(json.dumps, RECORDS)).encode()
FRAME = pd.DataFrame(RECORDS)
FILES = {
    "clean.csv": delimited([HEADER, *ROWS]),
    "excel.csv": delimited(UNTIDY, ";", "utf-8-sig"),
    "hint.csv": b"sep=;\r\n" + delimited([HEADER, *ROWS], ";"),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "tabs.tsv": delimited([HEADER, *ROWS], "\t"),
    "tabs.txt": delimited([HEADER, *ROWS], "\t"),
    "piped": delimited(UNTIDY, ";"),
    "columns.json": FRAME.to_json().encode(),
    "reversed.json": FRAME[::-1].to_json().encode(),
    "split.json": FRAME.to_json(orient="split").encode(),
    "lists.json": json.dumps(FRAME.to_dict("list")).encode(),
    "run.json": json.dumps({"source": "x", "metrics": [{"name": "f1"}], "testCases": RECORDS}).encode(),
    "jq.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "frame.parquet": FRAME.to_parquet(),
    "book.xlsx": workbook([["Notes"], ["Collected in May"]], UNTIDY),
    "list.json": json.dumps(RECORDS, indent=2).encode(),
    "wrapped.json": json.dumps({"version": 2, "data": RECORDS}).encode(),
    "lines.jsonl": LINES.replace(b"\n", b"\r\n\r\n"),
    "lines.json": LINES,
    "LINES.JSONL.GZ": gzip.compress(LINES),
    "stdin": LINES,
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_turns(name):
    found = read(FILES[name], name)
    assert (found.turns, found.bad_rows) == (TURNS, ())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plain.txt", b'Yes, it is.\r\n\r\n"Up" is; well, good\r\n'),
        ("one.csv", b'response\nYes, it is.\n"""Up"" is; well, good"\n'),
        ("stdin", b'response\nYes, it is.\n"""Up"" is; well, good"\n'),
        ("stdin", b',response\n0,"Yes, it is."\n1,"""Up"" is; well, good"\n'),
        ("trailing.csv", b'response;\nYes, it is.;\n"""Up"" is; well, good";\n'),
        ("unquoted.tsv", b'id\tresponse\n1\tYes, it is.\n2\t"Up" is; well, good\n'),
        ("strings.json", json.dumps(["Yes, it is.", '"Up" is; well, good']).encode()),
    ],
)
def test_punctuation_in_a_response_is_not_taken_for_structure(name, data):
    assert [turn.response for turn in read(data, name).turns] == ["Yes, it is.", '"Up" is; well, good']


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('["One.", "Two."]', ("One.", "Two.")),
        ("['One.', \"It's two.\"]", ("One.", "It's two.")),
        ("['One.' \"It's two.\"\n 'a\\' \\'b']", ("One.", "It's two.", "a' 'b")),
        ("[np.str_('One.'), np.str_('Two.')]", ("One.", "Two.")),
        ("[{'text': 'One.', 'id': 1}\n {'text': 'Two.', 'id': 2}]", ("One.", "Two.")),
        ([{"page_content": "One.", "metadata": {}}, ["Title", ["Two."]]], ("One.", "Title", "Two.")),
        ([{"role": "user", "content": "One."}], ("One.",)),
        ("[1] says so [2]", ("[1] says so [2]",)),
        (float("nan"), ()),
        (1984, ("1984",)),
    ],
)
def test_a_context_may_be_a_list_in_any_usual_form(cell, expected):
    assert read(json.dumps({"context": cell}).encode(), "a.jsonl").turns[0].context == expected


def test_bad_rows_are_numbered_as_in_the_spreadsheet_and_the_others_go_on():
    data = b'id,response\na,fine\nb,"never closed\nc,also fine\nd,too,many\n\ne,\nf,"quoted, and fine"\n'
    found = read(data, "a.csv", need_response=True)
    assert [turn.id for turn in found.turns] == ["a", "c", "f"]
    assert [row.number for row in found.bad_rows] == [3, 5, 7]


def test_bad_json_lines_are_numbered_as_in_the_editor():
    data = b'{"response": "a"}\n\n{"response": \n7\n{"response": ["a", "b"]}\n'
    data += b'{"response": "\\ud83d"}\n{"response": "b"}'
    found = read(data, "a.jsonl")
    assert [turn.response for turn in found.turns] == ["a", "b"]
    assert [row.number for row in found.bad_rows] == [3, 4, 5, 6]


def test_read_turns_stops_at_the_first_bad_row(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"knowledge": "Cats purr.", "gold": null}\n')
    assert read_turns(str(path)) == [Turn(knowledge=("Cats purr.",), id="1", extra={"gold": None})]
    path.write_text('{"knowledge": "Cats purr."}\n{oops\n')
    with pytest.raises(SegueError, match="row 2: not valid JSON"):
        read_turns(path)
    with pytest.raises(SegueError, match="takes a file's path, not list"):
        read_turns([path])


def test_quotation_marks_in_a_tsv_swallow_no_row_unless_its_header_is_quoted():
    rows = 'a\t"One\nb\tTwo\n6"\tThree\n'
    assert [t.response for t in read(f"id\tresponse\n{rows}".encode(), "a.tsv").turns] == [
        '"One',
        "Two",
        "Three",
    ]
    assert read(b'"id"\t"response"\n"a"\t"One\nb\tTwo"', "a.tsv").turns[0].response == "One\nb\tTwo"


def test_columns_can_be_mapped_and_unmapped():
    data = b"Said,source,response\nHello,forum,old\n"
    (turn,) = read(data, "a.csv", columns={"response": "said", "knowledge": None}).turns
    assert turn == Turn(response="Hello", id="1", extra={"source": "forum", "response": "old"})


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"context,response\n", "no rows"),
        ("a.csv", b"left,right\n1,2\n", "no response column; the columns are 'left', 'right'"),
        ("a.csv", "response\ncafé\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("a.csv", "response\nhello\n".encode("utf-16-le"), "not UTF-8"),
        ("a.json", b'[{"response": "a"},', "not valid JSON"),
        ("a.jsonl.gz", gzip.compress(LINES)[:-20], "gzip file is damaged"),
        ("a.xlsx", FILES["book.xlsx"][:900], "not a readable xlsx"),
        ("a.xls", b"anything", "save it as CSV"),
        ("a.csv", b"\x89PNG\r\n\x1a\n", "is an image"),
        ("stdin", b"\xff\xd8\xff\xe0", "is an image"),
        ("a.csv", b"\n<!DOCTYPE html>\n<html>Sign in</html>", "is a web page"),
        ("a.html", b"<p>Hello</p>", "is a web page"),
        ("a.parquet", FILES["frame.parquet"][:-20], "not readable Parquet"),
        ("a.txt", b"Asked\tSaid\nWhy?\tBecause.\n", "no response column; the columns are 'Asked', 'Said'"),
        ("a.json", b'[{"out": {"said": "Hi"}}]', "the columns are 'out', 'out.said'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(SegueError, match=f"^{name}.*{cause}"):
        read(data, name, need_response=True)


@pytest.mark.parametrize("name", FILES)
def test_the_row_limit_holds_in_every_format(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(SegueError, match="more than 2 rows"):
        read(FILES[name], name)


def test_the_size_limit_applies_after_decompression(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b"a" * 2 * 10**6)
    for name, data in (("a.txt.gz", gzip.compress(b"a" * 2 * 10**6)), ("a.xlsx", zipped.getvalue())):
        with pytest.raises(SegueError, match="more than 1 MB"):
            read(data, name)


@quick
@given(
    st.lists(st.text("ab ,;|\t\"'\n=é", min_size=1).map(lambda text: f"x{text}"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_wrote_is_read_back(responses, delimiter):
    found = read(delimited([["id", "response"], *enumerate(responses)], delimiter), "a.csv")
    # A cell with one tab on each later line reads as well as rows of a TSV that is never quoted.
    tabs = ([line.count("\t") for line in text.split("\n") if line.strip()] for text in responses)
    if delimiter != "\t" or not any(own[0] == 0 and set(own[1:]) == {1} for own in tabs):
        assert [turn.response for turn in found.turns] == responses


@quick
@given(st.lists(st.text("ab '\"\\\n[]{},é").map(lambda text: f"x{text}x"), max_size=4))
def test_a_list_as_numpy_or_python_prints_it_is_read_back(passages):
    for written in (str(np.array(passages, dtype=object)), str(np.array(passages)), str(passages)):
        (turn,) = read(delimited([["contexts", "answer"], [written, "Yes."]]), "a.csv").turns
        assert list(turn.knowledge) == passages


@quick
@given(
    st.lists(st.sampled_from([*'{}[]",;:\t\r\n1\\', "response", "context", '"response":', "null", "é"])).map(
        "".join
    ),
    st.sampled_from(["a.csv", "a.tsv", "a.json", "a.jsonl", "a.txt", "a.xlsx"]),
)
def test_any_text_gives_turns_or_a_one_line_reason(text, name):
    try:
        found = read(text.encode(), name, need_response=True)
    except SegueError as error:
        assert "\n" not in str(error)
    else:
        assert found.turns or found.bad_rows
        assert all(turn.response.strip() for turn in found.turns)
