"""The graphs of BART's encoder, of a structure's decoder, and of what goes before and after that."""

import torch
import torch.nn.functional as F
from onnx import TensorProto
from torch import Tensor, nn

from pipeline.generator.bart import Bart, Cache, DecoderLayer, Memory
from pipeline.generator.model import Generator, Structure
from pipeline.generator.tokens import PREFIX, Tokens
from pipeline.pretrained import calibration
from pipeline.pretrained.graphs import encoder_graph
from pipeline.runtime.tracing import MICROSOFT, Trace


@torch.no_grad()
def base_graphs(bart: Bart, tokens: Tokens) -> dict[str, bytes]:
    ids = torch.tensor([tokens.source(calibration.KNOWLEDGE, calibration.CONTEXT).ids])
    return {"encoder": encoder_graph(bart.encoder, bart.encoder.place(bart.embedding(ids)))}


@torch.no_grad()
def structure_graphs(bart: Bart, structure: Structure, tokens: Tokens) -> dict[str, bytes]:
    """The structure's deltas are merged into `bart` itself, before anything is rounded."""
    for name, layer in bart.decoder.named_modules():
        if isinstance(layer, nn.Linear):
            layer.weight.addmm_(structure.delta(name).up, structure.delta(name).down)
    generator = Generator(bart, structure, {})
    encoded = generator.encode([tokens.source(calibration.KNOWLEDGE, calibration.CONTEXT)])
    replies = [[*PREFIX, *tokens.ids(reply)] for reply in calibration.REPLIES]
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
    with Trace() as trace:
        trace.standing_for(embedded, trace.input("embedded"))
        adapt = _Adapters(trace, decoder.shape.width)
        for name, dtype in (
            ("last", TensorProto.INT32),
            ("seen", TensorProto.INT32),
            ("hidden", TensorProto.FLOAT),
        ):
            trace.input(name, dtype)
        x = decoder.norm(embedded)
        for layer in decoder.layers:
            x = _Layer(layer, trace)(
                x, positions, decoder.earlier(positions), memory, on_context, adapt, None
            )
    graphs["decoder"] = trace.finish({"states": x, "effects": trace.node("Mean", *adapt.effects)})

    with Trace() as trace:
        trace.standing_for(x, trace.input("states"))
        logits = F.linear(x, generator.embedding.weight[generator.structure.words])
    return graphs | {"output": trace.finish({"logits": logits})}


class _Layer(DecoderLayer):
    """The same layer, with ONNX Runtime's kernels for its two attentions. Each works on one row at a time."""

    def __init__(self, layer: nn.Module, trace: Trace) -> None:
        self.__dict__.update(layer.__dict__)
        self.trace = trace

    def attend_to_reply(self, x: Tensor, positions: Tensor, earlier: Tensor, cache: Cache | None) -> Tensor:
        """The cache is written in place, when each `new_` output is bound to its input's memory."""
        trace, names = self.trace, [f"cached_keys_{self.index}", f"cached_values_{self.index}"]
        with trace.paused():
            example = super().attend_to_reply(x, positions, earlier, cache)
        attended = trace.node(
            "GroupQueryAttention", self.qkv(x), "", "", *map(trace.input, names), "last", "seen",
            also=[f"new_{name}" for name in names], num_heads=self.heads, kv_num_heads=self.heads,
            domain=MICROSOFT,
        )  # fmt: skip
        return trace.standing_for(example, attended)

    def attend_to_source(self, x: Tensor, memory: Memory, on_context: Tensor) -> Tensor:
        """Keys are [B or 1, 1, H, D/H, S] and scaled already; values are [B or 1, 1, H, S, D/H]."""
        trace, node = self.trace, self.trace.node
        with trace.paused():
            example = super().attend_to_source(x, memory, on_context)
        query = node("Reshape", self.cross_q(x), [0, 0, self.heads, 1, -1])
        scores = node("Add", node("MatMul", query, trace.input(f"keys_{self.index}")), "hidden")
        attended = node("MatMul", node("Softmax", scores), trace.input(f"values_{self.index}"))
        return trace.standing_for(example, node("Reshape", attended, [0, 0, -1]))


class _Adapters:
    """`Adaptation`, with the weights of N styles as inputs, so that one graph serves every style.

    Each style reads only the R tokens that it writes: `routes` [N, R] lists them, and `strengths` is 0 where
    a list is padded. The adapters stay in float, and multiply one token at a time.
    """

    def __init__(self, trace: Trace, width: int) -> None:
        self.trace, self.width = trace, width
        self.routes, self.strengths = trace.input("routes", TensorProto.INT64), trace.input("strengths")
        self.effects: list[str] = []

    def __call__(self, slot: int, x: Tensor) -> Tensor:
        trace, node = self.trace, self.trace.node

        def project(value: str, name: str) -> str:
            weight, bias = (trace.input(f"{slot}.{name}.{part}") for part in ("weight", "bias"))
            return node("Add", node("MatMul", value, weight), bias)

        tokens = node("Reshape", x, [-1, 1, self.width])
        routed = node("Gather", tokens, self.routes)  # [N, R, 1, D]
        change = node("Mul", project(node("Gelu", project(routed, "down")), "up"), self.strengths)
        self.effects.append(node("Div", node("ReduceL2", change, [-1]), node("ReduceL2", routed, [-1])))
        changed = node("ScatterND", tokens, node("Unsqueeze", self.routes, [-1]), change, reduction="add")
        adapted = node("Reshape", changed, node("Shape", x))
        with trace.paused():
            return trace.standing_for(x.clone(), adapted)
