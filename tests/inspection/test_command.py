"""`segue segment` around the model, which a stand-in replaces."""

import errno
import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pipeline.cli import main
from pipeline.inspection import exports, paper
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Checked, Support
from pipeline.turns import Segment

ROWS = [
    {
        "question": f"Question {corpus} {i}?",
        "knowledge": f"Fact {i}.",
        "response": "Word" + " word" * ((i * 7 + len(system) * i) % 10),
        "system": system,
        "corpus": corpus,
        "dialog_id": f"{corpus}{i // 2}",
        "faithfulness": i % 4,
    }
    for system in ("old", "newer")
    for corpus in ("wow", "dog")
    for i in range(6)
]


def write(rows):
    with open("in.jsonl", "w") as file:  # noqa: PTH123
        file.writelines(json.dumps(row) + "\n" for row in rows)


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    """Reads each response as one segment, and calls `before` with the number of each row."""
    model = SimpleNamespace(read=0, before=lambda row: None)

    def segment(turns):
        for turn in turns:
            model.before(model.read)
            model.read += 1
            whole = (Segment(0, len(turn.response), "plain"),)
            checked = Checked((Support("supported", 0.9),), len(turn.response) / 50)
            yield Segmented(turn, whole, whole, 1.0).with_check(checked if turn.knowledge else Checked())

    monkeypatch.setitem(
        sys.modules, "pipeline.api", SimpleNamespace(Segue=lambda: SimpleNamespace(segment=segment))
    )
    monkeypatch.chdir(tmp_path)
    write(ROWS)
    return model


def run(options):
    return main(["segment", "in.jsonl", *options.split()])


def test_from_the_file_to_the_paper(tmp_path, capsys):
    assert run("--group-by system --group-by corpus --label-column faithfulness --report paper/a") == 0
    err = capsys.readouterr().err
    assert all(
        text in err for text in ("newer / dog", "paired by", "Spearman", "6 in the column 'dialog_id'")
    )
    assert {path.name for path in (tmp_path / "paper/a").iterdir()} == set(paper.NAMES)
    assert "for 4 pairs" in (tmp_path / "paper/a/method.txt").read_text()


def test_a_sample_keeps_its_pairs_and_json_keeps_the_other_columns(capsys):
    write([row | {"text": "Wałęsa", "loss": float("inf")} for row in ROWS])
    assert run("--response-column response --sample 9 --json --group-by system") == 0
    out, err = capsys.readouterr()
    rows = [json.loads(line, parse_constant=pytest.fail) for line in out.splitlines()]
    assert [row["system"] for row in rows] == ["old"] * 4 + ["newer"] * 4 and "partner" not in err
    assert [row["dialog_id"] for row in rows[:4]] == [row["dialog_id"] for row in rows[4:]]
    assert rows[0]["faithfulness"] == len(rows[0]["text"]) / 50 and rows[0]["original.faithfulness"] in range(
        4
    )
    assert (rows[0]["original.text"], rows[0]["loss"]) == ("Wałęsa", float("inf"))


def test_no_knowledge_is_said_before_any_figure(capsys):
    write([{"response": "Hello there."}])
    assert run("") == 0
    err = capsys.readouterr().err
    assert "knowledge was found" in err[: err.index("segments a response")] and "by similarity" not in err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--export folder.csv", "not a file"),
        ("--export nowhere/out.csv", "no folder"),
        ("--export " + "long" * 99 + ".csv", "cannot write"),
        ("--report in.jsonl", "cannot write"),
        ("--report . --export means.csv", "would overwrite"),
        ("--group-by system --group-by nope", "'nope' to group by"),
        ("--group-by system --compare-with wow", "'wow' is none"),
        ("--conversation-column nope", "'nope' of conversations"),
        ("--label-column system --sample 1 --measure truth", "'truth'"),
        ("--label-column corpus --sample 1", "two different labels"),
    ],
    ids=range(10),
)
def test_a_mistake_is_refused_before_any_work(tmp_path, model, capsys, options, cause):
    (tmp_path / "folder.csv").mkdir()
    assert run(options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not model.read


def test_a_folder_without_permission_is_refused_before_any_work(tmp_path, model, capsys):
    (tmp_path / "locked").mkdir(0o500)
    if os.access("locked", os.W_OK):
        pytest.skip("this user may write anywhere")
    assert run("--export locked/out.csv") == 2
    assert "cannot write locked/out.csv" in capsys.readouterr().err and not model.read


def test_a_full_disk_leaves_the_old_export(tmp_path, monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert run("--export out.csv") == 2
    assert "cannot write out.csv: No space" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_sigterm_keeps_the_rows_done_and_replaces_no_export(tmp_path, model, capsys):
    handler = signal.getsignal(signal.SIGTERM)
    model.before = lambda row: row == 5 and signal.raise_signal(signal.SIGTERM)
    for name, done in (("out.jsonl", 5), ("out.partial.jsonl", 3), ("out.partial2.jsonl", 1)):
        model.read = 5 - done
        with pytest.raises(SystemExit, match="143"):
            run("--export out.jsonl")
        assert f"stopped after {done} of 24 rows: the export {name} is partial" in capsys.readouterr().err
        assert len((tmp_path / name).read_text().splitlines()) == done
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 5
    assert signal.getsignal(signal.SIGTERM) is handler


def test_a_closed_pipe_says_that_the_export_is_partial(tmp_path, answer, pytestconfig):
    (tmp_path / "in.jsonl").write_bytes(exports.to_json_lines([answer(0.5, id=str(i)) for i in range(2000)]))
    command = [
        sys.executable,
        "-m",
        "pipeline",
        "segment",
        tmp_path / "in.jsonl",
        "--json",
        "--export",
        tmp_path / "out.jsonl",
    ]
    with subprocess.Popen(
        command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        last = process.stderr.read().decode().splitlines()[-1]
    done = len((tmp_path / "out.jsonl").read_text().splitlines())
    assert process.returncode == 141
    assert f"stopped after {done:,} of 2,000 rows" in last and last.endswith("is partial")
