"""Linear layers in int8, with a scale for each row of the input."""

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.scales = weight.abs().amax(1).clamp(min=1e-9) / 127
        self.levels = (weight / self.scales[:, None]).round().to(torch.int8).t()
        self.offset = bias.clone()

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        scale = rows.abs().amax(-1, keepdim=True).clamp(min=1e-9) / 127
        product = torch._int_mm((rows / scale).round_().to(torch.int8), self.levels)
        return torch.addcmul(self.offset, product * scale, self.scales).view(*x.shape[:-1], -1)
