"""Flan-T5, the default base model. It differs from BART in its norms, its gated feed-forward layers, its
relative positions, and an output layer of its own."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from pipeline.generator import base
from pipeline.generator.base import Adapt, Cache, Memory
from pipeline.pretrained.encoder import Shape, blank_table, join_heads, split_heads

BUCKETS, FARTHEST = 32, 128  # of relative positions


def norm(shape: Shape) -> nn.RMSNorm:
    return nn.RMSNorm(shape.width, eps=1e-6)


def gated(x: Tensor) -> Tensor:
    gate, value = x.chunk(2, -1)
    return F.gelu(gate, approximate="tanh") * value


def bucket(distance: Tensor, buckets: int) -> Tensor:
    """Near distances have a bucket each, and far ones share by their logarithm."""
    near = buckets // 2
    far = near + ((distance.clamp(min=1) / near).log() / math.log(FARTHEST / near) * (buckets - near)).long()
    return torch.where(distance < near, distance, far.clamp(max=buckets - 1))


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.self_norm, self.final_norm = norm(shape), norm(shape)
        self.qkv = nn.Linear(shape.width, 3 * shape.width, False)
        self.out = nn.Linear(shape.width, shape.width, False)
        self.up = nn.Linear(shape.width, 2 * shape.feed_forward, False)
        self.down = nn.Linear(shape.feed_forward, shape.width, False)

    def forward(self, x: Tensor, nearness: Tensor) -> Tensor:
        query, key, value = split_heads(self.qkv(self.self_norm(x)), self.heads, 3)
        x = x + self.out(join_heads(F.scaled_dot_product_attention(query, key, value, nearness)))
        return x + self.down(gated(self.up(self.final_norm(x))))


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.distances = blank_table(BUCKETS, shape.heads)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.layers))
        self.last = norm(shape)

    def nearness(self, length: int) -> Tensor:
        """[1, H, S, S], to add to the attention's scores."""
        index = torch.arange(length, device=self.distances.weight.device)
        ahead = index - index[:, None]
        buckets = bucket(ahead.abs(), BUCKETS // 2) + (ahead > 0) * (BUCKETS // 2)
        return self.distances(buckets).permute(2, 0, 1)[None].contiguous()

    def through(self, x: Tensor, nearness: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(x, nearness)
        return self.last(x)

    def forward(self, embedded: Tensor, real: Tensor) -> Tensor:
        """[B, S, D] embeddings and [B, S] "is not padding" -> [B, S, D]"""
        return self.through(embedded, torch.where(real[:, None, None], self.nearness(real.shape[1]), -1e9))


class DecoderLayer(base.DecoderLayer):
    def __init__(self, shape: Shape, index: int) -> None:
        super().__init__(shape, index, bias=False)
        self.self_norm, self.cross_norm, self.final_norm = (norm(shape) for _ in range(3))
        self.up = nn.Linear(shape.width, 2 * shape.feed_forward, False)
        self.down = nn.Linear(shape.feed_forward, shape.width, False)

    def forward(
        self, x: Tensor, positions: Tensor, earlier: Tensor, memory: Memory, on_context: Tensor,
        adapt: Adapt, cache: Cache | None,
    ) -> Tensor:  # fmt: skip
        x = x + self.out(self.attend_to_reply(self.self_norm(x), positions, earlier, cache))
        attended = self.cross_out(self.attend_to_source(self.cross_norm(x), memory, on_context))
        x = x + adapt(2 * self.index, attended)
        return x + adapt(2 * self.index + 1, self.down(gated(self.up(self.final_norm(x)))))


class Decoder(base.Decoder):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.distances = blank_table(BUCKETS, shape.heads)
        self.first, self.last = nn.Identity(), norm(shape)
        self.layers = nn.ModuleList(DecoderLayer(shape, index) for index in range(shape.layers))

    def earlier(self, positions: Tensor) -> Tensor:
        """[B, T] -> [B, H, T, seen], to add to the attention's scores."""
        back = positions[..., None] - torch.arange(int(positions.max()) + 1, device=positions.device)
        nearness = self.distances(bucket(back.clamp(min=0), BUCKETS)).masked_fill(back[..., None] < 0, -1e9)
        return nearness.permute(0, 3, 1, 2).contiguous()


class T5(base.Base):
    prefix = (0,)
    ranks = {"encoder": 8, "decoder": 16}
    adapter_size = 32  # with twice BART's layers, as many weights as the paper's
    relative_adapters = voiced = True  # its states grow a thousandfold from the first layer to the last

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding, self.output = (blank_table(shape.vocabulary, shape.width) for _ in range(2))
        self.encoder, self.decoder = Encoder(shape), Decoder(shape)


_PUBLISHED_NAMES = {  # within a block, where {} is the number of its feed-forward part
    "self_norm": ["0.layer_norm"],
    "qkv": ["0.SelfAttention.q", "0.SelfAttention.k", "0.SelfAttention.v"],
    "out": ["0.SelfAttention.o"],
    "cross_norm": ["1.layer_norm"],
    "cross_q": ["1.EncDecAttention.q"],
    "cross_kv": ["1.EncDecAttention.k", "1.EncDecAttention.v"],
    "cross_out": ["1.EncDecAttention.o"],
    "final_norm": ["{}.layer_norm"],
    "up": ["{}.DenseReluDense.wi_0", "{}.DenseReluDense.wi_1"],
    "down": ["{}.DenseReluDense.wo"],
}


def from_published(config: Mapping[str, int], weights: Mapping[str, Tensor], whole: bool = True) -> T5:
    """From transformers' names. Unless it is `whole` it has no layers, since the fast path has its own."""
    keys = ("vocab_size", "d_model", "num_heads", "num_layers", "d_ff")
    vocabulary, width, heads, layers, feed_forward = (config[key] for key in keys)
    with torch.device("meta"):
        t5 = T5(Shape(vocabulary, width, heads, layers, feed_forward, 0))

    def published(name: str) -> Tensor:
        """T5 does not divide its scores by the root of a head's width, so its queries take that on."""
        return (
            weights[f"{name}.weight"] * (width / heads) ** 0.5
            if name[-2:] == ".q"
            else weights[f"{name}.weight"]
        )

    sources = {"embedding": ["shared"], "output": ["lm_head"]}
    for feed, stack in enumerate(("encoder", "decoder"), 1):
        sources[f"{stack}.last"] = [f"{stack}.final_layer_norm"]
        sources[f"{stack}.distances"] = [f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"]
        for index, layer in enumerate(t5.get_submodule(f"{stack}.layers").children() if whole else ()):
            for part, _ in layer.named_children():
                names = [f"{stack}.block.{index}.layer.{n.format(feed)}" for n in _PUBLISHED_NAMES[part]]
                sources[f"{stack}.layers.{index}.{part}"] = names
    state = {
        f"{ours}.weight": torch.cat(list(map(published, theirs))) if theirs[1:] else published(*theirs)
        for ours, theirs in sources.items()
    }
    t5.load_state_dict(state, strict=whole, assign=True)
    return t5.requires_grad_(False).eval()


def load_t5(folder: Path, whole: bool = True) -> T5:
    config = json.loads((folder / "config.json").read_bytes())
    return from_published(config, load_file(folder / "model.safetensors"), whole)
