"""BART, with the two things that the paper adds to its decoder: a choice of K or C, and adapters.

Shapes: B rows, T reply tokens, S source tokens, D model width, H heads.
"""

import copy
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from pipeline.errors import SegueError
from pipeline.pretrained.encoder import POSITION_OFFSET, Encoder, Shape, blank_table, join_heads, split_heads

Adapt = Callable[[int, Tensor], Tensor]  # (adapter slot, a sublayer's output) -> that output, adapted
Stack = TypeVar("Stack", bound=nn.Module)


@dataclass(frozen=True)
class Memory:
    """What the decoder sees of B sources. One source may serve every row."""

    keys: list[Tensor]  # per layer, [B, H, S, D/H]
    values: list[Tensor]
    knowledge: Tensor  # [B, S], true on K
    context: Tensor  # [B, S], true on C


@dataclass(frozen=True)
class Cache:
    """Self-attention keys and values of the tokens so far. It belongs to one call, never to the model."""

    keys: list[Tensor]  # per layer, [B, H, longest, D/H]
    values: list[Tensor]


class DecoderLayer(nn.Module):
    """Equations 4 to 6."""

    def __init__(self, shape: Shape, index: int) -> None:
        super().__init__()
        self.heads, self.index = shape.heads, index
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.out = nn.Linear(shape.width, shape.width)
        self.self_norm = nn.LayerNorm(shape.width)
        self.cross_q = nn.Linear(shape.width, shape.width)
        self.cross_kv = nn.Linear(shape.width, 2 * shape.width)
        self.cross_out = nn.Linear(shape.width, shape.width)
        self.cross_norm = nn.LayerNorm(shape.width)
        self.up = nn.Linear(shape.width, shape.feed_forward)
        self.down = nn.Linear(shape.feed_forward, shape.width)
        self.final_norm = nn.LayerNorm(shape.width)

    def forward(
        self, x: Tensor, positions: Tensor, earlier: Tensor, memory: Memory, on_context: Tensor,
        adapt: Adapt, cache: Cache | None,
    ) -> Tensor:  # fmt: skip
        x = self.self_norm(x + self.out(self.attend_to_reply(x, positions, earlier, cache)))
        attended = self.cross_out(self.attend_to_source(x, memory, on_context))
        x = self.cross_norm(x + adapt(2 * self.index, attended))
        return self.final_norm(x + adapt(2 * self.index + 1, self.down(F.gelu(self.up(x)))))

    def attend_to_reply(self, x: Tensor, positions: Tensor, earlier: Tensor, cache: Cache | None) -> Tensor:
        query, key, value = split_heads(self.qkv(x), self.heads, 3)
        if cache is not None:
            rows, seen = len(x), earlier.shape[-1]
            slots = positions[:, None, :, None].expand_as(key)
            key = cache.keys[self.index][:rows].scatter_(2, slots, key)[:, :, :seen]
            value = cache.values[self.index][:rows].scatter_(2, slots, value)[:, :, :seen]
        return join_heads(F.scaled_dot_product_attention(query, key, value, earlier))

    def attend_to_source(self, x: Tensor, memory: Memory, on_context: Tensor) -> Tensor:
        """Attend to C where `on_context` is 1, and to K where it is 0."""
        keys, values = memory.keys[self.index], memory.values[self.index]
        # Rows that share one source are laid end to end, and read its keys once.
        (query,) = split_heads(self.cross_q(x).reshape(len(keys), -1, x.shape[-1]), self.heads, 1)
        gate = on_context.reshape(len(keys), 1, -1, 1)
        context, knowledge = memory.context[:, None, None], memory.knowledge[:, None, None]

        def attend(visible: Tensor) -> Tensor:
            return F.scaled_dot_product_attention(query, keys, values, visible)

        if gate.requires_grad:  # the same value, written as a mixture so that the gate has a gradient
            attended = gate * attend(context) + (1 - gate) * attend(knowledge)
        else:
            attended = attend(torch.where(gate > 0.5, context, knowledge))
        return join_heads(attended).reshape(x.shape)


class Decoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.positions = blank_table(shape.positions + POSITION_OFFSET, shape.width)
        self.norm = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(DecoderLayer(shape, index) for index in range(shape.layers))

    def remember(self, states: Tensor, knowledge: Tensor, context: Tensor) -> Memory:
        """Project the encoder's states once, for every step, style and candidate."""
        projections = [layer.get_submodule("cross_kv") for layer in self.layers]
        pairs = [split_heads(project(states), self.shape.heads, 2) for project in projections]
        keys, values = ([pair[i].contiguous() for pair in pairs] for i in (0, 1))
        return Memory(keys, values, knowledge, context)

    def new_cache(self, rows: int, longest: int, like: Tensor) -> Cache:
        size = (rows, self.shape.heads, longest, self.shape.width // self.shape.heads)
        return Cache(*([like.new_zeros(size) for _ in self.layers] for _ in range(2)))

    def place(self, embedded: Tensor, positions: Tensor) -> Tensor:
        return embedded + self.positions(positions + POSITION_OFFSET)

    @staticmethod
    def earlier(positions: Tensor) -> Tensor:
        """[B, T] -> [B, 1, T, seen], true where a token may attend."""
        return torch.arange(int(positions.max()) + 1, device=positions.device) <= positions[:, None, :, None]

    def forward(
        self, embedded: Tensor, positions: Tensor, memory: Memory, on_context: Tensor, adapt: Adapt,
        cache: Cache | None = None,
    ) -> Tensor:  # fmt: skip
        """[B, T, D] embeddings at [B, T] positions -> [B, T, D]. With a cache, rows may be out of step."""
        x, earlier = self.norm(self.place(embedded, positions)), self.earlier(positions)
        for layer in self.layers:
            x = layer(x, positions, earlier, memory, on_context, adapt, cache)
        return x


class Bart(nn.Module):
    """The frozen base model. Its embedding is also its output layer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = blank_table(shape.vocabulary, shape.width)
        self.encoder = Encoder(shape)
        self.decoder = Decoder(shape)


def replace_linears(stack: Stack, replace: Callable[[str, nn.Linear], nn.Module]) -> Stack:
    """A copy of `stack` that shares its weights, with `replace(name, layer)` for each linear layer."""
    twin = copy.deepcopy(stack, {id(weight): weight for weight in stack.parameters()})
    for name, layer in stack.named_modules():
        if isinstance(layer, nn.Linear):
            twin.set_submodule(name, replace(name, layer))
    return twin


_JOINED = re.compile(r"self_attn\.[qkv]_proj|encoder_attn\.[kv]_proj")
_PUBLISHED_NAMES = {
    "positions": ["embed_positions"],
    "norm": ["layernorm_embedding"],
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


def load_bart(folder: Path) -> Bart:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        # What is joined is copied, so it is read through a second mapping, which then leaves memory.
        kept, joined = (load_file(folder / "model.safetensors") for _ in range(2))
        return from_published(config, kept | {name: joined[name] for name in joined if _JOINED.search(name)})
    except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
        raise SegueError(f"the base model in {folder} is damaged: delete it to download it again") from error
