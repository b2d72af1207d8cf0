"""The network that the reader and the checker share: DeBERTa (He and others, 2021), with deltas and heads.

It is written out because the library's projects all 512 relative positions in every layer of every pass,
which costs more than a short text does. Here they are projected once.
Shapes: B rows, S tokens, D width, H heads.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor, nn

from pipeline.knowledge.findings import ANSWERS, VERDICTS
from pipeline.pretrained.encoder import join_heads, split_heads

WIDTH, HEADS, LAYERS, BUCKETS = 768, 12, 12, 256
LONGEST = 256  # tokens
SCALE = (3 * WIDTH // HEADS) ** -0.5  # a score has three terms
FROZEN, RANK = 4, 16  # the lower layers have no deltas
# Every token has four sets of logits. All but WORD are read at the first token, for the whole text.
KIND = slice(0, len(ANSWERS))
VERDICT = slice(KIND.stop, KIND.stop + len(VERDICTS))
WORD = slice(VERDICT.stop, VERDICT.stop + len(VERDICTS))
SENSE = slice(WORD.stop, WORD.stop + 2)  # a sentence is sound, or it is false, silly or tactless
# The published class that each logit starts as: 0 is entailment, 1 neutral and 2 contradiction.
_STARTS_AS = [1, 0, 2, 2, 1, 1] + 2 * [0, 2, 1, 1] + [0, 2]

Shifted = Callable[[Tensor, Tensor], Tensor]


class Published:
    """The base model's file. It is mapped, so only the rows of the embedding table that are used are read."""

    def __init__(self, folder: Path) -> None:
        self._file = safe_open(folder / "model.safetensors", "pt")
        self.words: Tensor = self._file.get_tensor("deberta.embeddings.word_embeddings.weight")

    def tensor(self, name: str) -> Tensor:
        return self._file.get_tensor(name).float()

    def linear(self, *names: str) -> nn.Linear:
        """The named layers side by side."""
        weight, bias = (torch.cat([self.tensor(f"{n}.{part}") for n in names]) for part in ("weight", "bias"))
        layer = nn.Linear(weight.shape[1], len(weight), device="meta")
        layer.load_state_dict({"weight": weight, "bias": bias}, assign=True)
        return layer.requires_grad_(False)

    def norm(self, name: str) -> nn.LayerNorm:
        layer = nn.LayerNorm(WIDTH, eps=1e-7)
        layer.load_state_dict({part: self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")})
        return layer.requires_grad_(False)


class Tuned(nn.Module):
    """A frozen matrix and its low-rank delta."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) * base.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self.base.weight.dtype)
        both = self.base(rows).addmm_(F.linear(rows, self.down), self.up.T.to(rows.dtype))
        return both.unflatten(0, x.shape[:-1])

    def merged(self) -> nn.Linear:
        self.base.weight.data.addmm_(self.up.data, self.down.data)
        return self.base


def by_position(states: Tensor, table: Tensor) -> Tensor:
    """[B, H, S, S] with [i, j] = states[i] . table[:, LONGEST - 1 + j - i]: each row shifts by one."""
    size = states.shape[2]
    flat = (states @ table[:, :, LONGEST - size : LONGEST + size]).flatten(2)
    return flat[:, :, size - 1 : -1].reshape(-1, HEADS, size, 2 * size - 1)[..., :size]


class Layer(nn.Module):
    position_keys: Tensor
    position_queries: Tensor

    def __init__(self, published: Published, index: int, positions: Tensor) -> None:
        super().__init__()
        name = f"deberta.encoder.layer.{index}"

        def linear(*parts: str) -> nn.Module:
            base = published.linear(*(f"{name}.{part}" for part in parts))
            return base if index < FROZEN else Tuned(base)

        projections = [f"attention.self.{part}_proj" for part in ("query", "key", "value")]
        self.qkv, self.out = linear(*projections), linear("attention.output.dense")
        self.up, self.down = linear("intermediate.dense"), linear("output.dense")
        self.self_norm = published.norm(f"{name}.attention.output")
        self.final_norm = published.norm(f"{name}.output")
        for table, projection, rows in (
            ("position_queries", projections[0], positions[1:]),
            ("position_keys", projections[1], positions[:-1].flip(0)),
        ):
            projected = published.linear(f"{name}.{projection}")(rows) * SCALE
            self.register_buffer(table, projected.T.reshape(HEADS, -1, 2 * LONGEST), persistent=False)

    def forward(self, x: Tensor, hidden: Tensor | None, shifted: Shifted = by_position) -> Tensor:
        query, key, value = split_heads(self.qkv(x), HEADS, 3)
        bias = shifted(query, self.position_keys) + shifted(key, self.position_queries).transpose(2, 3)
        bias = bias if hidden is None else bias.masked_fill(hidden, -1e4)
        attended = F.scaled_dot_product_attention(query, key, value, bias, scale=SCALE)
        x = self.self_norm(x + self.out(join_heads(attended)))
        return self.final_norm(x + self.down(F.gelu(self.up(x))))


def _buckets(distances: Tensor) -> Tensor:
    """Near distances have a row each, and far ones share rows on a logarithmic scale."""
    near, size = BUCKETS // 2, distances.abs()
    far = ((size / near).log() / torch.tensor((2 * BUCKETS - 1) / near).log() * (near - 1)).ceil() + near
    return torch.where(size <= near, size, far).long() * distances.sign() + BUCKETS


class Network(nn.Module):
    def __init__(self, published: Published) -> None:
        super().__init__()
        table = published.norm("deberta.encoder")(published.tensor("deberta.encoder.rel_embeddings.weight"))
        positions = table[_buckets(torch.arange(-LONGEST, LONGEST + 1))]
        self.norm = published.norm("deberta.embeddings")
        self.layers = nn.ModuleList(Layer(published, index, positions) for index in range(LAYERS))
        self.pooler: nn.Module = Tuned(published.linear("pooler.dense"))
        self.heads, classes = nn.Linear(2 * WIDTH, SENSE.stop), published.linear("classifier")
        self.heads.weight.data = F.pad(classes.weight[_STARTS_AS], (0, WIDTH)) / 2
        self.heads.bias.data.zero_()

    def forward(self, embedded: Tensor, real: Tensor | None = None) -> Tensor:
        """[B, S, D] embeddings and [B, S] "is not padding" -> [B, S, logits]"""
        x, hidden = self.norm(embedded), None if real is None else ~real[:, None, None]
        for layer in self.layers:
            x = layer(x, hidden)
        return self.heads(torch.cat([F.gelu(self.pooler(x)), x], -1))

    def learned(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def with_weights(self, weights: Mapping[str, Tensor]) -> "Network":
        for name, weight in self.learned().items():
            weight.data.copy_(weights[name])
        return self

    def merged(self) -> "Network":
        """For serving, with each delta added to its matrix."""
        for name, module in list(self.named_modules()):
            if isinstance(module, Tuned):
                self.set_submodule(name, module.merged())
        return self.requires_grad_(False).eval()
