"""The registry, against a stand-in for the hub that keeps files as its client does."""

import hashlib
import os
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from pipeline import SegueError
from pipeline.cli import main
from pipeline.pretrained import downloads, hub
from pipeline.store import paths
from pipeline.store.cards import Card

FILES = {"config.json": b"{}", "vocab.txt": b"a\nb\n", hub.WEIGHTS: save({"w": np.ones(8)})}
MODEL = replace(hub.FLAN, name="some/model", files=tuple(FILES))


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The files that the hub was asked for."""
    asked = []

    def download(name, file, revision, force_download=False, tqdm_class=None):
        asked.append(file)
        content, root = FILES[file], tmp_path / "models--some--model"
        total = hashlib.sha256() if file == hub.WEIGHTS else hashlib.sha1(b"blob %d\0" % len(content))
        total.update(content)
        blob, link = root / "blobs" / total.hexdigest(), root / "snapshots" / revision / file
        for folder in (blob.parent, link.parent):
            folder.mkdir(parents=True, exist_ok=True)
        if force_download or not blob.exists():
            blob.write_bytes(content)
        link.unlink(missing_ok=True)
        link.symlink_to(blob)
        if tqdm_class:
            with tqdm_class(total=4_000_000, unit="B", name="any") as bar:
                bar.update(4_000_000)
        return str(link)

    monkeypatch.delenv("SEGUE_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "hf_hub_download", download)
    monkeypatch.setattr(hub, "snapshot_download", unreachable)
    return asked


def unreachable(*_, **__):
    raise ConnectionError


def test_a_download_reports_its_megabytes_and_happens_once(asked):
    reports = []
    downloads.fetch([MODEL, MODEL], lambda *report: reports.append(report))
    assert (reports[0], reports[-1]) == (("Downloading some/model", 0, 4), ("Downloading some/model", 4, 4))
    assert asked == list(FILES)


@pytest.mark.parametrize("file", FILES)
def test_a_file_cut_short_is_downloaded_again(asked, file):
    (MODEL.folder() / file).write_bytes(FILES[file][:-1])
    assert (MODEL.folder() / file).read_bytes() == FILES[file]
    assert asked == [*FILES, file]


def test_a_thorough_check_finds_one_changed_weight(asked):
    (MODEL.folder() / hub.WEIGHTS).write_bytes(FILES[hub.WEIGHTS][:-1] + b"\0")
    assert (MODEL.folder(thorough=True) / hub.WEIGHTS).read_bytes() == FILES[hub.WEIGHTS]


def test_damage_that_cannot_be_mended_is_named(asked, monkeypatch):
    (MODEL.folder() / hub.WEIGHTS).write_bytes(b"")
    monkeypatch.setattr(hub, "hf_hub_download", unreachable)
    with pytest.raises(SegueError, match="the damaged some/model"):
        MODEL.folder()


def test_an_interrupted_download_is_cleared_and_a_running_one_is_not(asked):
    old, running = (MODEL.folder().parents[1] / "blobs" / f"{name}.incomplete" for name in "ab")
    old.touch(), running.touch()
    os.utime(old, (0, 0))
    MODEL.folder()
    assert (old.exists(), running.exists()) == (False, True)


def test_a_users_own_model_is_found_without_the_hub(asked):
    folder = MODEL.folder()
    (refs := folder.parents[1] / "refs").mkdir()
    (refs / "main").write_text(MODEL.revision)
    assert hub.locate("some/model") == hub.locate(folder) == folder
    with pytest.raises(SegueError, match="other/model.*check the name"):
        hub.locate("other/model")


def test_download_names_the_model_that_is_missing(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("SEGUE_MODELS", str(tmp_path))
    assert main(["download"]) == 2
    assert hub.FLAN.name in capsys.readouterr().err


def test_bart_is_downloaded_only_for_a_checkpoint_that_needs_it(monkeypatch, tmp_path, capsys):
    def fetches_bart(*flags):
        assert main(["download", *flags]) == 0
        return hub.BART.name in capsys.readouterr().out

    monkeypatch.setattr(hub.HubModel, "folder", lambda *_: tmp_path)
    monkeypatch.setattr(paths, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path))
    assert not fetches_bart() and fetches_bart("--all")
    Card.of("style", hub.BART).write(tmp_path / "checkpoints" / "styles" / "pirate")
    assert fetches_bart()


def test_the_first_download_is_under_its_limit():
    assert sum(model.megabytes for model in hub.SERVING) < 2500
