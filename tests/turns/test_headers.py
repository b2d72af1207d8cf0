import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.turns import Layout, read_table

WORDS = ["question", "answer", "text", "source", "inform", "Is it so?", "It is, I think.", "7"]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(WORDS[-3:]), *[st.sampled_from(WORDS)] * 2), min_size=1, max_size=8),
    st.booleans(),
    st.sampled_from(["", "Replies\n", "Exported,May\n\n", "Replies,,\n,,\n"]),
)
def test_no_cell_below_the_users_own_names_is_taken_for_the_header(rows, index, title):
    names = ["Asked", "What it said", "Act"]
    table = read_table((title + pd.DataFrame(rows, columns=names).to_csv(index=index)).encode(), "a.csv")
    assert [tuple(row.cells[name] for name in names) for row in table.rows] == rows
    assert any("skipped row 1 " in note for note in table.notes) == bool(title)


def test_rows_as_wide_as_the_table_may_stand_above_unmistakable_names():
    table = read_table(b"Run,first\nBy,the lab\nquestion,answer\nWhy?,Because.\n", "a.csv")
    assert table.columns == ("question", "answer")
    assert table.notes == ("skipped rows 1 to 2 ('Run first'), above the header in row 3",)


def test_the_user_can_say_where_the_header_is_or_that_there_is_none():
    data = b"Run,first\nAsked,Said\nWhy?,Because.\n"
    assert read_table(data, "a.csv", Layout(header=2)).columns == ("Asked", "Said")
    assert read_table(data, "a.csv", Layout(names=("said",))).columns == ("Asked", "Said")
    table = read_table(data, "a.csv", Layout(header=0))
    assert (table.columns, len(table.rows)) == (("column 1", "column 2"), 3)
    with pytest.raises(SegueError, match="row 9 cannot be the header"):
        read_table(data, "a.csv", Layout(header=9))


def test_a_header_that_looks_like_data_is_pointed_out():
    assert "looks like data" in read_table(b"Why?,Because.\nHow?,So.\n", "a.csv").notes[0]


def test_one_column_under_the_users_own_name_keeps_its_commas():
    data = b"Said\nYes, it is.\nNo, sorry.\n"
    for table in (read_table(data, "a.csv"), read_table(data, "stdin", Layout(names=("Said",)))):
        assert [row.cells for row in table.rows] == [{"Said": "Yes, it is."}, {"Said": "No, sorry."}]


@pytest.mark.parametrize("prose", [b"Well, yes, sure\nOh, no, never\n", b"Hello\tthere\nGood day\nanswer\n"])
def test_prose_is_not_taken_for_a_table(prose):
    assert [row.cells["response"] for row in read_table(prose, "a.txt").rows] == prose.decode().splitlines()


def test_the_row_numbers_that_r_writes_shift_no_column():
    table = read_table(b'"question"\t"answer"\n"1"\t"Why?"\t"Because."\n', "a.tsv")
    assert table.rows[0].cells == {"column 1": "1", "question": "Why?", "answer": "Because."}
