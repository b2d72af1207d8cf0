"""The graphs' cache, and what ONNX Runtime is kept from doing."""

import os
import subprocess
import sys

import pytest
import torch

from pipeline.runtime.sessions import cached, forget
from pipeline.runtime.tracing import Trace
from pipeline.store import paths

FACTOR = torch.tensor(1.5)


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Loads two graphs, and tells how many times they have been built."""
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(paths, "ROOT", tmp_path)
    (tmp_path / "pipeline").mkdir()
    for name in ("model.safetensors", "pipeline/layers.py", "pipeline/other.py"):
        (tmp_path / name).touch()
    made = []

    def build():
        made.append(trace := Trace())
        graph = trace.finish({"y": trace.node("Mul", trace.input("x"), FACTOR)})
        return {"first": graph, "second": graph}

    def load(version=1):
        sessions = cached("own", tmp_path, build, version, code=["layers.py"])
        assert [sessions[part](x=torch.ones(1))[0] for part in ("first", "second")] == [FACTOR, FACTOR]
        return len(made)

    return load


def test_only_what_the_graphs_depend_on_builds_them_again(builds, tmp_path):
    assert [builds(version) for version in (1, 1, 2, 2)] == [1, 1, 2, 2]
    (tmp_path / "pipeline/other.py").write_text("changed")
    assert builds(2) == 2
    (tmp_path / "pipeline/layers.py").write_text("changed")
    assert builds(2) == 3
    assert len(list(tmp_path.rglob("first.onnx"))) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:20]),
        lambda file: file.write_bytes(file.read_bytes().replace(FACTOR.numpy().tobytes(), bytes(4))),
        lambda file: forget("own"),
    ],
)
def test_a_missing_or_damaged_graph_is_built_again(builds, tmp_path, damage):
    builds()
    damage(next(tmp_path.rglob("second.onnx")))
    assert [builds(), builds()] == [2, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(builds, tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "model.safetensors"))
    assert [builds(), builds()] == [1, 2]


def test_telemetry_is_off_before_onnx_runtime_starts():
    script = (
        "import os, sys, pipeline; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    clean = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", script], cwd=paths.ROOT, env=clean, capture_output=True)
    assert done.stdout.split() == [b"1", b"False"]
