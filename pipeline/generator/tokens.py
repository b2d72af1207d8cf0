"""Text to tokens and back. Every text gets a leading space, so a word is spelt alike wherever it stands."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from anyascii import anyascii
from tokenizers import Tokenizer

from pipeline.text.words import FUNCTION_WORDS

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
    originals: tuple[tuple[str, str], ...] = ()  # (stand-in, word) for each word that has no tokens

    @property
    def has_knowledge(self) -> bool:
        return self.split > 1

    def restored(self, text: str) -> str:
        """With the source's own words for their stand-ins."""
        for stand_in, word in self.originals:
            text = re.sub(rf"(?<!\w){re.escape(stand_in)}(?!\w)", word.replace("\\", r"\\"), text)
        return text


@dataclass(frozen=True)
class Spelling:
    """A response's tokens, with the character offset at which each begins, its leading space aside."""

    ids: tuple[int, ...]
    starts: tuple[int, ...]


class Tokens(ABC):
    """A base model's tokenizer. It is configured once, so that threads can share it."""

    pad: int
    eos: int
    space: str  # the mark of a word's first piece
    slips: bool  # whether its model miscases and misjoins words, so that decoding has to watch for it

    def __init__(self, folder: Path, size: int = 0) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a typed "</s>" is text
        self._tokenizer.post_processor = None
        pieces = sorted(vocabulary := self._tokenizer.get_vocab(), key=vocabulary.__getitem__)
        self._pieces = pieces = pieces + ["<unused>"] * (size - len(pieces))
        self.opens_word = torch.tensor([piece[0] == self.space for piece in pieces])
        self.inside_word = frozenset(
            i for i, piece in enumerate(pieces) if piece[0].isascii() and piece[0].isalnum()
        )
        self.function_words = frozenset(
            i
            for i, piece in enumerate(pieces)
            if len(piece) > 2 and piece[0] == self.space and piece[1:].lower() in FUNCTION_WORDS
        )
        self.has_digit = torch.tensor([bool(re.search("[0-9]", piece)) for piece in pieces])
        self.is_control = torch.tensor([bool(re.search(r"[Ā-ğ]|^<\w+>$", piece)) for piece in pieces])

    def ids(self, text: str) -> list[int]:
        return list(self.spell(text).ids)

    @abstractmethod
    def text(self, ids: Sequence[int]) -> str: ...

    @abstractmethod
    def spell(self, text: str) -> Spelling: ...

    @abstractmethod
    def source(self, knowledge: Sequence[str], context: Sequence[str], answer: str | None = None) -> Source:
        """Keeps the start of the knowledge and the end of the conversation. `answer` is the kind due."""


class BartTokens(Tokens):
    bos, pad, eos, space, slips = 0, 1, 2, "Ġ", True

    def text(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids), skip_special_tokens=True)

    def spell(self, text: str) -> Spelling:
        encoding = self._tokenizer.encode(" " + text, add_special_tokens=False)
        starts = [start - 1 + ((" " + text)[start] == " ") for start, _ in encoding.offsets]
        return Spelling(tuple(encoding.ids), tuple(starts))

    def source(self, knowledge: Sequence[str], context: Sequence[str], answer: str | None = None) -> Source:
        """No checkpoint on BART has learned to be told the answer."""
        known, said = (
            self.ids("\n ".join(lines)) if lines else []
            for lines in (_lines(knowledge), _lines(context[-UTTERANCES:]))
        )
        return Source(
            (self.bos, *known[:KNOWLEDGE_TOKENS], self.eos, *said[-CONTEXT_TOKENS:], self.eos),
            split=1 + min(len(known), KNOWLEDGE_TOKENS),
            knowledge_cut=len(known) > KNOWLEDGE_TOKENS,
            context_cut=len(said) > CONTEXT_TOKENS or len(context) > UTTERANCES,
        )


class T5Tokens(Tokens):
    """T5 has no token for most characters outside Western Europe. It reads and writes a stand-in for a word
    that has one, such as "Walesa", and the reply gets the source's own spelling back."""

    pad, eos, space, slips = 0, 1, "▁", False
    _SIGNS = {"<": "under ", "~": "about ", "≤": "up to ", "≥": "at least ", "{": "(", "}": ")", "\\": "/"}
    _CUES = {"correction": "wrong", "unknown": "unknown information", None: "quote"}

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, size=32128)
        self._known = frozenset(piece for piece in self._pieces if len(piece) == 1) - {self.space}

    def text(self, ids: Sequence[int]) -> str:
        return "".join(self._pieces[i] for i in ids if i > 2).replace(self.space, " ")

    def spell(self, text: str) -> Spelling:
        parts = [self._stand_in(character) for character in text]
        origins = [at + text[at].isspace() for at, part in enumerate(parts) for _ in part]
        encoding = self._tokenizer.encode("".join(parts).rstrip() or "-" * bool(text.strip()))
        return Spelling(tuple(encoding.ids), tuple((origins or [0])[start] for start, _ in encoding.offsets))

    def source(self, knowledge: Sequence[str], context: Sequence[str], answer: str | None = None) -> Source:
        facts, lines = _lines(knowledge), _lines(context[-UTTERANCES:])
        closed = [fact if fact.rstrip("\"')")[-1:] in ".!?" else f"{fact} ;" for fact in facts[:-1]]
        known = self.ids(" ".join([*closed, *facts[-1:]]))
        said = self.ids(
            " ".join(f"{('bot', 'question')[(len(lines) - i) % 2]}: {line}" for i, line in enumerate(lines))
        )
        cue = self.ids(f"reply: {self._CUES.get(answer, answer)}")
        words = dict.fromkeys(re.findall(r"""[^\s,.;:!?()"']+""", " ".join([*facts, *lines])))
        stand_ins = {"".join(map(self._stand_in, word)).strip(): word for word in words}
        return Source(
            (*self.ids("context"), *known[:KNOWLEDGE_TOKENS], *said[-CONTEXT_TOKENS:], *cue, self.eos),
            split=1 + min(len(known), KNOWLEDGE_TOKENS),
            knowledge_cut=len(known) > KNOWLEDGE_TOKENS,
            context_cut=len(said) > CONTEXT_TOKENS or len(context) > UTTERANCES,
            originals=tuple(
                (stand_in, word)
                for stand_in, word in stand_ins.items()
                if stand_in not in words and len(stand_in) > 1 and stand_in.lower() not in FUNCTION_WORDS
            ),
        )

    def _stand_in(self, character: str) -> str:
        if character in self._known:
            return character
        if character.isspace():
            return " "
        spelt = self._SIGNS.get(character) or anyascii(character)
        return "".join(own for own in spelt if own in self._known or own == " ")


def _lines(texts: Sequence[str]) -> list[str]:
    return [" ".join(text.split()) for text in texts if text.strip()]
