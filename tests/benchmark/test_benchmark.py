"""That the benchmark runs and counts what it says. No test here depends on how long anything takes."""

import json
import shutil
import socket
from dataclasses import asdict, replace

import pytest

from pipeline import SegueError, Turn
from pipeline.benchmark import classroom, inputs, timing
from pipeline.cli import bench, main
from pipeline.generator.models import Models
from pipeline.generator.tokens import Source
from pipeline.pretrained import hub


@pytest.mark.slow
def test_the_rivals_get_segues_sources_and_its_length():
    calls = []

    def rival(sources, length):
        calls.append((len(set(sources)), length))
        return [length] * len(sources)

    rivals = {"transformers": rival, "ctranslate2": rival}
    timings = timing.measure(Models(), rivals, inputs.built_in()[:2], lambda *_: None)
    assert {(1, timings.reply_tokens), (1, 1)} < set(calls)
    assert list(timings.seconds) == ["segue", "transformers", "ctranslate2"]
    assert 0 < timings.compare_first_words < timings.compare_click
    start = {"seconds": 1.0, "peak_megabytes": 900.0}
    rest = {
        "start": start,
        "first_start": start,
        "base": "",
        "inputs": "",
        "threads": 1,
        "machine": "",
        "versions": {},
    }
    assert f"{timings.seconds['segue']:.3f}" in bench._speed_table(asdict(timings) | rest)[1]


@pytest.mark.slow
def test_both_rivals_run_a_t5_for_as_long_as_they_are_told(tmp_path, monkeypatch):
    pytest.importorskip("ctranslate2")
    from transformers import T5Config, T5ForConditionalGeneration

    from pipeline.benchmark import rivals

    sizes = {"d_model": 16, "d_kv": 8, "num_heads": 2, "d_ff": 32, "num_layers": 1, "num_decoder_layers": 1}
    config = T5Config.from_pretrained(hub.FLAN.folder(), **sizes)
    T5ForConditionalGeneration(config).save_pretrained(tmp_path / "tiny")
    shutil.copy(hub.FLAN.folder() / "tokenizer.json", tmp_path / "tiny")
    monkeypatch.setenv("SEGUE_MODELS", str(tmp_path))
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path))
    sources = [Source((37, 1712, 1), 1), Source((37, 1782, 19, 270, 1), 1)]
    for rival in rivals.load(replace(hub.FLAN, name="tiny"), threads=1).values():
        assert [rival(sources, length) for length in (1, 7)] == [[1, 1], [7, 7]]


def test_a_rival_that_stops_early_is_not_timed():
    with pytest.raises(RuntimeError, match="were asked for"):
        timing._rivals({"lazy": lambda sources, length: [length - 1]}, [], 5)


def test_turns_are_spread_over_the_file_and_have_knowledge():
    turns = [Turn(knowledge=("It is a fact.",) * (n % 2), id=str(n)) for n in range(480)]
    assert [int(turn.id) for turn in inputs.spread(turns)] == list(range(1, 480, 20))
    assert len(set(inputs.built_in())) == inputs.COUNT
    with pytest.raises(SegueError, match="the file has 5"):
        inputs.spread(turns[:10])


def test_a_reply_gives_away_whose_it_is():
    assert classroom.owners(classroom.request(17).turn.knowledge, 150) == {17}
    assert classroom.owners(["It costs 1003 dollars.", "Or 1149, since 1999."], 150) == {3, 149}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--threads 0", "--threads is from 1"), ("--classroom turns.csv", "takes no FILE"), ("", '".[bench]"')],
)
def test_a_mistake_is_one_line(arguments, message, monkeypatch, capsys):
    monkeypatch.setattr(bench, "find_spec", lambda name: None)
    assert main(["bench", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.slow
def test_a_small_class_on_a_real_server(capsys, monkeypatch):
    monkeypatch.setattr(bench, "CLICKS", 1)
    monkeypatch.setattr(classroom, "ALONE", 1)
    monkeypatch.setattr(classroom, "AGAIN", 1)
    monkeypatch.setattr(classroom, "READINGS", 1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = f"bench --classroom --visitors 2 --requests 4 --json --port {taken.getsockname()[1]}"
        assert main(arguments.split()) == 2
    assert main(arguments.split()) == 0
    figures = json.loads(capsys.readouterr().out)
    counts = [
        figures[key] for key in ("asked", "answered", "with_anothers_price", "written_again", "differed")
    ]
    assert counts == [2, 2, 0, 2, 0]
    assert list(figures["megabytes_after"]) == ["2", "4"]
    assert 0 < figures["longest_first_words"] < figures["longest_wait"]
    assert "lone clicks" in bench._class_table(figures | {"megabytes_after": {2: 1.0}})[2]
