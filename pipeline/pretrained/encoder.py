"""The transformer encoder that BART and BERT have in common.

Shapes: B rows, S source tokens, T tokens, D model width, H heads.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

POSITION_OFFSET = 2  # BART's position table starts at row 2


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    heads: int
    layers: int
    feed_forward: int
    positions: int


def blank_table(rows: int, width: int) -> nn.Embedding:
    """For published weights to fill. Drawing random ones on the meta device would import torch's compiler."""
    return nn.Embedding.from_pretrained(torch.zeros(rows, width))


def split_heads(x: Tensor, heads: int, parts: int) -> tuple[Tensor, ...]:
    """[B, T, parts * D] -> parts times [B, H, T, D/H]"""
    return x.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4).unbind(0)


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.out = nn.Linear(shape.width, shape.width)
        self.self_norm = nn.LayerNorm(shape.width)
        self.up = nn.Linear(shape.width, shape.feed_forward)
        self.down = nn.Linear(shape.feed_forward, shape.width)
        self.final_norm = nn.LayerNorm(shape.width)

    def forward(self, x: Tensor, visible: Tensor) -> Tensor:
        query, key, value = split_heads(self.qkv(x), self.heads, 3)
        attended = F.scaled_dot_product_attention(query, key, value, visible)
        x = self.self_norm(x + self.out(join_heads(attended)))
        return self.final_norm(x + self.down(F.gelu(self.up(x))))


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.positions = blank_table(shape.positions + POSITION_OFFSET, shape.width)
        self.norm = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.layers))

    def place(self, embedded: Tensor) -> Tensor:
        positions = torch.arange(embedded.shape[1], device=embedded.device)
        return embedded + self.positions(positions + POSITION_OFFSET)

    def forward(self, embedded: Tensor, real: Tensor) -> Tensor:
        """[B, S, D] embeddings and [B, S] "is not padding" -> [B, S, D]"""
        x = self.norm(self.place(embedded))
        for layer in self.layers:
            x = layer(x, real[:, None, None])
        return x
