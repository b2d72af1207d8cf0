import errno
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.checkpoints import Checkpoint
from pipeline.pretrained.hub import FLAN
from pipeline.store.cards import CARD, WEIGHTS
from pipeline.store.paths import ROOT


def write(value=1.0, name="mine", root=None):
    weights = {"weight": torch.full((2, 2), value)}
    return checkpoints.write(root or checkpoints.user_root(), "style", name, weights, {"value": value}, FLAN)


def stored(name="mine"):
    """What the weights say, and what the card says."""
    checkpoint = checkpoints.find("style", name)
    return checkpoint.weights()["weight"][0, 0].item(), checkpoint.card().fields()["value"]


def files(home):
    return sorted(str(path.relative_to(home)) for path in home.rglob("*") if path.is_file())


def test_a_checkpoint_is_half_precision_with_a_versioned_card():
    checkpoint = write()
    assert checkpoint.weights()["weight"].dtype == torch.float16
    assert checkpoint.card().fields()["format_version"] == 1
    assert list(checkpoints.taught("style")) == ["mine"]


def test_replacing_changes_the_version_and_leaves_nothing_behind(home):
    version, before = write(1.0).version(), files(home)
    assert write(2.0).version() != version
    assert stored() == (2.0, 2.0) and files(home) == before


def test_installing_keeps_the_version(tmp_path):
    staged = write(root=tmp_path)
    assert (
        checkpoints.install(staged, staged.card().model_copy(update={"dev_scores": {}}), False).version()
        == staged.version()
    )


@pytest.mark.parametrize(
    ("file", "content"),
    [(CARD, b""), (CARD, b"[]"), (CARD, b'{"format_version": 1e999, "kind": "style"}'), (WEIGHTS, b"\0" * 9)],
)
def test_a_damaged_file_is_named(file, content):
    (write().folder / file).write_bytes(content)
    with pytest.raises(SegueError, match=f"'mine' is damaged .{file}"):
        stored()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format_version": 2}, "upgrade Segue"),
        ({"kind": "judge"}, "is a judge"),
        ({"base_model": "x"}, "on x"),
    ],
)
def test_a_card_that_does_not_suit_is_refused(change, reason):
    checkpoint = write()
    (checkpoint.folder / CARD).write_text(json.dumps(checkpoint.card().fields() | change))
    with pytest.raises(SegueError, match=reason):
        checkpoint.weights()


def test_weights_must_be_numbers_and_fit():
    with pytest.raises(SegueError, match="not numbers"):
        write(float("nan")).weights()
    with pytest.raises(SegueError, match="do not fit"):
        write().load_into(torch.nn.Linear(3, 3, bias=False))


@pytest.mark.parametrize(
    "name", ["", "Pirate", "../up", "a b", "x" * 33, "mine\n", "plain", "auto", "nul", "general"]
)
def test_bad_names(name):
    with pytest.raises(SegueError, match="name"):
        checkpoints.check_name("structure", name, replace=True)


def test_a_name_taken_during_a_write_is_not_overwritten(tmp_path, monkeypatch):
    staged, sweep = write(2.0, root=tmp_path), checkpoints._sweep

    def someone_else_arrives(parent):
        monkeypatch.setattr(checkpoints, "_sweep", sweep)
        write(1.0)

    monkeypatch.setattr(checkpoints, "_sweep", someone_else_arrives)
    with pytest.raises(SegueError, match="already a style 'mine'"):
        checkpoints.install(staged, staged.card(), replace=False)
    assert stored() == (1.0, 1.0)


def test_a_full_disk_keeps_the_old_one_and_adds_no_new_one(home, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(1.0)
    before = files(home)
    monkeypatch.setattr(os, "fsync", full)
    for name in ("mine", "other"):
        with pytest.raises(SegueError, match="No space left"):
            write(2.0, name)
    assert stored() == (1.0, 1.0) and files(home) == before


DIES_AT_A_STEP = """
import os, sys
from pathlib import Path
from pipeline.generator import checkpoints

steps = iter(range(int(sys.argv[2]), -1, -1))
def dying(function):
    return lambda *arguments: function(*arguments) if next(steps) else os._exit(9)
os.rename, os.fsync = dying(os.rename), dying(os.fsync)
staged = checkpoints.Checkpoint("style", "mine", Path(sys.argv[1]))
checkpoints.install(staged, staged.card(), replace=True)
"""


def test_after_a_kill_at_any_step_the_name_is_wholly_old_or_wholly_new(tmp_path):
    staged, seen = write(2.0, root=tmp_path), []
    for step in range(6):
        write(1.0)
        child = subprocess.run([sys.executable, "-c", DIES_AT_A_STEP, staged.folder, str(step)], cwd=ROOT)
        seen.append((child.returncode, *stored()))
        assert list(checkpoints.taught("style")) == ["mine"]
    assert seen == [(9, 1.0, 1.0)] * 4 + [(9, 2.0, 2.0), (0, 2.0, 2.0)]


def test_what_a_kill_left_long_ago_is_swept():
    parent = write().folder.parent
    for name in (".writing-old", ".writing-now"):
        (parent / name).mkdir()
    os.utime(parent / ".writing-old", (0, 0))
    write()
    assert sorted(path.name for path in parent.iterdir()) == [".writing-now", "mine"]


def test_only_taught_ones_can_be_removed(home):
    write()
    checkpoints.remove("style", "mine")
    assert not files(home)
    with pytest.raises(SegueError, match="no taught structure"):
        checkpoints.remove("structure", "general")


def test_a_removed_structure_takes_its_graphs_with_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "cache"))
    checkpoints.write(checkpoints.user_root(), "structure", "mine", {"weight": torch.ones(1)}, {}, FLAN)
    for name in ("structure-mine", "structure-general"):
        (tmp_path / "cache/fast" / name).mkdir(parents=True)
    checkpoints.remove("structure", "mine")
    assert [folder.name for folder in (tmp_path / "cache/fast").iterdir()] == ["structure-general"]


def test_a_preview_is_seen_by_its_own_thread_only(tmp_path):
    with checkpoints.previewing(Checkpoint("style", "draft", tmp_path)), ThreadPoolExecutor() as pool:
        assert "draft" in checkpoints.available("style")
        assert "draft" not in pool.submit(checkpoints.available, "style").result()
    assert "draft" not in checkpoints.available("style")


def test_listing_does_not_import_torch():
    code = "import sys; from pipeline.cli import main; main(['teach', 'list']); print('torch' in sys.modules)"
    write()
    lines = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).splitlines()
    assert lines[0].startswith("style\tmine") and lines[1] == "False"
