"""A graph computes what the traced code does, on inputs of other sizes too, or is refused."""

import pytest
import torch
import torch.nn.functional as F

from pipeline.runtime.sessions import Session
from pipeline.runtime.tracing import Trace

WEIGHT = torch.linspace(0.5, 2, 8)


def gated(x, mask):
    gate, value = x.chunk(2, -1)
    return F.gelu(gate, approximate="tanh") * value


CALLS = {
    "rms norm": lambda x, mask: F.rms_norm(x, (8,), WEIGHT, 0.1),
    "layer norm": lambda x, mask: F.layer_norm(x, (8,), WEIGHT, WEIGHT, 0.1),
    "gelu": lambda x, mask: F.gelu(x),
    "gated gelu": gated,
    "uneven chunks": lambda x, mask: x.chunk(3, dim=-1)[2],
    "numbers": lambda x, mask: 0.5 * x * 3 + 1,
    "axes from the end": lambda x, mask: x.transpose(-3, -2).flatten(-2),
    "attention": lambda x, mask: F.scaled_dot_product_attention(x, x, x),
    "masked attention": lambda x, mask: F.scaled_dot_product_attention(x, x, x, mask, scale=1.0),
    "named mask": lambda x, mask: F.scaled_dot_product_attention(x, x, x, attn_mask=mask),
}
UNKNOWN = {
    "an unknown call": lambda x, mask: x.cumsum(0),
    "a list": lambda x, mask: torch.cat([x, x]),
    "a named argument": lambda x, mask: torch.add(WEIGHT, other=x),
    "values read out": lambda x, mask: torch.tensor(x.tolist()),
    "an assignment": lambda x, mask: torch.zeros(x.shape).__setitem__(..., x),
    "an attribute that is a tensor": lambda x, mask: x.mT,
    "traced weights": lambda x, mask: F.linear(x, x.unbind(0)[0].unbind(0)[0]),
    "a middle axis": lambda x, mask: x.unflatten(1, (1, 2)),
    "a fixed mask": lambda x, mask: F.scaled_dot_product_attention(x, x, x, torch.zeros(5, 5)),
}


def inputs(length):
    torch.manual_seed(length)
    return {"x": torch.randn(1, 2, length, 8), "mask": torch.randn(1, 2, length, length)}


def traced(call):
    example = inputs(5)
    with Trace() as trace:
        y = call(*(trace.standing_for(tensor, trace.input(name)) for name, tensor in example.items()))
    return Session(trace.finish({"y": y}))


@pytest.mark.parametrize("name", CALLS)
def test_a_graph_computes_what_the_code_does(name):
    torch.testing.assert_close(traced(CALLS[name])(**inputs(7))[0], CALLS[name](**inputs(7)))


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_traced_is_refused(name):
    with pytest.raises(NotImplementedError):
        traced(UNKNOWN[name])
