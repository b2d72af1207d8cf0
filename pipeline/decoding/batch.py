"""Cached, batched decoding. Each row has its own position, module, adapters and random state.

Rows may join and leave between any two steps. Those that have read the same so far share the decoder's work.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from pipeline.decoding.constraints import shortlist
from pipeline.decoding.slots import Prefixes, Sources
from pipeline.decoding.writer import Writer
from pipeline.generator.model import Generator
from pipeline.generator.tokens import Source
from pipeline.turns import AUTO, CONTEXT, PLAIN

CANDIDATES = 16  # the likeliest tokens that a writer chooses among


@dataclass
class _Row:
    writer: Writer
    allowed: Tensor  # its shortlist
    history: Tensor  # c_t
    state: Tensor | None = None  # h of the last token written
    slot: int = 0  # in the cache
    position: int = 0  # of the token that it reads next


class _Reading(NamedTuple):
    """Everything that the decoder's next state depends on."""

    source: Source
    slot: int
    position: int
    token: int
    module: str
    voice: str  # the style that the context module hears
    strength: float


def decode(generator: Generator, writers: Sequence[Writer]) -> Iterator[None]:
    """Write every reply to its end, pausing after each step so that a caller can show it, or stop."""
    batch = Batch()
    batch.join(generator, writers)
    while batch.rows:
        batch.step()
        yield


