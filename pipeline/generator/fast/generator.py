"""The generator, with its four heavy steps run by ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import t5
from pipeline.generator.adapters import adapter_set
from pipeline.generator.base import Base, Cache, Memory
from pipeline.generator.checkpoints import Checkpoint
from pipeline.generator.model import Encoded, Generator, Structure, Style
from pipeline.generator.tokens import Source, Tokens
from pipeline.pretrained.encoder import Shape
from pipeline.runtime.passes import through
from pipeline.runtime.sessions import Binding, Session, between_graphs, cached
from pipeline.store.cache import digest

_CODE = ["pretrained/encoder.py", "pretrained/graphs.py"]
_CODE += [f"generator/{name}.py" for name in ("base", "bart", "t5", "fast/graphs")]
ALIGNMENT = 16  # sources are padded to a multiple, so that more padding leaves every sum's order as it was


@dataclass(frozen=True)
class _BoundCache(Cache):
    binding: Binding


@dataclass(frozen=True)
class _Shared(Memory):
    """Rows that read one source read the same keys and values, and not copies."""

    source_of: Sequence[int] | None = None  # for each row; by default its own, or the only one

    def rows(self, rows: list[int] | slice) -> Memory:
        if isinstance(rows, list):
            return replace(self, source_of=rows)
        return _Shared(**vars(super().rows(rows)))

    def inputs(self, on_context: Tensor) -> dict[str, Tensor]:
        """Seats each of the [B, T] tokens at its source. A spare seat repeats a token, and is not read."""
        rows, length = on_context.shape
        source_of = self.source_of or (range(rows) if len(self.knowledge) > 1 else [0] * rows)
        seated: list[list[int]] = [[] for _ in range(len(self.knowledge))]
        places = []
        for row, source in enumerate(source_of):
            places.append((source, len(seated[source])))
            seated[source] += range(row * length, (row + 1) * length)
        most = max(map(len, seated))
        seats = torch.tensor([own + [0] * (most - len(own)) for own in seated])
        visible = torch.where(
            on_context.flatten()[seats, None], self.context[:, None], self.knowledge[:, None]
        )
        return {
            "seats": seats,
            "places": torch.tensor(
                [[source * most + at + t for t in range(length)] for source, at in places]
            ),
            "hidden": torch.where(visible, 0.0, -torch.inf)[:, :, None, None],
        } | _numbered(keys=[k[:, None] for k in self.keys], values=[v[:, None] for v in self.values])


class FastGenerator(Generator):
    """Its base needs no layers of its own. Code that looks inside them uses `Models.in_float`."""

    def __init__(
        self, tuned: Base, structure: Structure, styles: Mapping[str, Style], sessions: Mapping[str, Session]
    ) -> None:
        super().__init__(tuned, structure, styles)
        self._sessions = sessions

    def inference(self) -> AbstractContextManager[None]:
        return between_graphs()

    def encode(self, sources: Sequence[Source]) -> Encoded:
        def feed(embedded: Tensor) -> dict[str, Tensor]:
            if isinstance(self.encoder, t5.Encoder):
                return {"embedded": embedded, "nearness": self.encoder.nearness(embedded.shape[1])}
            return {"embedded": self.encoder.place(embedded)}

        texts = (self.embedding(torch.tensor(source.ids)) for source in sources)
        states = [own for (own,) in through(self._sessions["encoder"], texts, feed)]
        return Encoded.of(sources, pad_sequence(states, batch_first=True))

    def remember(self, encoded: Encoded) -> Memory:
        padding, shape = -encoded.states.shape[1] % ALIGNMENT, self.decoder.shape
        knowledge, context = (F.pad(part, (0, padding)) for part in (encoded.knowledge, encoded.context))
        size = (2, shape.layers, len(knowledge), shape.heads, knowledge.shape[1], shape.width // shape.heads)
        both = torch.from_numpy(np.zeros(size, np.float32))
        texts = (
            states[real]
            for states, real in zip(encoded.states, encoded.knowledge | encoded.context, strict=True)
        )
        for row, pairs in enumerate(through(self._sessions["memory"], texts, lambda x: {"states": x})):
            for layer, pair in enumerate(pairs):
                both[:, layer, row, :, : len(pair)] = pair.view(len(pair), 2, shape.heads, -1).permute(
                    1, 2, 0, 3
                )
        return _Shared(list(both[0]), list(both[1]), knowledge, context)

    def new_cache(self, rows: int, longest: int, memory: Memory) -> Cache:
        """A row reads only what it has written, so the rest is never touched and takes no memory."""
        shape = self.decoder.shape
        size = (2, shape.layers, rows, shape.heads, longest, shape.width // shape.heads)
        keys, values = torch.empty(size)
        return _BoundCache(list(keys), list(values), self._sessions["decoder"].binding())

    def read(
        self, ids: Tensor, positions: Tensor, memory: Memory, gates: Tensor, cache: Cache | None = None,
        voices: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:  # fmt: skip
        """Several tokens a row must start at position 0. At most one style's gate is open at a token."""
        rows, length = ids.shape
        cache = cache or self.new_cache(rows, length, memory)
        assert isinstance(cache, _BoundCache) and isinstance(memory, _Shared)
        last = positions[:, -1].int()
        styled = gates.flatten(0, 1).T[2:]  # [styles, tokens]
        styles = self.styles
        if len(styles) == 1:  # ONNX Runtime would sum a lone style's products in another order
            styles, styled = styles * 2, F.pad(styled, (0, 0, 0, 1))
        strengths, routes = styled.topk(max(styled.count_nonzero(1).tolist(), default=0))
        kept = _numbered(cached_keys=cache.keys, cached_values=cache.values)
        kept = {name: tensor[:rows] for name, tensor in kept.items()}
        inputs = {
            "embedded": self.decoder.place(self.heard(ids, gates, voices), positions),
            "last": last,
            "seen": last.max() + 1,
            "routes": routes.contiguous(),
            "strengths": strengths.contiguous()[..., None, None],
        }
        if isinstance(self.decoder, t5.Decoder):
            inputs["nearness"] = self.decoder.earlier(positions)
        states, effects = torch.empty_like(inputs["embedded"]), torch.empty_like(inputs["strengths"])
        inputs |= kept | memory.inputs(gates[..., 0] > 0.5)
        outputs = {"states": states, "effects": effects} | {f"new_{name}": t for name, t in kept.items()}
        cache.binding.run(inputs | _adapters(self.base.shape, self.base.adapter_size, *styles), outputs)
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


