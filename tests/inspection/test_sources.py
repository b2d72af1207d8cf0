from collections import Counter

import pytest

from pipeline.errors import SegueError
from pipeline.inspection.sources import NO_KNOWLEDGE, Source, gather, open_sources
from pipeline.turns import read_table


def source(text, name="a.csv", *responses):
    return Source(read_table(text.encode(), name), {}, responses)


def test_two_files_of_one_name_are_two_systems(tmp_path):
    material = gather([source("response\nA."), source("response\nB."), source("response\nC.", "a.csv (2)")])
    assert len({turn.extra["file"] for turn in material.items}) == 3
    paths = [tmp_path / folder / "out.csv" for folder in ("old", "new")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("response\nA.")
    assert [turn.extra["file"] for turn in gather(open_sources(paths, {})).items] == [
        "old/out.csv",
        "new/out.csv",
    ]


def test_it_says_what_was_used_skipped_and_missing():
    material = gather([source("Replies\nquestion,old,new,Snippet\nWhy?,A.,B.,So.", "a.csv", "old", "new")])
    assert material.notes == (
        "a.csv: skipped row 1 ('Replies'), above the header in row 2",
        "a.csv: response from 'old', 'new'; context from 'question'",
        "a.csv: unused, but kept for grouping and export: 'Snippet'",
    )
    assert material.warnings == (f"a.csv: {NO_KNOWLEDGE}",)
    partly = gather([source("knowledge,response\nSo.,A.\n,B.")])
    assert (partly.warnings, partly.notes[-1]) == ((), "a.csv: no knowledge in 1 of the 2 turns")


def test_the_command_line_is_told_which_flags_to_use(tmp_path):
    (path := tmp_path / "a.csv").write_text("Asked,Said\nWhy?,So.")
    with pytest.raises(SegueError, match="--response-column.*--header.*'Asked', 'Said'"):
        open_sources([path], {})


def test_a_sample_keeps_every_systems_answer_to_a_turn():
    rows = [f"Why {n}?,So." for n in range(40)]
    material = gather([source("\n".join(["question,answer", *own])) for own in (rows, rows[::-1])])
    assert list(Counter(turn.context for turn in material.sample(11).items).values()) == [2] * 5
