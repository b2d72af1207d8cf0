"""The generator: a frozen base model, one structure and any number of styles."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator.adapters import Adaptation, Delta, WithDelta, adapter_set
from pipeline.generator.base import Base, Cache, Memory, replace_linears
from pipeline.generator.latents import SIZE, Prior, Reader, mlp
from pipeline.generator.tokens import Source
from pipeline.turns import CONTEXT, PLAIN

Requested = int | Tensor | None  # the module that is asked for, in every row or in each; None lets all speak


class Structure(nn.Module):
    """How replies are laid out and worded: the base's deltas, the priors and the posterior."""

    words: Tensor  # true for the tokens it may write without finding them in its input
    boundary_bias: Tensor  # added to the boundary logit at a full stop; 0 but in structures on BART

    def __init__(self, base: Base) -> None:
        super().__init__()
        shape = base.shape
        self.deltas = nn.ModuleDict(
            {
                _key(name): Delta(layer.in_features, layer.out_features, rank)
                for stack, rank in base.ranks.items()
                for name, layer in base.get_submodule(stack).named_modules(prefix=stack)
                if isinstance(layer, nn.Linear)
            }
        )
        self.prior = Prior(shape.width)
        self.posterior = Reader(shape.width, SIZE, 3)  # boundary, context, plain
        self.register_buffer("words", torch.zeros(shape.vocabulary, dtype=torch.bool))
        self.register_buffer("boundary_bias", torch.zeros(()))

    def delta(self, layer_name: str) -> Delta | None:
        return getattr(self.deltas, _key(layer_name), None)

    def encoder_weights(self) -> list[Tensor]:
        return [weight for name, weight in self.deltas.named_parameters() if name.startswith("encoder")]

    def applied_to(self, base: Base) -> Base:
        """The base with this structure's deltas. The weights of both are shared, not copied."""
        return replace_linears(base, lambda name, m: WithDelta(m, d) if (d := self.delta(name)) else m)


def _key(layer_name: str) -> str:
    return layer_name.removeprefix("decoder.").replace(".", "_")


