"""The graph of an encoder, for the fast path."""

import torch
from torch import Tensor

from pipeline.pretrained.encoder import Encoder
from pipeline.runtime.tracing import Trace


@torch.no_grad()
def encoder_graph(encoder: Encoder, embedded: Tensor) -> bytes:
    """embedded [1, S, D], with its positions added -> states [1, S, D]"""
    with Trace() as trace:
        x = encoder.norm(trace.standing_for(embedded, trace.input("embedded")))
        for layer in encoder.layers:
            x = layer(x, None)
    return trace.finish({"states": x})
