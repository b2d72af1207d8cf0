"""The small trained additions to the frozen decoder: low-rank deltas, and Houlsby adapters."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pipeline.pretrained.encoder import Shape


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
        rows = x.to(self.frozen.weight.dtype).flatten(
            0, -2
        )  # cast once, and add in place: it is much quicker
        frozen, low = self.frozen(rows), F.linear(rows, self.delta.down)
        return frozen.addmm_(low, self.delta.up.T.to(low.dtype)).unflatten(0, x.shape[:-1])


class Adapter(nn.Module):
    """A Houlsby adapter, which adds up(gelu(down(x))) to a sublayer's output x. It starts at zero."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(width, size), nn.Linear(size, width)
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)


def adapter_set(shape: Shape, size: int) -> nn.ModuleList:
    """One style's adapters, two a layer."""
    return nn.ModuleList(Adapter(shape.width, size) for _ in range(2 * shape.layers))


class Adaptation:
    """Equation 6: applies each style's adapters where its gate, [B, T], is open. A gate is a strength.

    The styles' adapters are laid side by side, so that any number of them take two multiplications.
    """

    def __init__(self, gated: Sequence[tuple[nn.ModuleList, Tensor]], relative: bool = False) -> None:
        self.gated, self.relative = gated, relative
        self._effects: list[Tensor] = []

    def __call__(self, slot: int, x: Tensor) -> Tensor:
        if not self.gated:
            return x
        gates = torch.stack([gate for _, gate in self.gated], -1)  # [B, T, styles]
        downs, ups = (
            [own.get_submodule(f"{slot}.{part}") for own, _ in self.gated] for part in ("down", "up")
        )
        norm = x.detach().norm(dim=-1, keepdim=True)
        size = norm / x.shape[-1] ** 0.5 if self.relative else 1.0
        hidden = F.gelu(F.linear(x / size, _joined(downs, "weight", 0), _joined(downs, "bias", 0)))
        hidden = (hidden.unflatten(-1, (len(ups), -1)) * gates[..., None]).flatten(-2)
        biases = _joined(ups, "bias", 0).view(len(ups), -1)
        change = size * (F.linear(hidden, _joined(ups, "weight", 1)) + gates @ biases)
        self._effects.append(change.detach().norm(dim=-1) / norm[..., 0])
        return x + change

    def effect(self) -> Tensor | None:
        """[B, T]: the size of the adapters' change over the size of what they changed, mean of the slots."""
        return torch.stack(self._effects).mean(0) if self._effects else None


def _joined(layers: Sequence[nn.Module], name: str, dimension: int) -> Tensor:
    return torch.cat([layer.get_parameter(name) for layer in layers], dimension)