def sessions_of(
    saved: Checkpoint,
    structure: Structure,
    tokens: Tokens,
    once: Callable[[str, Callable], dict[str, Session]],
) -> dict[str, Session]:
    """Structures with the same deltas of the encoder share its graph, which `once` keeps by name.

    A build loads the base for itself, so that the float weights leave with it.
    """
    from pipeline.generator.fast import graphs

    family = saved.family
    tuned = lru_cache(lambda: graphs.merged(family.base(), structure))

    def opened(
        name: str, build: Callable[[], dict[str, bytes]], version: object = None
    ) -> dict[str, Session]:
        return cached(name, family.model.folder(), build, version, _CODE)

    shared = "encoder-" + digest(*(weight.numpy().tobytes() for weight in structure.encoder_weights()))
    encoder = once(shared, lambda: opened(shared, lambda: graphs.encoder_graphs(tuned(), tokens)))
    own = saved.graphs_name
    return encoder | opened(own, lambda: graphs.decoder_graphs(tuned(), structure, tokens), saved.version())


def _numbered(**lists: Sequence[Tensor]) -> dict[str, Tensor]:
    return {f"{name}_{index}": tensor for name, own in lists.items() for index, tensor in enumerate(own)}


@lru_cache(maxsize=6)
def _adapters(shape: Shape, size: int, *styles: Style) -> dict[str, Tensor]:
    """The adapters' weights, [styles, 1, inputs, outputs], and biases, [styles, 1, 1, outputs]."""
    sets = [style.adapters for style in styles] or [adapter_set(shape, size)]
    weights = [adapters.state_dict() for adapters in sets]
    stacked = {name: torch.stack([torch.atleast_2d(own[name].t()) for own in weights]) for name in weights[0]}
    return {name: tensor[: len(styles), None] for name, tensor in stacked.items()}