class Style(nn.Module):
    """One more module. It shares no weight with any other, so adding a style changes no other's replies."""

    words: Tensor
    log_rate: Tensor  # how often people use it; it tempers the style's prior when none is requested

    def __init__(self, base: Base) -> None:
        super().__init__()
        shape = base.shape
        self.adapters = adapter_set(shape, base.adapter_size)
        # Added to the context module's input, which so says "Nope" or "I am afraid not" as the style would.
        self.voice = nn.Parameter(torch.zeros(shape.width)) if base.voiced else None
        self.embedding = nn.Parameter(torch.randn(SIZE))
        self.module_head = mlp(SIZE, 3)  # shifts of the context and plain logits, and its own logit
        self.posterior = Reader(shape.width, SIZE // 4, 1)
        self.register_buffer("words", torch.zeros(shape.vocabulary, dtype=torch.bool))
        self.register_buffer("log_rate", torch.tensor(-3.0))


@dataclass(frozen=True)
class Encoded:
    """B sources after the encoder."""

    states: Tensor  # [B, S, D]
    knowledge: Tensor  # [B, S], true on K
    context: Tensor  # [B, S], true on C

    @classmethod
    def of(cls, sources: Sequence[Source], states: Tensor) -> "Encoded":
        index = torch.arange(states.shape[1], device=states.device)
        split = index.new_tensor([source.split for source in sources])[:, None]
        length = index.new_tensor([len(source.ids) for source in sources])[:, None]
        return cls(states, index < split, (index >= split) & (index < length))

    def rows(self, rows: list[int]) -> "Encoded":
        return Encoded(self.states[rows], self.knowledge[rows], self.context[rows])

    @property
    def has_knowledge(self) -> Tensor:
        return self.knowledge.sum(1) > 1


@dataclass(frozen=True)
class Forced:
    """The generator's view of given replies, boundaries and modules."""

    states: Tensor  # [B, T, D]: h_t, which predicts token t
    boundary_logits: Tensor  # [B, T]
    module_logits: Tensor  # [B, T, N]: the prior's choice, had a segment opened at t


NEVER = -1e4  # the logit of what may not happen; finite, so that 0 * it is 0


class Generator(nn.Module):
    """A light view over shared weights. Nothing about a request is stored on it."""

    def __init__(self, tuned: Base, structure: Structure, styles: Mapping[str, Style]) -> None:
        """`tuned` is the base with the structure's deltas, as `Structure.applied_to` makes it."""
        super().__init__()
        self.base, self.prefix = tuned, tuned.prefix
        self.embedding, self.encoder, self.decoder = tuned.embedding, tuned.encoder, tuned.decoder
        self.structure, self.prior = structure, structure.prior
        self.styles = list(styles.values())
        self._styles = nn.ModuleList(self.styles)
        self.module_names = (CONTEXT, PLAIN, *styles)

    def inference(self) -> AbstractContextManager[None]:
        return torch.inference_mode()

    def encode(self, sources: Sequence[Source]) -> Encoded:
        """Equation 1: knowledge and context are encoded together, then split into K and C."""
        rows = [torch.tensor(source.ids, device=self.embedding.weight.device) for source in sources]
        ids = pad_sequence(rows, True, -1)
        return Encoded.of(sources, self.encoder(self.embedding(ids.clamp(min=0)), ids >= 0))

    def remember(self, encoded: Encoded) -> Memory:
        return self.decoder.remember(encoded.states, encoded.knowledge, encoded.context)

    def new_cache(self, rows: int, longest: int, memory: Memory) -> Cache:
        return self.decoder.new_cache(rows, longest, memory.keys[0])

    def read(
        self, ids: Tensor, positions: Tensor, memory: Memory, gates: Tensor, cache: Cache | None = None,
        voices: Tensor | None = None,
    ) -> tuple[Tensor, Tensor | None]:  # fmt: skip
        """[B, T] tokens and [B, T, N] gates -> the states, and the adapters' effect if any was used."""
        adapt = self.adaptation(gates)
        states = self.decoder(self.heard(ids, gates, voices), positions, memory, gates[..., 0], adapt, cache)
        return states, adapt.effect()

    def heard(self, ids: Tensor, gates: Tensor, voices: Tensor | None) -> Tensor:
        """The decoder's input. `voices`, [B, N], is how loudly each row's context module hears each style."""
        own = [style.voice for style in self.styles if style.voice is not None]
        if voices is None or not own:
            return self.embedding(ids)
        return self.embedding(ids) + gates[..., :1] * (
            voices[:, None, 2:, None] * torch.stack(list(own))
        ).sum(2)

    def output_layer(self, listed: Tensor) -> Callable[[Tensor], Tensor]:
        """States -> the logits of the tokens whose ids are `listed`."""
        return partial(nn.functional.linear, weight=self.base.output.weight[listed])

    def asked(self, requested: int | Tensor, rows: int) -> Tensor:
        """[rows, N], one-hot."""
        indices = torch.as_tensor(requested, device=self.embedding.weight.device).expand(rows)
        return nn.functional.one_hot(indices, len(self.module_names)).float()

    def module_embeddings(self) -> Tensor:
        """[N, 128]"""
        return torch.cat([self.prior.module_embedding, *(style.embedding[None] for style in self.styles)])

    def module_logits(self, c: Tensor, requested: Requested) -> Tensor:
        """The logits of p~(z | c) in equation 2: [B, T, 128] -> [B, T, N].

        A requested style may speak, and reshapes the others' chances.
        """
        logits, columns = self.prior.module_head(c), []
        asked = None if requested is None else self.asked(requested, len(c))[:, None] > 0
        for index, style in enumerate(self.styles, start=2):
            own = style.module_head(c)
            if asked is None:
                columns.append(own[..., 2:] - own[..., 1:2] + style.log_rate)
            else:
                logits = logits + asked[..., index, None] * own[..., :2]
                columns.append(torch.where(asked[..., index, None], own[..., 2:], NEVER))
        return torch.cat([logits, *columns], -1)

    def adaptation(self, gates: Tensor) -> Adaptation:
        """[B, T, N] gates -> the adapters of the styles that are in use."""
        styled = zip(self.styles, gates[..., 2:].unbind(-1), strict=True)
        used = [(style.adapters, gate) for style, gate in styled if gate.requires_grad or gate.any()]
        return Adaptation(used, self.base.relative_adapters)

    def posterior(self, reply: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of q(m_t | R), [B, T], and of q~(z_t | R) in equation 8, [B, T, N]."""
        embedded = self.embedding(reply)
        with torch.autocast(reply.device.type, enabled=False):
            readers = [self.structure.posterior, *(style.posterior for style in self.styles)]
            logits = [reader(embedded, lengths) for reader in readers]
        joined = torch.cat(logits, -1)
        return joined[..., 0], joined[..., 1:]

    def force(
        self, encoded: Encoded, reply: Tensor, boundaries: Tensor, modules: Tensor, requested: Requested,
        memory: Memory | None = None,
    ) -> Forced:  # fmt: skip
        """Teacher forcing: [B, T] tokens that end in EOS, [B, T] boundaries, [B, T, N] one-hot modules."""
        lead = len(self.prefix) - 1
        inputs = torch.cat([reply.new_tensor(self.prefix).expand(len(reply), -1), reply[:, :-1]], 1)
        gates = torch.cat([modules[:, :1].expand(-1, lead, -1), modules], 1)
        positions = torch.arange(inputs.shape[1], device=reply.device).expand_as(inputs)
        voices = None if requested is None else self.asked(requested, len(reply))
        h = self.read(inputs, positions, memory or self.remember(encoded), gates, None, voices)[0][:, lead:]

        with torch.autocast(reply.device.type, enabled=False):
            e = modules @ self.module_embeddings()
            history = [self.prior.start(encoded.states, encoded.knowledge, encoded.context)]
            for t in range(reply.shape[1] - 1):
                history.append(self.prior.advance(history[-1], e[:, t], h[:, t], boundaries[:, t, None]))
            module_logits = self.module_logits(torch.stack(history, 1), requested)
            boundary_logits = self.prior.boundary(e, h, self.embedding(reply))
        return Forced(h, boundary_logits, only_context_without_knowledge(module_logits, encoded))


def only_context_without_knowledge(module_logits: Tensor, encoded: Encoded) -> Tensor:
    """[B, T, N] -> the same, with the knowledge modules ruled out in rows that have no knowledge."""
    needs_knowledge = torch.arange(module_logits.shape[-1], device=module_logits.device) > 0
    return module_logits.masked_fill(needs_knowledge & ~encoded.has_knowledge[:, None, None], NEVER)
