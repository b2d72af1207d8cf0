"""What the paper asks of a pretrained encoder-decoder: a choice of K or C at each token, and adapters.

Shapes: B rows, T reply tokens, S source tokens, D model width, H heads.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pipeline.pretrained.encoder import Shape, join_heads, split_heads

Adapt = Callable[[int, Tensor], Tensor]  # (adapter slot, a sublayer's output) -> that output, adapted
Stack = TypeVar("Stack", bound=nn.Module)


@dataclass(frozen=True)
class Memory:
    """What the decoder sees of B sources. One source may serve every row."""

    keys: list[Tensor]  # per layer, [B, H, S, D/H]
    values: list[Tensor]
    knowledge: Tensor  # [B, S], true on K
    context: Tensor  # [B, S], true on C

    def rows(self, rows: list[int] | slice) -> "Memory":
        keys, values = ([layer[rows] for layer in own] for own in (self.keys, self.values))
        return Memory(keys, values, self.knowledge[rows], self.context[rows])


@dataclass(frozen=True)
class Cache:
    """Self-attention keys and values of the tokens so far. It belongs to one call, never to the model."""

    keys: list[Tensor]  # per layer, [B, H, longest, D/H]
    values: list[Tensor]


class DecoderLayer(nn.Module):
    """Equations 4 and 5, the two attentions. A base's `forward` puts norms and adapters around them."""

    def __init__(self, shape: Shape, index: int, bias: bool) -> None:
        super().__init__()
        self.heads, self.index = shape.heads, index
        self.qkv = nn.Linear(shape.width, 3 * shape.width, bias)
        self.out = nn.Linear(shape.width, shape.width, bias)
        self.cross_q = nn.Linear(shape.width, shape.width, bias)
        self.cross_kv = nn.Linear(shape.width, 2 * shape.width, bias)
        self.cross_out = nn.Linear(shape.width, shape.width, bias)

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
    layers: nn.ModuleList
    first: nn.Module  # the norm before the layers, or after them: each base has one of the two
    last: nn.Module

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape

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
        """With the positions added, in a base that adds them."""
        return embedded

    def earlier(self, positions: Tensor) -> Tensor:
        """[B, T] -> [B, 1, T, seen], true where a token may attend. Or floats, to add to the scores."""
        return torch.arange(int(positions.max()) + 1, device=positions.device) <= positions[:, None, :, None]

    def forward(
        self, embedded: Tensor, positions: Tensor, memory: Memory, on_context: Tensor, adapt: Adapt,
        cache: Cache | None = None,
    ) -> Tensor:  # fmt: skip
        """[B, T, D] embeddings at [B, T] positions -> [B, T, D]. With a cache, rows may be out of step."""
        x, earlier = self.first(self.place(embedded, positions)), self.earlier(positions)
        for layer in self.layers:
            x = layer(x, positions, earlier, memory, on_context, adapt, cache)
        return self.last(x)


class Base(nn.Module):
    """A frozen pretrained model, and the sizes of what Segue adds to it."""

    prefix: ClassVar[tuple[int, ...]]  # what the decoder reads before a reply, in training and in writing
    ranks: ClassVar[dict[str, int]]  # of the deltas, for each stack that has them
    adapter_size: ClassVar[int]
    relative_adapters: ClassVar[bool]  # they work on a sublayer's output over its size
    voiced: ClassVar[bool]  # a style has a voice, which the context module hears

    shape: Shape
    embedding: nn.Embedding
    output: nn.Embedding  # a row for each token's logit
    encoder: Any
    decoder: Decoder


def replace_linears(stack: Stack, replace: Callable[[str, nn.Linear], nn.Module]) -> Stack:
    """A copy of `stack` that shares its weights, with `replace(name, layer)` for each linear layer."""
    twin = copy.deepcopy(stack, {id(weight): weight for weight in stack.parameters()})
    for name, layer in stack.named_modules():
        if isinstance(layer, nn.Linear):
            twin.set_submodule(name, replace(name, layer))
    return twin
