"""Weakly labelled examples, and the batches made of them."""

import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator.base import Memory
from pipeline.generator.model import Encoded
from pipeline.generator.objective import Batch
from pipeline.generator.tokens import Source, Tokens
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

LONGEST_RESPONSE = 64  # tokens
Progress = Callable[[str, int, int], None]  # (what is being done, how much of it is done, out of how much)


def silent(stage: str, done: int, total: int) -> None:
    """The progress report that goes nowhere."""


@dataclass(frozen=True)
class Example:
    """A turn whose response has weak labels."""

    turn: Turn
    segments: tuple[Segment, ...]
    answer: str | None = None  # the kind that the generator is told; with None it commits to nothing

    @property
    def style(self) -> str:
        """The one that would be asked for, to get this response."""
        return next((s.module for s in self.segments if s.module not in (CONTEXT, PLAIN)), PLAIN)

    @property
    def pieces(self) -> list[tuple[str, str]]:
        return [(self.turn.response[s.start : s.end].strip(), s.module) for s in self.segments]

    @classmethod
    def joined(cls, turn: Turn, pieces: Sequence[tuple[str, str]], answer: str | None = None) -> "Example":
        """An example whose response is the (text, module) pieces, one after the other."""
        response = " ".join(text for text, _ in pieces)
        segments, start = [], 0
        for text, module in pieces:
            segments.append(Segment(start, min(start + len(text) + 1, len(response)), module))
            start += len(text) + 1
        return cls(replace(turn, response=response), tuple(segments), answer)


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

    @property
    def requested(self) -> int:
        return next((module for module in self.modules if module > 1), 1)


def spell(example: Example, tokens: Tokens, module_names: Sequence[str]) -> Spelt:
    """A style that this generator lacks counts as plain."""
    spelling = tokens.spell(example.turn.response)
    starts = [segment.start for segment in example.segments]
    owners = [bisect_right(starts, offset) - 1 for offset in spelling.starts[: LONGEST_RESPONSE - 1]]
    owners.append(owners[-1])
    names = [example.segments[owner].module for owner in owners]
    return Spelt(
        tokens.source(example.turn.knowledge, example.turn.context, example.answer),
        (*spelling.ids[: LONGEST_RESPONSE - 1], tokens.eos),
        tuple(float(a != b) for a, b in zip(owners, [*owners[1:], owners[-1]], strict=True)),
        tuple(module_names.index(name) if name in module_names else 1 for name in names),
    )


def collate(
    examples: Sequence[Spelt], encoded: Encoded, tokens: Tokens, memory: Memory | None = None
) -> Batch:
    """`encoded` has a row for each example."""
    device = encoded.states.device

    def padded(rows: Sequence[Sequence[float]], value: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value).to(device)

    reply = padded([example.reply for example in examples], tokens.pad)
    return Batch(
        encoded,
        torch.tensor([token for example in examples for token in example.source.ids], device=device),
        reply,
        reply != tokens.pad,
        torch.nn.functional.pad(tokens.opens_word.to(device)[reply[:, 1:]], (0, 1)),
        padded([example.boundaries for example in examples], 0),
        padded([example.modules for example in examples], 0),
        memory,
    )


def epoch(examples: Sequence[Spelt], size: int, rng: random.Random) -> list[list[int]]:
    """The examples' indices in shuffled batches of about `size`.

    Different replies to one source stay together, to share its pass through the encoder. A batch's sources
    are of like length, so that little is padding.
    """
    by_source: dict[tuple[Source, int], list[int]] = {}
    repeats: Counter[Spelt] = Counter()
    for index, example in enumerate(examples):
        by_source.setdefault((example.source, repeats[example]), []).append(index)
        repeats[example] += 1
    groups = rng.sample(list(by_source.values()), len(by_source))
    batches: list[list[int]] = [[]]
    for first in range(0, len(groups), 3 * size):
        for group in sorted(groups[first : first + 3 * size], key=lambda g: len(examples[g[0]].source.ids)):
            if len(batches[-1]) + len(group) / 2 > size:
                batches.append([])
            batches[-1] += group
    return [batch for batch in rng.sample(batches, len(batches)) if batch]
