"""What a running decode keeps for its rows: each source once, and each beginning of a reply once.

Both stay packed at the start of tensors with room to spare, so that rows come and go with little copying.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from torch import Tensor

from pipeline.generator.base import Cache, Memory
from pipeline.generator.fast.generator import ALIGNMENT
from pipeline.generator.model import Generator
from pipeline.generator.tokens import Source

SPARE = 20  # slots, so that a cache that grows does not grow at every join


class Sources:
    """The cross-attention keys and values of the sources that some row still reads."""

    def __init__(self) -> None:
        self.starts: dict[Source, Tensor] = {}  # c_1
        self._order: list[Source] = []
        self._room: Memory

    def add(self, generator: Generator, sources: Sequence[Source]) -> None:
        if not (new := [source for source in dict.fromkeys(sources) if source not in self.starts]):
            return
        encoded = generator.encode(new)
        memory, held = generator.remember(encoded), len(self._order)
        self._order += new
        starts = generator.prior.start(encoded.states, encoded.knowledge, encoded.context)
        self.starts.update(zip(new, starts, strict=True))
        if not held:
            self._room = memory
            return
        room, length = self._room.knowledge.shape
        longest = max(len(source.ids) + -len(source.ids) % ALIGNMENT for source in self._order)
        if room < len(self._order) or length != longest:
            old = self._room.rows(slice(held))
            self._room = _blank(old, 2 * len(self._order), longest)
            _put(self._room, 0, old)
        _put(self._room, held, memory)

    def keep(self, wanted: Collection[Source]) -> None:
        """The last source moves into the place of each other one."""
        for index in reversed(range(len(self._order))):
            if self._order[index] not in wanted:
                del self.starts[self._order[index]]
                moved, last = self._order.pop(), len(self._order)
                if index < last:
                    self._order[index] = moved
                    _put(self._room, index, self._room.rows(slice(last, last + 1)))

    def of(self, sources: Sequence[Source]) -> Memory:
        """For rows that read these."""
        places = {source: index for index, source in enumerate(self._order)}
        memory, rows = self._room.rows(slice(len(places))), [places[source] for source in sources]
        return memory if len(places) == 1 or rows == list(range(len(places))) else memory.rows(rows)


def _blank(like: Memory, sources: int, length: int) -> Memory:
    _, heads, _, size = like.keys[0].shape
    keys, values = like.keys[0].new_empty(2, len(like.keys), sources, heads, length, size)
    knowledge, context = like.knowledge.new_empty(2, sources, length)
    return replace(like, keys=list(keys), values=list(values), knowledge=knowledge, context=context)


def _put(room: Memory, at: int, memory: Memory) -> None:
    """With zeros after it, where it is shorter."""
    count, length = len(memory.knowledge), min(memory.knowledge.shape[1], room.knowledge.shape[1])
    for target, part in zip(_by_token(room), _by_token(memory), strict=True):
        target[at : at + count, :length] = part[:, :length]
        target[at : at + count, length:] = 0


def _by_token(memory: Memory) -> list[Tensor]:
    """Every tensor, as [sources, tokens, ...]."""
    layers = (*memory.keys, *memory.values)
    return [memory.knowledge, memory.context, *(layer.transpose(1, 2) for layer in layers)]


class Prefixes:
    """The self-attention keys and values of what has been read. Rows that have read the same share a slot."""

    def __init__(self) -> None:
        self.cache: Cache
        self._size = (0, 0)

    def reserve(
        self, generator: Generator, memory: Memory, slots: int, longest: int, seen: Sequence[int]
    ) -> None:
        """`seen` is how many tokens each slot holds now."""
        if slots <= self._size[0] and longest <= self._size[1]:
            return
        self._size = max(self._size[0], slots + SPARE * bool(seen)), max(self._size[1], longest)
        larger = generator.new_cache(*self._size, memory)
        for slot, length in enumerate(seen):
            _copy(self.cache, slot, larger, slot, length)
        self.cache = larger

    def branch(self, parents: Sequence[tuple[int, int]]) -> list[int]:
        """Slots 0 to N - 1 for N readings, given the slot that each goes on from, and its position.

        The first to go on from a slot keeps it, and the others get a copy.
        """
        heirs: dict[int, int] = {}
        for index, (slot, position) in enumerate(parents):
            if position and slot < len(parents):
                heirs.setdefault(slot, index)
        free, slots = (slot for slot in range(len(parents)) if slot not in heirs), []
        for index, (slot, position) in enumerate(parents):
            slots.append(slot if heirs.get(slot) == index else next(free))
            if position and slots[-1] != slot:
                _copy(self.cache, slot, self.cache, slots[-1], position)
        return slots


def _copy(source: Cache, slot: int, target: Cache, to: int, length: int) -> None:
    for old, new in zip((*source.keys, *source.values), (*target.keys, *target.values), strict=True):
        new[to, :, :length] = old[slot, :, :length]
