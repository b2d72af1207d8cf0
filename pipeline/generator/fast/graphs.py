"""The graphs of a structure's encoder and decoder, and of what goes before and after the decoder."""

import torch
import torch.nn.functional as F
from onnx import TensorProto
from torch import Tensor, nn

from pipeline.generator import t5
from pipeline.generator.base import Base, Cache, DecoderLayer, Memory
from pipeline.generator.model import Generator, Structure
from pipeline.generator.tokens import Tokens
from pipeline.pretrained import calibration
from pipeline.pretrained.graphs import encoder_graph
from pipeline.runtime.tracing import MICROSOFT, Trace


@torch.no_grad()
def merged(base: Base, structure: Structure) -> Base:
    """The structure's deltas go into `base` itself, before anything is rounded."""
    for name, layer in base.named_modules():
        if isinstance(layer, nn.Linear) and (delta := structure.delta(name)):
            layer.weight.addmm_(delta.up, delta.down)
    return base


@torch.no_grad()
def encoder_graphs(base: Base, tokens: Tokens) -> dict[str, bytes]:
    embedded = base.embedding(torch.tensor([tokens.source(calibration.KNOWLEDGE, calibration.CONTEXT).ids]))
    if not isinstance(base, t5.T5):
        return {"encoder": encoder_graph(base.encoder, base.encoder.place(embedded))}
    nearness = base.encoder.nearness(embedded.shape[1])
    with Trace() as trace:
        trace.standing_for(nearness, trace.input("nearness"))
        states = base.encoder.through(trace.standing_for(embedded, trace.input("embedded")), nearness)
    return {"encoder": trace.finish({"states": states})}


@torch.no_grad()
def decoder_graphs(base: Base, structure: Structure, tokens: Tokens) -> dict[str, bytes]:
    generator = Generator(base, structure, {})
    encoded = generator.encode([tokens.source(calibration.KNOWLEDGE, calibration.CONTEXT)])
    replies = [[*base.prefix, *tokens.ids(reply)] for reply in calibration.REPLIES]
    ids = torch.tensor([reply[: min(map(len, replies))] for reply in replies])
    decoder = generator.decoder

    with Trace() as trace:
        states = trace.standing_for(encoded.states, trace.input("states"))
        pairs = {
            f"pairs_{i}": layer.get_submodule("cross_kv")(states) for i, layer in enumerate(decoder.layers)
        }
    graphs = {"memory": trace.finish(pairs)}

    positions = torch.arange(ids.shape[1]).expand_as(ids)
    on_context = (torch.arange(len(ids)) % 2)[:, None].expand_as(ids).float()
    memory = generator.remember(encoded)
    embedded = decoder.place(generator.embedding(ids), positions)
    earlier = decoder.earlier(positions)
    with Trace() as trace:
        trace.standing_for(embedded, trace.input("embedded"))
        adapt = _Adapters(trace, decoder.shape.width, base.relative_adapters)
        nearness = trace.input("nearness") if earlier.is_floating_point() else ""
        for name, dtype in (
            ("last", TensorProto.INT32),
            ("seen", TensorProto.INT32),
            ("seats", TensorProto.INT64),
            ("places", TensorProto.INT64),
            ("hidden", TensorProto.FLOAT),
        ):
            trace.input(name, dtype)
        x = decoder.first(embedded)
        for layer in decoder.layers:
            kernels = _Kernels(layer, trace, nearness)
            x = type(layer).forward(kernels, x, positions, earlier, memory, on_context, adapt, None)
        x = decoder.last(x)
    graphs["decoder"] = trace.finish({"states": x, "effects": trace.node("Mean", *adapt.effects)})

    with Trace() as trace:
        trace.standing_for(x, trace.input("states"))
        logits = F.linear(x, base.output.weight[generator.structure.words])
    return graphs | {"output": trace.finish({"logits": logits})}


class _Kernels(DecoderLayer):
    """The same layer, with ONNX Runtime's kernels for its two attentions. Each works on one row at a time."""

    def __init__(self, layer: nn.Module, trace: Trace, nearness: str) -> None:
        self.__dict__.update(layer.__dict__)
        self.trace, self.after_lengths = trace, ["", "", "", nearness] if nearness else []

    def attend_to_reply(self, x: Tensor, positions: Tensor, earlier: Tensor, cache: Cache | None) -> Tensor:
        """The cache is written in place, when each `new_` output is bound to its input's memory."""
        trace, names = self.trace, [f"cached_keys_{self.index}", f"cached_values_{self.index}"]
        with trace.paused():
            example = super().attend_to_reply(x, positions, earlier, cache)
        attended = trace.node(
            "GroupQueryAttention", self.qkv(x), "", "", *map(trace.input, names), "last", "seen",
            *self.after_lengths, also=[f"new_{name}" for name in names], num_heads=self.heads,
            kv_num_heads=self.heads, domain=MICROSOFT,
        )  # fmt: skip
        return trace.standing_for(example, attended)

    def attend_to_source(self, x: Tensor, memory: Memory, on_context: Tensor) -> Tensor:
        """`seats` [G, R] lists the tokens that read each of G sources, and `places` [B, T] leads back."""
        trace, node = self.trace, self.trace.node
        with trace.paused():
            example = super().attend_to_source(x, memory, on_context)
        width, size = x.shape[-1], x.shape[-1] // self.heads
        tokens = node(
            "Reshape", node("Mul", self.cross_q(x), torch.tensor(size**-0.5)), [-1, self.heads, 1, size]
        )
        keys, values = (
            trace.input(f"{name}_{self.index}") for name in ("keys", "values")
        )  # [G, 1, H, S, D/H]
        scores = node("FusedMatMul", node("Gather", tokens, "seats"), keys, transB=1, domain=MICROSOFT)
        attended = node("MatMul", node("Softmax", node("Add", scores, "hidden")), values)
        return trace.standing_for(example, node("Gather", node("Reshape", attended, [-1, width]), "places"))


class _Adapters:
    """`Adaptation`, with the weights of N styles as inputs, so that one graph serves every style.

    Each style reads only the R tokens that it writes: `routes` [N, R] lists them, and `strengths` is 0 where
    a list is padded. The adapters stay in float, and multiply one token at a time.
    """

    def __init__(self, trace: Trace, width: int, relative: bool) -> None:
        self.trace, self.width, self.relative = trace, width, relative
        self.routes, self.strengths = trace.input("routes", TensorProto.INT64), trace.input("strengths")
        self.effects: list[str] = []

    def __call__(self, slot: int, x: Tensor) -> Tensor:
        trace, node = self.trace, self.trace.node

        def project(value: str, name: str) -> str:
            weight, bias = (trace.input(f"{slot}.{name}.{part}") for part in ("weight", "bias"))
            return node("Add", node("MatMul", value, weight), bias)

        tokens = node("Reshape", x, [-1, 1, self.width])
        routed = node("Gather", tokens, self.routes)  # [N, R, 1, D]
        norm = node("ReduceL2", routed, [-1])
        size = node("Div", norm, torch.tensor(self.width**0.5)) if self.relative else torch.tensor(1.0)
        hidden = node("Gelu", project(node("Div", routed, size), "down"))
        change = node("Mul", project(hidden, "up"), node("Mul", self.strengths, size))
        self.effects.append(node("Div", node("ReduceL2", change, [-1]), norm))
        changed = node("ScatterND", tokens, node("Unsqueeze", self.routes, [-1]), change, reduction="add")
        adapted = node("Reshape", changed, node("Shape", x))
        with trace.paused():
            return trace.standing_for(x.clone(), adapted)
