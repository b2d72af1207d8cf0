"""Graphs on disk and in ONNX Runtime."""

import ctypes
import json
import platform
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import onnxruntime
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from pipeline.store import paths
from pipeline.store.cache import digest
from pipeline.store.files import write_whole

_TYPES = {torch.float32: np.float32, torch.int32: np.int32, torch.int64: np.int64}
_NOWHERE = 64  # an empty tensor has no address, and ONNX Runtime insists on one
_INDEX = "graphs.json"  # each graph's checksum; written last, so that a folder is whole or counts as absent

onnxruntime.disable_telemetry_events()  # Windows has a channel that `ORT_DISABLE_TELEMETRY` does not close


class Session:
    """One graph. Any number of threads may run it at once."""

    def __init__(self, graph: bytes | Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads = torch.get_num_threads()
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it has met
        options.log_severity_level = 3
        # On a busy computer, a thread that spins takes the core from the one that it is waiting for.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if not any(torch.cpu.get_capabilities().get(name) for name in ("avx512_vnni", "avx_vnni")):
            # Without VNNI the fast kernel's sums could saturate. This one takes over twice as long.
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Tensor) -> list[Tensor]:
        return [torch.from_numpy(output) for output in self._session.run(None, _arrays(inputs))]

    def on_own_thread(self, **inputs: Tensor) -> list[Tensor]:
        """The same, while the caller only waits. So several at once take no more than `threads` cores."""
        arrays, done = _arrays(inputs), SimpleQueue[tuple[list[np.ndarray], str]]()
        self._session.run_async(None, arrays, lambda outputs, _, error: done.put((outputs, error)), None)
        outputs, error = done.get()
        if error:
            raise RuntimeError(error)
        return [torch.from_numpy(output) for output in outputs]

    def binding(self) -> "Binding":
        return Binding(self._session)


def _arrays(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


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
    name: str,
    base: Path,
    build: Callable[[], Mapping[str, bytes]],
    version: object = None,
    code: Sequence[str] = (),
) -> dict[str, Session]:
    """The graphs that `build` makes, kept until the weights in `base`, `version` or the code changes.

    `code` names the files that shape the graphs, as patterns within `pipeline/`, such as "generator/t5.py".
    By default it is the whole room in which `build` is defined. The tracer always counts.
    """
    code = code or [build.__module__.removeprefix("pipeline.").partition(".")[0] + "/**/*.py"]
    patterns = ("runtime/int8.py", "runtime/tracing.py", "pretrained/calibration.py", *code)
    files = [file for pattern in patterns for file in sorted((paths.ROOT / "pipeline").glob(pattern))]
    weights = (base / "model.safetensors").resolve()  # too large to read at every start
    folder = paths.graphs_dir(name) / digest(str(weights), weights.stat().st_mtime_ns, version, *files)
    sessions = _open(folder) or _build(folder, build)
    if platform.libc_ver()[0] == "glibc":  # it would hold on to some 300 MB that loading has freed
        ctypes.CDLL(None).malloc_trim(0)
    return sessions


def forget(name: str) -> None:
    """Removes the graphs that `cached` keeps under `name`."""
    shutil.rmtree(paths.graphs_dir(name), ignore_errors=True)


def _open(folder: Path) -> dict[str, Session] | None:
    with suppress(Exception):  # ONNX Runtime's errors share no other base class
        sums = json.loads((folder / _INDEX).read_bytes())
        files = {part: folder / f"{part}.onnx" for part in sums}
        if all(zlib.crc32(file.read_bytes()) == sums[part] for part, file in files.items()):
            return {part: Session(file) for part, file in files.items()}
    return None


def _build(folder: Path, build: Callable[[], Mapping[str, bytes]]) -> dict[str, Session]:
    """In place of older versions. A session that is opened from bytes keeps them, so files come first."""
    graphs = build()
    with suppress(OSError):  # with a full or read-only disk, they are built each time
        for other in set(folder.parent.glob("*")) - {folder}:
            shutil.rmtree(other, ignore_errors=True)
        for part, graph in graphs.items():
            write_whole(folder / f"{part}.onnx", graph)
        write_whole(folder / _INDEX, json.dumps({part: zlib.crc32(graph) for part, graph in graphs.items()}))
    return _open(folder) or {part: Session(graph) for part, graph in graphs.items()}
