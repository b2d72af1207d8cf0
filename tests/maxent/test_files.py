import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.cli import main
from pipeline.errors import SegueError
from pipeline.maxent import Ranker, read_events

EVENTS = "2\n1 2 0 1 1 0.5\n0 1 2 1\n"


def test_events_read_alike_plain_gzipped_and_from_windows(tmp_path):
    (tmp_path / "plain").write_text(EVENTS)
    (tmp_path / "packed").write_bytes(gzip.compress(b"\xef\xbb\xbf" + EVENTS.replace("\n", "\r\n").encode()))
    (tmp_path / "names").write_text("0|first(a|b)\n")
    (context,) = read_events(tmp_path / "plain", tmp_path / "names")
    assert [(d.quality, d.features) for d in context.derivations] == [
        (1, {"first(a|b)": 1, "1": 0.5}),
        (0, {"2": 1}),
    ]
    assert read_events(tmp_path / "packed") == read_events(tmp_path / "plain")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no events"),
        ("two\n", "line 1"),
        (EVENTS + "3\n1 0\n", "line 4: 3 events announced"),
        ("1\n\n1 2 0 1\n", "line 3: 2 pairs announced"),
        ("1\n1 1 x 1\n", "line 2: expected the numbers"),
        ("1\n1 1 0 nan\n", "line 2: .*finite"),
    ],
)
def test_a_malformed_event_file_names_the_line(tmp_path, text, cause):
    (tmp_path / "events").write_text(text)
    with pytest.raises(SegueError, match=cause):
        read_events(tmp_path / "events")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("012 \n.-e²x", max_size=30))
def test_any_text_gives_contexts_or_one_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.events"
    path.write_text(text, encoding="utf-8")
    try:
        assert all(context.derivations for context in read_events(path))
    except SegueError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("name", ["weights.json", "weights.json.gz"])
def test_weights_survive_saving(tmp_path, name):
    ranker = Ranker({"één": 0.1, "b": -2.5})
    ranker.save(tmp_path / name)
    assert Ranker.load(tmp_path / name) == ranker


@pytest.mark.parametrize("text", ["[", "[]", '{"format": "segue-ranker", "version": 99, "weights": {}}'])
def test_other_files_are_no_weights(tmp_path, text):
    (tmp_path / "weights.json").write_text(text)
    with pytest.raises(SegueError, match="weights.json"):
        Ranker.load(tmp_path / "weights.json")


def test_the_command_trains_validates_and_saves(tmp_path, capsys):
    (tmp_path / "events").write_text(EVENTS * 12)
    assert (
        main(
            ["maxent", str(tmp_path / "events"), "--graft", "1", "--json", "--out", str(tmp_path / "w.json")]
        )
        == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert (result["accuracy"]["value"], result["random_accuracy"], result["features"]) == (1, 0.5, 1)
    assert Ranker.load(tmp_path / "w.json").weights == result["top_features"]
    assert main(["maxent", str(tmp_path / "events"), "--folds", "13"]) == 2
    assert "13 folds" in capsys.readouterr().err
