"""The entailment model's graph, for the fast path."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.knowledge.entailment_model import LONGEST, Network, by_position
from pipeline.runtime.tracing import Trace


def _by_position(trace: Trace, size: str, states: Tensor, table: Tensor) -> Tensor:
    """`by_position`, for any length: `size` names the graph's number of tokens."""
    with trace.paused():
        example = by_position(states, table)
    node, last = trace.node, [-1]
    near = node("Slice", table, node("Sub", [LONGEST], size), node("Add", [LONGEST], size), last)
    flat = node("Reshape", node("MatMul", states, near), [0, 0, -1])
    kept = node("Slice", flat, node("Sub", size, [1]), [-1], last)
    rows = node("Reshape", kept, node("Concat", [0, 0], size, [-1], axis=0))
    return trace.standing_for(example, node("Slice", rows, [0], size, last))


@torch.no_grad()
def graph(network: Network, embedded: Tensor) -> bytes:
    """embedded [B, S, D] -> logits [B, S, logits]. The deltas are already merged; the heads stay in float."""
    with Trace() as trace:
        x = network.norm(trace.standing_for(embedded, trace.input("embedded")))
        shifted = partial(_by_position, trace, trace.node("Shape", embedded, start=1, end=2))
        for layer in network.layers:
            x = layer(x, None, shifted)
        both = trace.node("Concat", F.gelu(network.pooler(x)), x, axis=-1)
        logits = trace.node("Add", trace.node("MatMul", both, network.heads.weight.T), network.heads.bias)
    return trace.finish({"logits": logits})