class Batch:
    def __init__(self) -> None:
        self.rows: list[_Row] = []
        self._sources, self._prefixes = Sources(), Prefixes()
        self._seen: list[int] = []  # how many tokens each slot holds

    def join(self, generator: Generator, writers: Sequence[Writer]) -> None:
        """`generator` takes over, so it has the structure and the styles of the rows already here."""
        self.generator, self.device = generator, generator.embedding.weight.device
        with generator.inference():
            self._sources.add(generator, [writer.source for writer in writers])
            alike = {(writer.source, writer.steering) for writer in writers}
            lists = {key: shortlist(generator, writers[0].tokens, *key) for key in alike}
            rows = [_Row(w, lists[w.source, w.steering], self._sources.starts[w.source]) for w in writers]
            self.rows += rows
            longest = len(generator.prefix) + max(writer.most_tokens for writer in writers)
            memory = self._sources.of([writers[0].source])
            self._prefixes.reserve(generator, memory, len(self.rows), longest, self._seen)

            allowed = torch.stack([row.allowed for row in self.rows])
            self.listed = allowed.any(0).nonzero().squeeze(1).to(self.device)
            self.banned = ~allowed.to(self.device)[:, self.listed]
            self.inside_word = ~writers[0].tokens.opens_word.to(self.device)[self.listed]
            self.output = generator.output_layer(self.listed)
            self.module_embeddings = generator.module_embeddings()
            self._open(rows)

    def leave(self, writers: Collection[Writer]) -> None:
        staying = [index for index, row in enumerate(self.rows) if row.writer not in writers]
        if len(staying) < len(self.rows):
            with self.generator.inference():
                self.rows, self.banned = [self.rows[index] for index in staying], self.banned[staying]
                self._sources.keep({row.writer.source for row in self.rows})

    def step(self) -> None:
        with self.generator.inference():
            h, effects = self._states()
            lead = len(self.generator.prefix) - 1
            ready = [index for index, row in enumerate(self.rows) if row.position >= lead]
            if ready:
                self._write([self.rows[index] for index in ready], h, effects, self.banned[ready])
        for row in self.rows:  # one whose EOS was refused reads its last token again, for another module
            row.position = min(row.position + 1, lead + len(row.writer.steps))
        self.leave({row.writer for row in self.rows if row.writer.finished})

    def _states(self) -> tuple[Tensor, list[float]]:
        """For each slot, once every row has read its last token."""
        own = [self._reading(row) for row in self.rows]
        distinct = list(dict.fromkeys(own))
        slots = dict(zip(distinct, self._prefixes.branch([r[1:3] for r in distinct]), strict=True))
        for row, reading in zip(self.rows, own, strict=True):
            row.slot = slots[reading]
        readings, names = sorted(slots, key=slots.__getitem__), self.generator.module_names
        self._seen = [reading.position + 1 for reading in readings]

        def column(module: str, strength: float) -> list[float]:
            return [(name == module) * (strength if i >= 2 else 1.0) for i, name in enumerate(names)]

        h, effect = self.generator.read(
            self._tensor([[r.token] for r in readings]),
            self._tensor([[r.position] for r in readings]),
            self._sources.of([r.source for r in readings]),
            self._tensor([[column(r.module, r.strength)] for r in readings]).float(),
            self._prefixes.cache,
            self._tensor([column(r.voice, r.strength) for r in readings]).float(),
        )
        return h[:, 0], [0.0] * len(readings) if effect is None else effect[:, 0].tolist()

    def _reading(self, row: _Row) -> _Reading:
        writer, agenda = row.writer, row.writer.agenda
        token = writer.steps[-1].token if writer.steps else self.generator.prefix[row.position]
        voice = agenda.requested(agenda.segments - 1) if writer.module == CONTEXT else PLAIN
        return _Reading(
            writer.source, row.slot, row.position, token, writer.module, voice, writer.steering.strength
        )

    def _write(self, rows: list[_Row], states: Tensor, effects: Sequence[float], banned: Tensor) -> None:
        slots = self._tensor([row.slot for row in rows])
        logits = self.output(states).float()[slots].masked_fill_(banned, -torch.inf).log_softmax(-1)
        for index, row in enumerate(rows):
            if (scripted := row.writer.scripted) is not None:
                logits[index].masked_fill_(self.listed != scripted, -torch.inf)
            elif row.writer.opens_segment:
                logits[index].masked_fill_(self.inside_word, -torch.inf)
        best = logits.topk(min(CANDIDATES, len(self.listed)))
        choices = zip(rows, self.listed[best.indices].tolist(), best.values.tolist(), strict=True)
        wrote = [row.writer.write(ids, scores, effects[row.slot]) for row, ids, scores in choices]

        h, tokens = states[slots], self._tensor([row.writer.steps[-1].token for row in rows])
        modules = self.module_embeddings[self._modules(rows)]
        boundaries = self.generator.prior.boundary(modules, h, self.generator.embedding(tokens)).tolist()
        bias = float(self.generator.structure.boundary_bias)
        opening = []
        for row, written, state, boundary in zip(rows, wrote, h, boundaries, strict=True):
            if written:
                row.state = state
            if (not written or row.writer.ends_segment(boundary, bias)) and not row.writer.finished:
                opening.append(row)
        self._advance(opening)
        self._open(opening)

    def _advance(self, rows: list[_Row]) -> None:
        if rows:
            states = torch.stack([row.state for row in rows if row.state is not None])
            history = torch.stack([row.history for row in rows])
            modules, ended = self.module_embeddings[self._modules(rows)], history.new_ones(len(rows), 1)
            advanced = self.generator.prior.advance(history, modules, states, ended)
            for row, c in zip(rows, advanced, strict=True):
                row.history = c

    def _open(self, rows: list[_Row]) -> None:
        names, by_style = self.generator.module_names, dict[str, list[_Row]]()
        for row in rows:
            by_style.setdefault(row.writer.agenda.requested(row.writer.agenda.segments), []).append(row)
        for style, own in by_style.items():
            history = torch.stack([row.history for row in own])[:, None]
            logits = self.generator.module_logits(history, None if style == AUTO else names.index(style))
            for row, found in zip(own, logits[:, 0].tolist(), strict=True):
                offered = zip(names, found, strict=True)
                row.writer.open(
                    {name: x for name, x in offered if style == AUTO or name in (CONTEXT, PLAIN, style)}
                )

    def _modules(self, rows: list[_Row]) -> list[int]:
        return [self.generator.module_names.index(row.writer.module) for row in rows]

    def _tensor(self, values: Sequence[object]) -> Tensor:
        return torch.tensor(values, device=self.device)
