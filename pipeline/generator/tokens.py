"""Text to tokens and back. Every text gets a leading space, so a word is spelt alike wherever it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer

from pipeline.text.words import FUNCTION_WORDS

BOS, PAD, EOS = 0, 1, 2
PREFIX = (EOS, BOS)  # what the decoder reads before a reply's first token, in training and in generation
KNOWLEDGE_TOKENS = 160
CONTEXT_TOKENS = 64
UTTERANCES = 3


@dataclass(frozen=True)
class Source:
    """The encoder's input (equation 1). Its first `split` states are K, and the rest are C."""

    ids: tuple[int, ...]
    split: int
    knowledge_cut: bool = False
    context_cut: bool = False

    @property
    def has_knowledge(self) -> bool:
        return self.split > 1


@dataclass(frozen=True)
class Spelling:
    """A response's tokens, with the character offset at which each begins, its leading space aside."""

    ids: tuple[int, ...]
    starts: tuple[int, ...]


class Tokens:
    """BART's tokenizer. It is configured once, so that threads can share it."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a typed "</s>" is text
        self._tokenizer.post_processor = None
        pieces = sorted(vocabulary := self._tokenizer.get_vocab(), key=vocabulary.__getitem__)
        self.opens_word = torch.tensor([piece[0] == "Ġ" and len(piece) > 1 for piece in pieces])
        self.opens_word[self.ids("")[0]] = True  # a lone space, as before an emoji
        self.inside_word = frozenset(
            i for i, piece in enumerate(pieces) if piece[0].isascii() and piece[0].isalnum()
        )
        self.function_words = frozenset(
            i
            for i, piece in enumerate(pieces)
            if len(piece) > 2 and piece[0] == "Ġ" and piece[1:].lower() in FUNCTION_WORDS
        )
        self.has_digit = torch.tensor([bool(re.search("[0-9]", piece)) for piece in pieces])
        self.is_control = torch.tensor([bool(re.search("[Ā-ğ]", piece)) for piece in pieces])
        self.is_control[[BOS, PAD, *map(self._tokenizer.token_to_id, ("<unk>", "<mask>"))]] = True

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(" " + text, add_special_tokens=False).ids

    def text(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids), skip_special_tokens=True)

    def spell(self, text: str) -> Spelling:
        encoding = self._tokenizer.encode(" " + text, add_special_tokens=False)
        starts = [start - 1 + ((" " + text)[start] == " ") for start, _ in encoding.offsets]
        return Spelling(tuple(encoding.ids), tuple(starts))

    def source(self, knowledge: Sequence[str], context: Sequence[str]) -> Source:
        """Keep the start of the knowledge and the end of the conversation."""
        known = self._lines(knowledge)
        said = self._lines(context[-UTTERANCES:])
        ids = (BOS, *known[:KNOWLEDGE_TOKENS], EOS, *said[-CONTEXT_TOKENS:], EOS)
        return Source(
            ids,
            split=1 + min(len(known), KNOWLEDGE_TOKENS),
            knowledge_cut=len(known) > KNOWLEDGE_TOKENS,
            context_cut=len(said) > CONTEXT_TOKENS or len(context) > UTTERANCES,
        )

    def _lines(self, texts: Sequence[str]) -> list[int]:
        lines = [" ".join(text.split()) for text in texts if text.strip()]
        return self.ids("\n ".join(lines)) if lines else []
