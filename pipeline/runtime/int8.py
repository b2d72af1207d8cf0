"""A matrix in int8, arranged so that its input survives rounding to int8 as well.

A few channels of a transformer's states are twenty times larger than the rest, and would leave the others
only a few levels. So each channel is centred, and part of its size moves into the matrix (SmoothQuant, Xiao
and others, 2023). Neither changes the product before rounding.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

LEVELS = 127  # on each side of zero


@dataclass(frozen=True)
class Matrix:
    """x W' + b is close to ((x - centre) * evening) levels' * scales + bias."""

    centre: Tensor  # [inputs]
    evening: Tensor  # [inputs]
    levels: Tensor  # [outputs, inputs], int8
    scales: Tensor  # [outputs]
    bias: Tensor  # [outputs]


def quantise(weight: Tensor, bias: Tensor | None, example: Tensor) -> Matrix:
    """`example`, [..., inputs], is typical input."""
    rows = example.flatten(0, -2)
    centre = rows.mean(0)
    variance = rows.var(0)
    spread = (variance + variance.median()).sqrt()  # a channel that the example left quiet may yet speak
    evening = (weight.square().mean(0).sqrt().clamp(min=1e-6) / spread).sqrt()
    evened = weight / evening
    scales = evened.abs().amax(1).clamp(min=1e-12) / LEVELS
    levels = evened.div_(scales[:, None]).round_().to(torch.int8)
    return Matrix(centre, evening, levels, scales, weight @ centre + (0 if bias is None else bias))
