"""The small trained additions to the frozen decoder: low-rank deltas, and Houlsby adapters."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Delta(nn.Module):
    """A low-rank change to one matrix. It starts at zero."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5 / 2)
        self.up = nn.Parameter(torch.zeros(outputs, rank))


class WithDelta(nn.Module):
    """A frozen linear layer plus its delta."""

    def __init__(self, frozen: nn.Linear, delta: Delta) -> None:
        super().__init__()
        self.frozen, self.delta = frozen, delta

    def forward(self, x: Tensor) -> Tensor:
        return self.frozen(x) + F.linear(F.linear(x, self.delta.down), self.delta.up)


class Adapter(nn.Module):
    """What a Houlsby adapter adds to a sublayer's output. It starts at zero."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(width, size), nn.Linear(size, width)
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.up(F.gelu(self.down(x)))


class Adaptation:
    """Applies each style's adapters where its gate, [B, T], is open (equation 6). A gate is a strength."""

    def __init__(self, gated: Sequence[tuple[nn.ModuleList, Tensor]]) -> None:
        self.gated = [(adapters, gate[..., None]) for adapters, gate in gated]
        self._effects: list[Tensor] = []

    def __call__(self, slot: int, x: Tensor) -> Tensor:
        if not self.gated:
            return x
        first, *others = (gate * adapters[slot](x) for adapters, gate in self.gated)
        change = sum(others, first)
        self._effects.append(change.detach().norm(dim=-1) / x.detach().norm(dim=-1))
        return x + change

    def effect(self) -> Tensor | None:
        """[B, T]: the size of the adapters' change over the size of what they changed, mean of the slots."""
        return torch.stack(self._effects).mean(0) if self._effects else None
