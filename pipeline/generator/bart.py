"""BART, the paper's base model."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from pipeline.generator import base
from pipeline.generator.base import Adapt, Cache, Memory
from pipeline.pretrained.encoder import POSITION_OFFSET, Encoder, Shape, blank_table


class DecoderLayer(base.DecoderLayer):
    def __init__(self, shape: Shape, index: int) -> None:
        super().__init__(shape, index, bias=True)
        self.self_norm, self.cross_norm, self.final_norm = (nn.LayerNorm(shape.width) for _ in range(3))
        self.up = nn.Linear(shape.width, shape.feed_forward)
        self.down = nn.Linear(shape.feed_forward, shape.width)

    def forward(
        self, x: Tensor, positions: Tensor, earlier: Tensor, memory: Memory, on_context: Tensor,
        adapt: Adapt, cache: Cache | None,
    ) -> Tensor:  # fmt: skip
        x = self.self_norm(x + self.out(self.attend_to_reply(x, positions, earlier, cache)))
        attended = self.cross_out(self.attend_to_source(x, memory, on_context))
        x = self.cross_norm(x + adapt(2 * self.index, attended))
        return self.final_norm(x + adapt(2 * self.index + 1, self.down(F.gelu(self.up(x)))))


class Decoder(base.Decoder):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.positions = blank_table(shape.positions + POSITION_OFFSET, shape.width)
        self.first, self.last = nn.LayerNorm(shape.width), nn.Identity()
        self.layers = nn.ModuleList(DecoderLayer(shape, index) for index in range(shape.layers))

    def place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        return embedded + self.positions(positions + POSITION_OFFSET)


class Bart(base.Base):
    prefix = (2, 0)
    ranks = {"decoder": 32}
    adapter_size = 64
    relative_adapters = voiced = False

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = self.output = blank_table(shape.vocabulary, shape.width)
        self.encoder, self.decoder = Encoder(shape), Decoder(shape)


_JOINED = re.compile(r"self_attn\.[qkv]_proj|encoder_attn\.[kv]_proj")
_PUBLISHED_NAMES = {
    "positions": ["embed_positions"],
    "norm": ["layernorm_embedding"],
    "first": ["layernorm_embedding"],
    "qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "out": ["self_attn.out_proj"],
    "self_norm": ["self_attn_layer_norm"],
    "cross_q": ["encoder_attn.q_proj"],
    "cross_kv": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross_out": ["encoder_attn.out_proj"],
    "cross_norm": ["encoder_attn_layer_norm"],
    "up": ["fc1"],
    "down": ["fc2"],
    "final_norm": ["final_layer_norm"],
    "embedding": ["shared"],
    "output": ["shared"],
}


def from_published(config: Mapping[str, int], weights: Mapping[str, Tensor]) -> Bart:
    """Build the model from a `BartModel`'s configuration and weights, as transformers names them."""
    keys = "vocab_size d_model decoder_attention_heads decoder_layers decoder_ffn_dim max_position_embeddings"
    with torch.device("meta"):
        bart = Bart(Shape(*(config[key] for key in keys.split())))
    state = {}
    for name in bart.state_dict():
        *path, layer, kind = name.split(".")
        parts = [weights[".".join([*path, part, kind])] for part in _PUBLISHED_NAMES[layer]]
        state[name] = torch.cat(parts) if len(parts) > 1 else parts[0]
    bart.load_state_dict(state, assign=True)
    return bart.requires_grad_(False).eval()


def load_bart(folder: Path, whole: bool = True) -> Bart:
    """It is small enough to be always whole."""
    # What is joined is copied, so it is read through a second mapping, which then leaves memory.
    kept, joined = (load_file(folder / "model.safetensors") for _ in range(2))
    weights = kept | {name: joined[name] for name in joined if _JOINED.search(name)}
    return from_published(json.loads((folder / "config.json").read_bytes()), weights)
