"""What the posterior and the priors make of a given response, however long."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.generator.latents import carry
from pipeline.generator.model import Generator, only_context_without_knowledge
from pipeline.generator.tokens import Source, Tokens
from pipeline.text.words import ends_sentence

WINDOW = 60  # tokens; the networks never saw longer responses in training


@dataclass(frozen=True)
class Scores:
    """One row per token. `boundary` is the probability that a segment ends with the token."""

    starts: tuple[int, ...]  # character offsets, leading space aside; the bytes of one character share one
    may_end: tuple[bool, ...]  # whether the next token opens a word
    boundary: tuple[float, ...]
    modules: tuple[tuple[float, ...], ...]  # over the generator's `module_names`

    def likely_starts(self) -> list[int]:
        """The character offsets at which the most probable segments start."""
        inner = zip(self.starts[1:], self.may_end, self.boundary, strict=False)
        return sorted({0, *(start for start, may_end, p in inner if may_end and p > 0.5)})


def windows(text: str, ids: Sequence[int], starts: Sequence[int], opens_word: Tensor) -> list[range]:
    """Token ranges that tile the text, each ending at a sentence end where one is in reach."""
    word_starts = [i for i in range(1, len(ids)) if opens_word[ids[i]]]
    sentence_starts = [
        i
        for i in word_starts
        if ends_sentence(text[max(starts[i] - 12, 0) : starts[i]].rstrip().rpartition(" ")[2])
    ]
    ranges, first = [], 0
    while len(ids) - first > WINDOW:
        reachable = (
            cuts[: bisect_right(cuts, first + WINDOW)][-1:] for cuts in (sentence_starts, word_starts)
        )
        cut = next((found[0] for found in reachable if found and found[0] > first), first + WINDOW)
        ranges.append(range(first, cut))
        first = cut
    return [*ranges, range(first, len(ids))]


@torch.inference_mode()
def score(generator: Generator, tokens: Tokens, text: str, source: Source | None = None) -> Scores:
    """The posterior's probabilities. With a `source`, the priors', along the posterior's likeliest reading.

    The posterior is a small BiLSTM and costs next to nothing; the priors need a pass through the base model.
    """
    spelling = tokens.spell(text)
    encoded = generator.encode([source]) if source else None
    opens = tokens.opens_word[list(spelling.ids)]
    boundary: list[float] = []
    modules: list[tuple[float, ...]] = []
    for window in windows(text, spelling.ids, spelling.starts, tokens.opens_word):
        reply = torch.tensor([[*spelling.ids[window.start : window.stop], tokens.eos]])
        boundary_logits, module_logits = generator.posterior(reply, torch.tensor([reply.shape[1]]))
        may_end = F.pad(opens[window.start + 1 : window.stop], (0, 2))
        if encoded:
            ends = ((boundary_logits > 0) & may_end).float()
            likeliest = only_context_without_knowledge(module_logits, encoded).argmax(-1)
            chosen = carry(ends, F.one_hot(likeliest, module_logits.shape[-1]).float())
            forced = generator.force(encoded, reply, ends, chosen, None)
            boundary_logits, module_logits = forced.boundary_logits, forced.module_logits
        boundary += (boundary_logits.sigmoid() * may_end)[0, :-2].tolist() + [1.0]
        modules += map(tuple, module_logits.softmax(-1)[0, :-1].tolist())
    return Scores(spelling.starts, (*opens[1:].tolist(), False), tuple(boundary), tuple(modules))
