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
        result = func(*args, **(kwargs or {}))
        results = result if type(result) is tuple else (result,)
        if (
            self._paused
            or not isinstance(results[0], Tensor)
            or self._traced.keys().isdisjoint(map(id, args))
        ):
            return result
        if func not in _NODES:
            raise NotImplementedError(f"the fast path has no ONNX nodes for {func.__name__}")
        names = _NODES[func](self, *args, **(kwargs or {}))
        for example, name in zip(results, [names] if isinstance(names, str) else names, strict=True):
            self.standing_for(example, name)
        return result


def _linear(trace: Trace, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> str:
    """Each row of `x` has a scale of its own and the sums are of integers, so no row affects another."""
    matrix = quantise(weight, bias, example=x)
    even = trace.node("Mul", trace.node("Sub", x, matrix.centre), matrix.evening)
    largest = trace.node("ReduceMax", trace.node("Abs", even), [-1])
    step, zero = torch.tensor(1 / LEVELS), torch.tensor(LEVELS + 1, dtype=torch.uint8)
    levels = trace.node("QuantizeLinear", trace.node("Div", even, largest), step, zero)
    product = trace.node(
        "MatMulIntegerToFloat", levels, matrix.levels.T, step, matrix.scales, zero, domain=MICROSOFT
    )
    return trace.node("Add", trace.node("Mul", product, largest), matrix.bias)


def _layer_norm(trace: Trace, x: Tensor, _: Any, weight: Tensor, bias: Tensor, eps: float) -> str:
    return trace.node("LayerNormalization", x, weight, bias, epsilon=eps)


def _transpose(trace: Trace, x: Tensor, first: int, second: int) -> str:
    order = list(range(x.ndim))
    order[first], order[second] = second, first
    return trace.node("Transpose", x, perm=order)


def _attention(trace: Trace, query: Tensor, keys: Tensor, values: Tensor, visible: None) -> str:
    assert visible is None, "texts are encoded one at a time, with no padding to hide"
    return trace.node("Attention", query, keys, values)


# In a Reshape, 0 keeps a dimension's size, so the example's batch and length are not built in.
_NODES: dict[Callable[..., Any], Callable[..., str | list[str]]] = {
    F.linear: _linear,
    F.layer_norm: _layer_norm,
    F.gelu: lambda trace, x: trace.node("Gelu", x),
    F.scaled_dot_product_attention: _attention,
    Tensor.add: lambda trace, x, y: trace.node("Add", x, y),
    Tensor.transpose: _transpose,
    Tensor.permute: lambda trace, x, *order: trace.node("Transpose", x, perm=order),
    Tensor.flatten: lambda trace, x, first: trace.node("Reshape", x, [0] * first + [-1]),
    Tensor.unflatten: lambda trace, x, _, sizes: trace.node("Reshape", x, [0] * (x.ndim - 1) + list(sizes)),
    Tensor.unbind: lambda trace, x, axis: [
        trace.node("Gather", x, torch.tensor(index), axis=axis) for index in range(x.shape[axis])
    ],
}
