"""Weakly labelled examples, and the batches made of them."""

import hashlib
import random
import re
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator.model import Encoded
from pipeline.generator.objective import Batch
from pipeline.generator.tokens import EOS, PAD, Source, Tokens
from pipeline.turns import Segment, Turn

LONGEST_RESPONSE = 64  # tokens
STATES = "encoder-states.sqlite"  # in a cache folder
Progress = Callable[[str, int, int], None]  # (what is being done, how much of it is done, out of how much)


def silent(stage: str, done: int, total: int) -> None:
    """The progress report that goes nowhere."""


@dataclass(frozen=True)
class Example:
    """A turn whose response has weak labels."""

    turn: Turn
    segments: tuple[Segment, ...]

    @classmethod
    def joined(cls, turn: Turn, pieces: Sequence[tuple[str, str]]) -> "Example":
        """An example whose response is the (text, module) pieces, one after the other."""
        response = " ".join(text for text, _ in pieces)
        segments, start = [], 0
        for text, module in pieces:
            segments.append(Segment(start, min(start + len(text) + 1, len(response)), module))
            start += len(text) + 1
        return cls(replace(turn, response=response), tuple(segments))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def tidy(response: str) -> str:
    """Mend chat typing, which the model would otherwise learn: spacing, capitals, the last full stop."""
    text = re.sub(r" ([,.!?])", r"\1", " ".join(response.replace("’", "'").split()))
    text = re.sub(r"([!?.,])[!?.,]+", r"\1", text)
    text = re.sub(r"(?<=[a-z]{2})([,!?]|\.(?=[A-Z]))(?=[A-Za-z])", r"\1 ", text)
    text = re.sub(r"\b(don|didn|doesn|isn|wasn|haven|can|couldn|wouldn)t\b", r"\1't", text)
    text = re.sub(r"\b([Tt]hat)s\b", r"\1's", re.sub(r"\b[Ii]m\b", "I'm", re.sub(r"\bi\b(?!\.)", "I", text)))
    text = re.sub(r"(?<=\w{3}[.!?] )[a-z]", lambda letter: letter[0].upper(), text).rstrip(" ,;:")
    return capitalised(text if re.search(r"""[.!?]["')]?$""", text) else text + ".")


@dataclass(frozen=True)
class Spelt:
    """An example in tokens. `reply` ends in EOS, which belongs to the last segment."""

    source: Source
    reply: tuple[int, ...]
    boundaries: tuple[float, ...]
    modules: tuple[int, ...]


def spell(example: Example, tokens: Tokens, module_names: Sequence[str]) -> Spelt:
    """A style that this generator lacks counts as plain."""
    spelling = tokens.spell(example.turn.response)
    starts = [segment.start for segment in example.segments]
    owners = [bisect_right(starts, offset) - 1 for offset in spelling.starts[: LONGEST_RESPONSE - 1]]
    owners.append(owners[-1])
    names = [example.segments[owner].module for owner in owners]
    return Spelt(
        tokens.source(example.turn.knowledge, example.turn.context),
        (*spelling.ids[: LONGEST_RESPONSE - 1], EOS),
        tuple(float(a != b) for a, b in zip(owners, [*owners[1:], owners[-1]], strict=True)),
        tuple(module_names.index(name) if name in module_names else 1 for name in names),
    )


def collate(
    examples: Sequence[Spelt], states: Sequence[Tensor], opens_word: Tensor, device: torch.device
) -> Batch:
    def padded(rows: Sequence[Sequence[float]], value: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value).to(device)

    sources = [example.source for example in examples]
    reply = padded([example.reply for example in examples], PAD)
    return Batch(
        Encoded.of(sources, pad_sequence(list(states), True).to(device).float()),
        torch.tensor([token for source in sources for token in source.ids], device=device),
        reply,
        reply != PAD,
        torch.nn.functional.pad(opens_word.to(device)[reply[:, 1:]], (0, 1)),
        padded([example.boundaries for example in examples], 0),
        padded([example.modules for example in examples], 0),
    )


def epoch(examples: Sequence[Spelt], size: int, rng: random.Random) -> list[list[int]]:
    """The examples' indices in shuffled batches, each of like length so that little is padding."""
    order = rng.sample(range(len(examples)), len(examples))
    batches = []
    for first in range(0, len(order), 48 * size):
        pool = sorted(order[first : first + 48 * size], key=lambda i: len(examples[i].reply))
        for band in range(0, len(pool), 4 * size):
            alike = sorted(pool[band : band + 4 * size], key=lambda i: len(examples[i].source.ids))
            batches += [alike[i : i + size] for i in range(0, len(alike), size)]
    return rng.sample(batches, len(batches))


def encoder_states(
    encode: Callable[[Sequence[Source]], Encoded],
    sources: Sequence[Source],
    cache: Path | None,
    progress: Progress = silent,
) -> dict[tuple[int, ...], Tensor]:
    """The frozen encoder's states for each source's ids, computed once and kept in the file `cache`."""

    def key(ids: tuple[int, ...]) -> bytes:
        return hashlib.sha1(repr(ids).encode()).digest()

    states, missing = {}, []
    with closing(sqlite3.connect(cache or ":memory:", timeout=60)) as store:
        store.execute("create table if not exists states (key blob primary key, value blob)")
        for source in {source.ids: source for source in sources}.values():
            if row := store.execute("select value from states where key = ?", [key(source.ids)]).fetchone():
                flat = torch.frombuffer(bytearray(row[0]), dtype=torch.float16)
                states[source.ids] = flat.view(len(source.ids), -1)
            else:
                missing.append(source)
        missing.sort(key=lambda source: len(source.ids))
        for first in range(0, len(missing), 8):
            batch = missing[first : first + 8]
            with torch.no_grad():
                encoded = encode(batch).states.half().cpu()
            for source, padded in zip(batch, encoded, strict=True):
                states[source.ids] = padded[: len(source.ids)]
                value = states[source.ids].numpy().tobytes()
                store.execute("insert or replace into states values (?, ?)", [key(source.ids), value])
            store.commit()
            progress("Encoding", first + len(batch), len(missing))
    return states
