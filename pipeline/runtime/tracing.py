"""Runs PyTorch code on an example, and writes down each call as ONNX nodes.

So the model keeps one definition, and the example doubles as the calibration of its int8 matrices. Only the
handful of calls that a transformer layer makes are known, which takes a second where `torch.onnx.export`
would first have to compile.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import onnx
import torch
import torch.nn.functional as F
from onnx import helper, numpy_helper
from torch import Tensor
from torch.overrides import TorchFunctionMode

from pipeline.runtime.int8 import LEVELS, quantise

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operators
Operand = Tensor | str | Sequence[int]  # a traced tensor or a weight, a node's output, or a list of sizes
_DESCRIBING = {"__get__", "size", "dim"}  # such as `x.shape` and `x.dtype`, which say nothing of the values


class Trace(TorchFunctionMode):
    """Inside `with`, every call on an input, or on what was computed from one, adds to the graph."""

    def __init__(self) -> None:
        super().__init__()
        self._graph = onnx.GraphProto(name="segue")
        self._traced: dict[int, tuple[str, Tensor]] = {}  # by id; holding a tensor keeps its id its own
        self._paused = False

    def input(self, name: str, dtype: int = onnx.TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, dtype, None))
        return name

    def standing_for(self, example: Tensor, name: str) -> Tensor:
        """From now on, calls on `example` are calls on the graph's value `name`."""
        self._traced[id(example)] = name, example
        return example

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For computing the example of a part whose nodes are added by hand."""
        was, self._paused = self._paused, True
        try:
            yield
        finally:
            self._paused = was

    def node(self, kind: str, *operands: Operand, also: Sequence[str] = (), **attributes: Any) -> str:
        """Adds a node and returns its first output. Those in `also` follow it, as outputs of the graph."""
        inputs, name = list(map(self._name, operands)), f"{kind}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name, *also], name, **attributes))
        self._graph.output.extend(
            helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in also
        )
        return name

    def finish(self, outputs: Mapping[str, Operand]) -> bytes:
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [self._name(value)], [name]))
            self._graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        versions = [helper.make_opsetid("", 23), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(self._graph, ir_version=11, opset_imports=versions).SerializeToString()

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if id(operand) in self._traced:
            return self._traced[id(operand)][0]
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(torch.as_tensor(operand).numpy(), name))
        return name

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        if self._paused or not self.reaches(*args, *kwargs.values()):
            return result
        if func.__name__ in _DESCRIBING and not isinstance(result, Tensor):
            return result
        _require(func in _NODES, func.__name__)
        names = _NODES[func](self, *args, **kwargs)
        results = result if isinstance(result, tuple) else (result,)
        for example, name in zip(results, [names] if isinstance(names, str) else names, strict=True):
            self.standing_for(example, name)
        return result

    def reaches(self, *values: object) -> bool:
        """Whether any of them depends on an input, be it inside a list."""
        return any(self.reaches(*v) if isinstance(v, list | tuple) else id(v) in self._traced for v in values)


def _require(known: bool, call: str) -> None:
    """Left out of the graph, a call's result would be built in as a constant."""
    if not known:
        raise NotImplementedError(f"the fast path has no ONNX nodes for {call}")


def _linear(trace: Trace, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> str:
    """Each row of `x` has a scale of its own and the sums are of integers, so no row affects another."""
    _require(not trace.reaches(weight, bias), "linear with weights that depend on an input")
    matrix = quantise(weight, bias, example=x)
    even = trace.node("Mul", trace.node("Sub", x, matrix.centre), matrix.evening)
    largest = trace.node("ReduceMax", trace.node("Abs", even), [-1])
    step, zero = torch.tensor(1 / LEVELS), torch.tensor(LEVELS + 1, dtype=torch.uint8)
    levels = trace.node("QuantizeLinear", trace.node("Div", even, largest), step, zero)
    product = trace.node(
        "MatMulIntegerToFloat", levels, matrix.levels.T, step, matrix.scales, zero, domain=MICROSOFT
    )
    return trace.node("Add", trace.node("Mul", product, largest), matrix.bias)


def _layer_norm(trace: Trace, x: Tensor, shape: Any, weight: Tensor, bias: Tensor, eps: float) -> str:
    return trace.node("LayerNormalization", x, weight, bias, axis=-len(shape), epsilon=eps)


def _rms_norm(trace: Trace, x: Tensor, shape: Any, weight: Tensor, eps: float) -> str:
    return trace.node("RMSNormalization", x, weight, axis=-len(shape), epsilon=eps)


def _elementwise(kind: str) -> Callable[..., str]:
    return lambda trace, x, y: trace.node(kind, x, y if isinstance(y, Tensor) else x.new_tensor(y))


def _transpose(trace: Trace, x: Tensor, first: int, second: int) -> str:
    order = list(range(x.ndim))
    order[first], order[second] = order[second], order[first]
    return trace.node("Transpose", x, perm=order)


def _unflatten(trace: Trace, x: Tensor, axis: int, sizes: Sequence[int]) -> str:
    _require(axis in (-1, x.ndim - 1), "unflatten of any axis but the last")
    return trace.node("Reshape", x, [0] * (x.ndim - 1) + list(sizes))


def _chunk(trace: Trace, x: Tensor, chunks: int, dim: int = 0) -> list[str]:
    """Of an axis whose size is fixed, such as the width."""
    size = -(-x.shape[dim] // chunks)
    return [trace.node("Slice", x, [start], [start + size], [dim]) for start in range(0, x.shape[dim], size)]


def _attention(
    trace: Trace, q: Tensor, k: Tensor, v: Tensor, attn_mask: Tensor | None = None, scale: float | None = None
) -> str:
    """A mask, [1, H, S, S], is added to the scores."""
    if attn_mask is None:
        return trace.node("Attention", q, k, v, scale=scale)
    _require(trace.reaches(attn_mask), "attention with a mask that is fixed to the example's length")
    return trace.node("Attention", q, k, v, attn_mask, scale=scale)


# In a Reshape, 0 keeps a dimension's size, so the example's batch and length are not built in.
_NODES: dict[Callable[..., Any], Callable[..., str | list[str]]] = {
    F.linear: _linear,
    F.layer_norm: _layer_norm,
    F.rms_norm: _rms_norm,
    F.gelu: lambda trace, x, approximate="none": trace.node("Gelu", x, approximate=approximate),
    F.scaled_dot_product_attention: _attention,
    Tensor.add: _elementwise("Add"),
    Tensor.mul: _elementwise("Mul"),
    Tensor.chunk: _chunk,
    Tensor.transpose: _transpose,
    Tensor.permute: lambda trace, x, *order: trace.node("Transpose", x, perm=order),
    Tensor.flatten: lambda trace, x, first: trace.node("Reshape", x, [0] * (first % x.ndim) + [-1]),
    Tensor.unflatten: _unflatten,
    Tensor.unbind: lambda trace, x, axis: [
        trace.node("Gather", x, torch.tensor(index), axis=axis) for index in range(x.shape[axis])
    ],
}
