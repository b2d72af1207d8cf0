"""The probe's module head: a BiLSTM over Flan-T5's embeddings that tells which module wrote each word.

It never sees a content word that the knowledge has, only that one stood there. A style is what a speaker adds
to a fact, and a head that could read the fact would learn topics.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pipeline.ranking.reading.encoder import GapEncoder
from pipeline.ranking.shared import knowledge_words
from pipeline.text.words import content_words, ends_sentence, words
from pipeline.turns import CONTEXT, PLAIN, Turn

# What users teach never changes how a response is read.
STYLES = ("positive", "negative", "surprised", "formal", "empathetic", "playful")
MODULES = (CONTEXT, PLAIN, *STYLES)
SIZE, HIDDEN = 128, 80
WINDOW = 48  # words read at once
KNOWN = 2  # the token that stands for a word of the knowledge: T5's <unk>, which no text is spelt with
_CLOSING_MARK = re.compile(r"""([.,!?;:])["')]*$""")


@dataclass(frozen=True)
class Word:
    ids: Sequence[int]
    copied: bool  # it follows the same word as somewhere in the knowledge


def masked(encoder: GapEncoder, turn: Turn) -> list[Word]:
    """The response's words as the head reads them."""
    known, pairs = knowledge_words(turn.knowledge), set(pairwise(words(" ".join(turn.knowledge))))
    found, before = [], ""
    for word in turn.response.split():
        ids, own = encoder.spell(word), words(word) or [""]
        if (content := content_words(word)) and known.issuperset(content):
            ids = [KNOWN, *(encoder.spell(mark[1]) if (mark := _CLOSING_MARK.search(word)) else ())]
        found.append(Word(ids, (before, own[0]) in pairs))
        before = own[-1]
    return found


def windows(text: str) -> Iterator[slice]:
    """Runs of words that tile the text, each ending with a sentence where one is in reach."""
    every, first = text.split(), 0
    while len(every) - first > WINDOW:
        ends = (
            end for end in range(first + WINDOW, first + WINDOW // 4, -1) if ends_sentence(every[end - 1])
        )
        yield slice(first, first := next(ends, first + WINDOW))
    yield slice(first, len(every))


def tokens_of(run: Sequence[Word]) -> Tensor:
    """[tokens, 3]: each one's id, whether its word is copied, and its word's number."""
    return torch.tensor([(token, word.copied, i) for i, word in enumerate(run) for token in word.ids])


class ModuleHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, SIZE)
        self.copied = nn.Parameter(torch.randn(SIZE) / 4)
        self.lstm = nn.LSTM(SIZE, HIDDEN, batch_first=True, bidirectional=True)
        self.local, self.whole = nn.Linear(2 * HIDDEN, SIZE), nn.Linear(2 * HIDDEN + SIZE, SIZE)
        self.head = nn.Linear(SIZE, len(MODULES) + 1)
        self.dropout = nn.Dropout1d(0.2)

    def logits(self, embedding: nn.Embedding, tokens: Tensor) -> Tensor:
        """[B, T, 3] -> [B, T, modules + 1]. The last is that the module changes at this token's word."""
        distinct, places = tokens[..., 0].unique(return_inverse=True)
        x = F.embedding(places, self.project(F.layer_norm(embedding(distinct), embedding.weight.shape[1:])))
        x = self.dropout((x + tokens[..., 1:2] * self.copied).mT).mT
        states = self.lstm(x)[0]
        whole = self.whole(F.dropout(torch.cat([states, x], -1).max(1).values, 0.2, self.training))
        return self.head(F.gelu(self.local(states) + whole[:, None]))

    @torch.no_grad()
    def forward(self, encoder: GapEncoder, turn: Turn) -> tuple[list[float], list[list[float]]]:
        """The probability that the module changes at each gap, and that of each module at each word."""
        read, parts = masked(encoder, turn), []
        for window in windows(turn.response):
            tokens = tokens_of(read[window])
            by_token = self.logits(encoder.embedding, tokens[None])[0]
            parts += [own.mean(0) for own in by_token.split([len(word.ids) for word in read[window]])]
        logits = torch.stack(parts)
        return logits[1:, -1].sigmoid().tolist(), logits[:, :-1].softmax(-1).tolist()
