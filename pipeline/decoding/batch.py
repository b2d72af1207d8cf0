"""Cached, batched decoding. Each row has its own position, module, adapters and random state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pipeline.decoding.constraints import shortlist
from pipeline.decoding.writer import Writer
from pipeline.generator.model import Generator
from pipeline.turns import AUTO, CONTEXT, PLAIN

CANDIDATES = 16  # the likeliest tokens that a writer chooses among


@dataclass
class _Row:
    writer: Writer
    history: Tensor  # c_t
    state: Tensor | None = None  # h of the last token written


def decode(generator: Generator, writers: Sequence[Writer]) -> Iterator[None]:
    """Write every reply to its end, pausing after each step so that a caller can show it, or stop."""
    with generator.inference():
        batch = _Batch(generator, writers)
    while batch.rows:
        with generator.inference():
            batch.step()
        yield


class _Batch:
    def __init__(self, generator: Generator, writers: Sequence[Writer]) -> None:
        self.generator, self.device = generator, generator.embedding.weight.device
        sources = list(dict.fromkeys(writer.source for writer in writers))
        source_of = [sources.index(writer.source) for writer in writers]
        encoded = generator.encode(sources)
        self.memory = generator.remember(encoded)
        self.shares_memory = len(sources) == 1
        if not self.shares_memory:
            self.memory = self.memory.rows(source_of)
        longest = len(generator.prefix) + max(writer.most_tokens for writer in writers)
        self.cache = generator.new_cache(len(writers), longest, self.memory)

        alike = {(writer.source, writer.steering) for writer in writers}
        lists = {key: shortlist(generator, writers[0].tokens, *key) for key in alike}
        allowed = torch.stack([lists[writer.source, writer.steering] for writer in writers])
        self.listed = allowed.any(0).nonzero().squeeze(1).to(self.device)
        self.banned = ~allowed.to(self.device)[:, self.listed]
        self.inside_word = ~writers[0].tokens.opens_word.to(self.device)[self.listed]
        self.output = generator.output_layer(self.listed)
        self.module_embeddings = generator.module_embeddings()

        start = generator.prior.start(encoded.states, encoded.knowledge, encoded.context)
        self.rows = [_Row(writer, start[i]) for writer, i in zip(writers, source_of, strict=True)]
        self._open(self.rows)

    def step(self) -> None:
        h, effects = self._states()
        logits = self.output(h).float().masked_fill_(self.banned[: len(h)], -torch.inf).log_softmax(-1)
        for index, row in enumerate(self.rows):
            if (scripted := row.writer.scripted) is not None:
                logits[index].masked_fill_(self.listed != scripted, -torch.inf)
            elif row.writer.opens_segment:
                logits[index].masked_fill_(self.inside_word, -torch.inf)
        best = logits.topk(min(CANDIDATES, len(self.listed)))
        choices = zip(
            self.rows, self.listed[best.indices].tolist(), best.values.tolist(), effects, strict=True
        )
        wrote = [row.writer.write(ids, scores, effect) for row, ids, scores, effect in choices]

        tokens = self._tensor([row.writer.steps[-1].token for row in self.rows])
        modules = self.module_embeddings[self._modules(self.rows)]
        boundaries = self.generator.prior.boundary(modules, h, self.generator.embedding(tokens)).tolist()
        bias = float(self.generator.structure.boundary_bias)
        opening = []
        for row, written, state, boundary in zip(self.rows, wrote, h, boundaries, strict=True):
            if written:
                row.state = state
            if (not written or row.writer.ends_segment(boundary, bias)) and not row.writer.finished:
                opening.append(row)
        self._advance(opening)
        self._open(opening)
        self._drop_finished()

    def _states(self) -> tuple[Tensor, list[float]]:
        """Feed each row its last token. A row whose EOS was refused feeds it again, to another module."""
        writers, prefix, names = (
            [row.writer for row in self.rows],
            self.generator.prefix,
            self.generator.module_names,
        )
        inputs = self._tensor([[w.steps[-1].token] if w.steps else prefix for w in writers])
        positions = self._tensor(
            [[len(prefix) - 1 + len(w.steps)] if w.steps else range(len(prefix)) for w in writers]
        )

        def column(module: str, strength: float) -> list[float]:
            return [(name == module) * (strength if i >= 2 else 1.0) for i, name in enumerate(names)]

        gates = self._tensor([column(w.module, w.steering.strength) for w in writers]).float()
        voices = [column(w.agenda.requested(w.agenda.segments - 1), w.steering.strength) for w in writers]
        gates = gates[:, None].expand(-1, inputs.shape[1], -1)
        h, effect = self.generator.read(
            inputs, positions, self.memory, gates, self.cache, self._tensor(voices).float()
        )
        return h[:, -1], [0.0] * len(writers) if effect is None else effect[:, -1].tolist()

    def _advance(self, rows: list[_Row]) -> None:
        if rows:
            states = torch.stack([row.state for row in rows if row.state is not None])
            history = torch.stack([row.history for row in rows])
            modules, ended = self.module_embeddings[self._modules(rows)], history.new_ones(len(rows), 1)
            advanced = self.generator.prior.advance(history, modules, states, ended)
            for row, c in zip(rows, advanced, strict=True):
                row.history = c

    def _open(self, rows: list[_Row]) -> None:
        names = self.generator.module_names
        for row in rows:
            style = row.writer.agenda.requested(row.writer.agenda.segments)
            requested = None if style == AUTO else names.index(style)
            logits = self.generator.module_logits(row.history[None, None], requested)
            offered = zip(names, logits[0, 0].tolist(), strict=True)
            row.writer.open(
                {name: x for name, x in offered if style == AUTO or name in (CONTEXT, PLAIN, style)}
            )

    def _drop_finished(self) -> None:
        """Move the last row into each finished row's place, so that the live rows stay contiguous."""
        per_row = [self.banned]
        if not self.shares_memory:
            per_row += [*self.memory.keys, *self.memory.values, self.memory.knowledge, self.memory.context]
        for index in reversed(range(len(self.rows))):
            if self.rows[index].writer.finished:
                moved, last = self.rows.pop(), len(self.rows)
                if index < last:
                    self.rows[index] = moved
                    seen = len(self.generator.prefix) + len(moved.writer.steps)
                    for tensor in (
                        *per_row,
                        *(t[:, :, :seen] for t in (*self.cache.keys, *self.cache.values)),
                    ):
                        tensor[index] = tensor[last]
        if not self.shares_memory:
            self.memory = self.memory.rows(slice(len(self.rows)))

    def _modules(self, rows: list[_Row]) -> list[int]:
        return [self.generator.module_names.index(row.writer.module) for row in rows]

    def _tensor(self, values: Sequence[object]) -> Tensor:
        return torch.tensor(values, device=self.device)
