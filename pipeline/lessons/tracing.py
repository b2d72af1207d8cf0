"""Lesson 1: a reply token by token, with what each module would attend to and write at that point."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from pipeline.decoding.batch import decode
from pipeline.decoding.constraints import shortlist
from pipeline.decoding.replies import Controls, Request
from pipeline.decoding.writer import Writer
from pipeline.generator.base import Cache
from pipeline.generator.model import Generator
from pipeline.generator.models import Models
from pipeline.generator.tokens import Tokens
from pipeline.lessons.examples import PLAN
from pipeline.replying import Attempt
from pipeline.turns import PLAIN, Turn

SHOWN = 6  # next-word candidates
END = "[EOS]"


@dataclass(frozen=True)
class View:
    """One module's step, after the tokens that were really written."""

    visible: tuple[bool, ...]  # the cross-attention mask over the source
    attention: tuple[float, ...]  # the mean over layers and heads
    candidates: tuple[tuple[str, float], ...]  # the likeliest next tokens, best first


@dataclass(frozen=True)
class TracedToken:
    text: str  # with its leading space
    module: str
    module_probabilities: Mapping[str, float] | None  # the prior's, on a segment's first token only
    boundary_probability: float
    views: Mapping[str, View]  # by module: the one that wrote it, and those that did not


@dataclass(frozen=True)
class Trace:
    source: tuple[str, ...]  # the encoder's input; the first `split` tokens are K, the rest C
    split: int
    tokens: tuple[TracedToken, ...]

    def ends_segment(self, index: int) -> bool:
        return index + 1 == len(self.tokens) or self.tokens[index + 1].module_probabilities is not None


class _Attention(TorchFunctionMode):
    """Records each attention's arguments. Unlike a hook on the model, it sees one thread only."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Sequence[Tensor]] = []

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func is F.scaled_dot_product_attention:
            self.calls.append(args)
        return func(*args, **(kwargs or {}))

    def over_source(self) -> tuple[Tensor, Tensor]:
        """The mask and the mean weights, each [rows, S]. A layer attends to the reply, then to the source."""
        weights = [
            (query @ keys.mT / query.shape[-1] ** 0.5).masked_fill(~visible, -torch.inf).softmax(-1)
            for query, keys, _, visible in self.calls[1::2]
        ]
        return self.calls[1][3][0, 0], torch.stack(weights).mean((0, 1, 2))


def token_texts(tokens: Tokens, ids: Sequence[int]) -> tuple[str, ...]:
    """Each token with its leading space. A character that T5 lacks shows as its stand-in."""
    return tuple(END if token == tokens.eos else tokens.text([token]) for token in ids)


def token_name(text: str) -> str:
    """For a token that is shown alone. T5 begins a rare word with a token that is only a space."""
    return text.strip() or ("[space]" if text else END)


def trace_turn(models: Models, turn: Turn) -> Trace:
    """Greedy, with a plan that lets each kind of module speak. In float, since attention is read off it."""
    (line,) = Attempt.at(models, Request(turn, (PLAIN,), Controls(decoding="greedy", plan=PLAN))).lines
    return trace(line.generator(models.in_float), line.writers[0])


def trace(generator: Generator, writer: Writer) -> Trace:
    """Let the writer write its reply, then put each of its steps to every module."""
    for _ in decode(generator, [writer]):
        pass
    views = _views(generator, writer)
    texts = token_texts(writer.tokens, [step.token for step in writer.steps])
    traced = (
        TracedToken(
            text, step.module, step.module_probabilities, step.boundary_probability,
            {name: rows[t] for name, rows in views.items()},
        )
        for t, (text, step) in enumerate(zip(texts, writer.steps, strict=True))
    )  # fmt: skip
    return Trace(token_texts(writer.tokens, writer.source.ids), writer.source.split, tuple(traced))


@torch.inference_mode()
def _views(generator: Generator, writer: Writer) -> dict[str, list[View]]:
    """One pass fills the cache with the real reply. Then, for each module, row t takes step t again."""
    names, decoder, steps = generator.module_names, generator.decoder, writer.steps
    encoded = generator.encode([writer.source])
    memory = decoder.remember(encoded.states, encoded.knowledge, encoded.context)
    ids = torch.tensor([*generator.prefix, *(step.token for step in steps[:-1])])
    positions = torch.arange(len(ids))
    voice = generator.asked(names.index(writer.agenda.requested(0)), 1)

    def run(x: Tensor, at: Tensor, modules: Tensor, cache: Cache) -> Tensor:
        return generator.read(x, at, memory, F.one_hot(modules, len(names)).float(), cache, voice)[0]

    real = torch.tensor([names.index(step.module) for step in steps])
    written = decoder.new_cache(1, len(positions), memory.keys[0])
    run(ids[None], positions[None], real[None], written)
    # A row overwrites only its own position, so the modules can take turns in one copy.
    rows = Cache(*([t.repeat(len(steps), 1, 1, 1) for t in part] for part in (written.keys, written.values)))

    listed = shortlist(generator, writer.tokens, writer.source, writer.steering).nonzero().squeeze(1)
    opens = torch.tensor([step.module_probabilities is not None for step in steps])
    banned = opens[:, None] & ~writer.tokens.opens_word[listed]
    output = generator.output_layer(listed)
    views = {}
    for index, name in enumerate(names):
        with _Attention() as attention:
            h = run(ids[:, None], positions[:, None], torch.full((len(steps), 1), index), rows)
        best = output(h[:, 0]).float().softmax(-1).masked_fill(banned, 0).topk(SHOWN)
        candidates = (
            tuple((token_texts(writer.tokens, [i])[0], p) for i, p in zip(ids, ps, strict=True))
            for ids, ps in zip(listed[best.indices].tolist(), best.values.tolist(), strict=True)
        )
        masks, weights = (map(tuple, part.tolist()) for part in attention.over_source())
        views[name] = list(map(View, masks, weights, candidates))
    return views
