import io

import openpyxl
import pytest
from openpyxl.styles import Font

from pipeline.errors import SegueError
from pipeline.turns import Layout, limits, read_table, turns_of

HEADER = ["question", "knowledge", "response"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read(book, **layout):
    book.save(out := io.BytesIO())
    return turns_of(read_table(out.getvalue(), "a.xlsx", Layout(**layout)), need_response=True)


def test_a_cell_merged_down_belongs_to_each_row_and_a_merged_title_is_no_header():
    rows = [["Why?", "Cats purr.", "A."], ["How?", None, "B."], ["Who?", None, "C."]]
    book = workbook(one=[["Replies"], HEADER, *rows])
    book["one"].merge_cells("A1:C1")
    book["one"].merge_cells("B3:B4")
    assert [turn.knowledge for turn in read(book).turns] == [("Cats purr.",), ("Cats purr.",), ()]


def test_each_systems_sheet_is_read_and_the_others_are_named():
    book = workbook(
        notes=[["Collected in May"]],
        old=[HEADER, ["Why?", "Cats purr.", "A."]],
        new=[["Title"], ["Answer", "Question", "Knowledge"], ["B.", "Why?", "Cats purr."], [None, "How?"]],
    )
    found = read(book)
    assert [(t.id, t.context, t.response, t.extra) for t in found.turns] == [
        ("1", ("Why?",), "A.", {"sheet": "old"}),
        ("1", ("Why?",), "B.", {"sheet": "new"}),
    ]
    assert [str(row) for row in found.bad_rows] == ["sheet 'new', row 4: the response is empty"]
    assert found.notes[0] == "read the sheets 'old', 'new'; did not read 'notes'"
    assert [turn.response for turn in read(book, sheet="new").turns] == ["B."]
    with pytest.raises(SegueError, match="no sheet 'x'; the sheets are 'notes', 'old', 'new'"):
        read(book, sheet="x")


def test_hidden_sheets_and_charts_are_passed_over():
    book = workbook(draft=[HEADER, ["Why?", "Old.", "Hidden."]], final=[["response"], ["Seen."]])
    book["draft"].sheet_state = "hidden"
    book.create_chartsheet("chart")
    found = read(book)
    assert [turn.response for turn in found.turns] == ["Seen."] and "'draft (hidden)'" in found.notes[0]


def test_excels_escapes_are_undone_and_a_remark_beside_a_row_is_kept():
    book = workbook(one=[HEADER, ["Why?", "One._x000D_\nTwo.", "A_x000D_\nB", None, "check"]])
    (turn,) = read(book).turns
    assert (turn.knowledge, turn.response, turn.extra) == (("One.", "Two."), "A\nB", {"column 5": "check"})


def test_formatted_empty_rows_do_not_count(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    book = workbook(one=[HEADER, ["Why?", "Cats purr.", "A."]])
    for row in range(3, 60):
        book["one"].cell(row, 2).font = Font(bold=True)
    assert len(read(book).turns) == 1
