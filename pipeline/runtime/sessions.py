"""Graphs on disk and in ONNX Runtime."""

import ctypes
import hashlib
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from pipeline.store import paths

_TYPES = {torch.float32: np.float32, torch.int32: np.int32, torch.int64: np.int64}
_NOWHERE = 64  # an empty tensor has no address, and ONNX Runtime insists on one


class Session:
    """One graph. Any number of threads may run it at once."""

    def __init__(self, graph: bytes | Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it has met
        options.log_severity_level = 3
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # leave the cores to the next graph
        options.add_session_config_entry(
            "session.x64quantprecision", "1"
        )  # without VNNI, sums could saturate
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Tensor) -> list[Tensor]:
        arrays = {name: tensor.detach().numpy() for name, tensor in inputs.items()}
        return [torch.from_numpy(output) for output in self._session.run(None, arrays)]

    def binding(self) -> "Binding":
        return Binding(self._session)


class Binding:
    """One caller's way to run a graph again and again, on tensors that mostly stay where they are."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session, self._binding = session, session.io_binding()
        self._places: dict[str, tuple[torch.Size, int]] = {}

    def run(self, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor]) -> None:
        """Reads and writes the tensors' own memory. All are contiguous."""
        for bind, tensors in ((self._binding.bind_input, inputs), (self._binding.bind_output, outputs)):
            for name, tensor in tensors.items():
                assert tensor.is_contiguous()
                if self._places.get(name) != (place := (tensor.shape, tensor.data_ptr() or _NOWHERE)):
                    self._places[name] = place
                    bind(name, "cpu", 0, _TYPES[tensor.dtype], *place)
        self._session.run_with_iobinding(self._binding)


@contextmanager
def between_graphs() -> Iterator[None]:
    """Inference, with PyTorch's small sums kept on the calling thread. Other threads are not affected.

    PyTorch's workers spin for a while after each sum, on the very cores that the next graph needs.
    """
    torch.get_num_threads()  # a thread's first call sets its number, and would undo the limit
    with torch.inference_mode(), _pools().limit(limits=1):
        yield


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def cached(
    name: str, base: Path, build: Callable[[], Mapping[str, bytes]], version: object = None
) -> dict[str, Session]:
    """The graphs that `build` makes. They are kept until the base model, `version` or the code changes."""
    here, weights = Path(__file__).parent, (base / "model.safetensors").resolve()
    folders = ("runtime", "pretrained", "generator")
    code = [file.read_bytes() for folder in folders for file in sorted((here.parent / folder).rglob("*.py"))]
    digest = hashlib.sha256(repr((weights, weights.stat().st_mtime_ns, version, code)).encode()).hexdigest()[
        :16
    ]
    sessions = _open_or_build(paths.graphs_dir(name) / digest, build)
    if platform.libc_ver()[0] == "glibc":  # it would hold on to some 300 MB that loading has freed
        ctypes.CDLL(None).malloc_trim(0)
    return sessions


def _open_or_build(folder: Path, build: Callable[[], Mapping[str, bytes]]) -> dict[str, Session]:
    with suppress(Exception):  # ONNX Runtime's errors for a damaged file share no other base class
        if sessions := {file.stem: Session(file) for file in folder.iterdir()}:
            return sessions
    graphs = build()
    with suppress(OSError):  # with a full or read-only disk, it is built each time
        _store(folder, graphs)
    return {part: Session(graph) for part, graph in graphs.items()}


def _store(folder: Path, graphs: Mapping[str, bytes]) -> None:
    """In place of older versions. The folder appears whole, since another process may be looking for it."""
    shutil.rmtree(folder.parent, ignore_errors=True)
    folder.parent.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder.parent.parent, ignore_cleanup_errors=True) as scratch:
        for part, graph in graphs.items():
            (Path(scratch) / f"{part}.onnx").write_bytes(graph)
        Path(scratch).rename(folder)
