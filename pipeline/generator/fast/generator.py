"""The generator, with its four heavy steps run by ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator.bart import Bart, Cache, Memory, load_bart
from pipeline.generator.checkpoints import Checkpoint
from pipeline.generator.model import Encoded, Generator, Structure, Style
from pipeline.generator.tokens import Source, Tokens
from pipeline.pretrained.encoder import Shape, split_heads
from pipeline.runtime.sessions import Binding, Session, between_graphs, cached

ALIGNMENT = 16  # sources are padded to a multiple, so that more padding leaves every sum's order as it was


@dataclass(frozen=True)
class _BoundCache(Cache):
    binding: Binding


class FastGenerator(Generator):
    """Its `encoder` and `decoder` are still the float ones, for code that looks inside them."""

    def __init__(
        self, tuned: Bart, structure: Structure, styles: Mapping[str, Style], sessions: Mapping[str, Session]
    ) -> None:
        super().__init__(tuned, structure, styles)
        self._sessions = sessions

    def inference(self) -> AbstractContextManager[None]:
        return between_graphs()

    def encode(self, sources: Sequence[Source]) -> Encoded:
        embedded = (self.encoder.place(self.embedding(torch.tensor([source.ids]))) for source in sources)
        states = [self._sessions["encoder"](embedded=one)[0][0] for one in embedded]
        return Encoded.of(sources, pad_sequence(states, batch_first=True))

    def remember(self, encoded: Encoded) -> Memory:
        padding, shape = -encoded.states.shape[1] % ALIGNMENT, self.decoder.shape
        projected = self._sessions["memory"](states=F.pad(encoded.states, (0, 0, 0, padding)))
        pairs = [split_heads(pair, shape.heads, 2) for pair in projected]
        scale = (shape.width / shape.heads) ** -0.5
        return Memory(
            [keys.mT[:, None].contiguous().mul_(scale) for keys, _ in pairs],
            [values[:, None].contiguous() for _, values in pairs],
            F.pad(encoded.knowledge, (0, padding)),
            F.pad(encoded.context, (0, padding)),
        )

    def new_cache(self, rows: int, longest: int, memory: Memory) -> Cache:
        """A row reads only what it has written, so the rest is never touched and takes no memory."""
        shape = self.decoder.shape
        size = (2, shape.layers, rows, shape.heads, longest, shape.width // shape.heads)
        keys, values = torch.empty(size)
        return _BoundCache(list(keys), list(values), self._sessions["decoder"].binding())

    def read(
        self, ids: Tensor, positions: Tensor, memory: Memory, gates: Tensor, cache: Cache | None = None
    ) -> tuple[Tensor, Tensor]:
        """Several tokens a row must start at position 0. At most one style's gate is open at a token."""
        rows, length = ids.shape
        cache = cache or self.new_cache(rows, length, memory)
        assert isinstance(cache, _BoundCache)
        visible = torch.where(gates[..., :1] > 0.5, memory.context[:, None], memory.knowledge[:, None])
        last = positions[:, -1].int()
        styled = gates.flatten(0, 1).T[2:]  # [styles, tokens]
        strengths, routes = styled.topk(max(styled.count_nonzero(1).tolist(), default=0))
        kept = _numbered(cached_keys=cache.keys, cached_values=cache.values)
        kept = {name: tensor[:rows] for name, tensor in kept.items()}
        inputs = {
            "embedded": self.decoder.place(self.embedding(ids), positions),
            "last": last,
            "seen": last.max() + 1,
            "hidden": torch.where(visible, 0.0, -torch.inf)[:, :, None, None],
            "routes": routes.contiguous(),
            "strengths": strengths.contiguous()[..., None, None],
        }
        states, effects = torch.empty_like(inputs["embedded"]), torch.empty_like(inputs["strengths"])
        inputs |= kept | _numbered(keys=memory.keys, values=memory.values)
        outputs = {"states": states, "effects": effects} | {f"new_{name}": t for name, t in kept.items()}
        cache.binding.run(inputs | _adapters(self.decoder.shape, *self.styles), outputs)
        by_token = torch.zeros(ids.numel()).index_add_(0, routes.flatten(), effects.flatten())
        return states, by_token.view_as(ids)

    def output_layer(self, listed: Tensor) -> Callable[[Tensor], Tensor]:
        """The structure's own words are in the graph. The few that a style or a source adds stay in float."""
        words = self.structure.words
        added = ~words[listed]
        in_float = super().output_layer(listed[added])
        columns = torch.where(added, words.sum() + added.cumsum(0), words.cumsum(0)[listed]) - 1

        def logits(states: Tensor) -> Tensor:
            (own,) = self._sessions["output"](states=states)
            return torch.cat([own, in_float(states)], -1).index_select(-1, columns)

        return logits


def base_sessions(base: Path, tokens: Tokens) -> dict[str, Session]:
    """What every structure shares. A build loads BART for itself, so that the float weights leave with it."""

    def build() -> dict[str, bytes]:
        from pipeline.generator.fast.graphs import base_graphs

        return base_graphs(load_bart(base), tokens)

    return cached("base", base, build)


def structure_sessions(
    base: Path, tokens: Tokens, structure: Structure, saved: Checkpoint
) -> dict[str, Session]:
    def build() -> dict[str, bytes]:
        from pipeline.generator.fast.graphs import structure_graphs

        return structure_graphs(load_bart(base), structure, tokens)

    return cached(f"structure-{saved.name}", base, build, saved.version())


def _numbered(**lists: Sequence[Tensor]) -> dict[str, Tensor]:
    return {f"{name}_{index}": tensor for name, own in lists.items() for index, tensor in enumerate(own)}


@lru_cache(maxsize=6)
def _adapters(shape: Shape, *styles: Style) -> dict[str, Tensor]:
    """The adapters' weights, [styles, 1, inputs, outputs], and biases, [styles, 1, 1, outputs]."""
    weights = [style.adapters.state_dict() for style in styles or [Style(shape)]]
    stacked = {name: torch.stack([torch.atleast_2d(own[name].t()) for own in weights]) for name in weights[0]}
    return {name: tensor[: len(styles), None] for name, tensor in stacked.items()}
