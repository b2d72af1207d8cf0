"""A small probe on BART's frozen encoder that tells where a discourse unit begins."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.errors import SegueError
from pipeline.generator.checkpoints import CARD, WEIGHTS
from pipeline.generator.tokens import BOS, EOS, PAD, Tokens
from pipeline.pretrained.encoder import POSITION_OFFSET, Encoder
from pipeline.pretrained.hub import BART
from pipeline.ranking.reading.boundaries import is_loose_mark
from pipeline.store.paths import SHIPPED

FOLDER = SHIPPED / "ranker" / "probe"
FORMAT_VERSION = 2
LAYERS = (2, 4, 6)  # the encoder layers whose states are read
SIZE = 96
WINDOW = 96  # words read at once
MARGIN = 16  # words at a window's edge that are only context
WORD_TOKENS = 8  # of a longer word, such as a link, only the two ends are read
BATCH_TOKENS = 1024


@dataclass(frozen=True)
class GapEncoder:
    """Describes the gap between two words by the encoder's states on either side of it."""

    embedding: nn.Embedding
    encoder: Encoder
    tokens: Tokens

    def windows(self, texts: Sequence[str]) -> Iterator[tuple[int, int, Tensor]]:
        """(which text, its first gap here, [gaps, features]), in any order. Gap i follows word i."""
        windows = []
        for row, text in enumerate(texts):
            spelt = [self._spell(word) for word in text.split()]
            step = WINDOW - 2 * MARGIN
            for first in range(0, len(spelt) - 1, step):
                left = max(first - MARGIN, 0)
                seen = spelt[left : first + step + MARGIN]
                opens = list(accumulate(map(len, seen), initial=1))[1:-1]  # the token after each gap
                windows.append((row, first, [BOS, *chain(*seen), EOS], opens[first - left :][:step]))
        windows.sort(key=lambda window: len(window[2]))
        while windows:
            size = max(BATCH_TOKENS // len(windows[-1][2]), 1)
            batch = [windows.pop() for _ in windows[-size:]]
            states = self._states(pad_sequence([torch.tensor(ids) for _, _, ids, _ in batch], True, PAD))
            for (row, first, _, opens), own in zip(batch, states, strict=True):
                after = torch.tensor(opens)
                yield row, first, torch.cat([own[after - 1], own[after]], 1)

    def _spell(self, word: str) -> list[int]:
        ids = self.tokens.ids("a" + word)[1:] if is_loose_mark(word) else self.tokens.ids(word)
        return ids if len(ids) <= WORD_TOKENS else ids[: WORD_TOKENS // 2] + ids[-WORD_TOKENS // 2 :]

    @torch.no_grad()
    def _states(self, ids: Tensor) -> Tensor:
        ids = ids.to(self.embedding.weight.device)
        positions = torch.arange(ids.shape[1], device=ids.device) + POSITION_OFFSET
        x = self.encoder.norm(self.embedding(ids) + self.encoder.positions(positions))
        kept = []
        for number, layer in enumerate(self.encoder.layers, 1):
            x = layer(x, (ids != PAD)[:, None, None])
            kept += [x] if number in LAYERS else []
        return torch.cat(kept, -1).float().cpu()


class Probe(nn.Module):
    """The mean of two heads' log-odds: a linear one for each gap alone, and a BiLSTM along the gaps."""

    centre: Tensor
    scale: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.linear = nn.Linear(features, 1)
        self.project = nn.Sequential(nn.Linear(features, SIZE), nn.GELU(), nn.Dropout(0.2))
        self.lstm = nn.LSTM(SIZE, SIZE // 2, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * SIZE, 1))

    def standardised(self, gaps: Tensor) -> Tensor:
        return (gaps - self.centre) / self.scale

    def along(self, standard: Tensor) -> Tensor:
        """[B, gaps, features] -> the BiLSTM head's log-odds, [B, gaps]"""
        projected = self.project(standard)
        return self.head(torch.cat([projected, self.lstm(projected)[0]], -1))[..., 0]

    @torch.no_grad()
    def forward(self, gaps: Tensor) -> Tensor:
        """One text's [gaps, features] -> the probability of a boundary at each."""
        standard = self.standardised(gaps)
        return ((self.linear(standard)[:, 0] + self.along(standard[None])[0]) / 2).sigmoid()

    def probabilities(self, encoder: GapEncoder, texts: Sequence[str]) -> list[list[float]]:
        """For each text, the probability of a boundary at each gap between words."""
        found = [[0.0] * (len(text.split()) - 1) for text in texts]
        for row, first, gaps in encoder.windows(texts):
            found[row][first : first + len(gaps)] = self(gaps).tolist()
        return found

    def save(self, folder: Path, card: Mapping[str, Any]) -> None:
        header = {"format_version": FORMAT_VERSION, "kind": "probe", "base_model": BART.name}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(save({name: w.half() for name, w in self.state_dict().items()}))
        (folder / CARD).write_text(json.dumps({**header, "revision": BART.revision, **card}, indent=2) + "\n")

    @classmethod
    def of(cls, weights: Mapping[str, Tensor]) -> "Probe":
        probe = cls(len(weights["centre"]))
        probe.load_state_dict(weights)
        return probe.eval()

    @classmethod
    def load(cls, folder: Path) -> "Probe":
        try:
            if (version := json.loads((folder / CARD).read_bytes())["format_version"]) != FORMAT_VERSION:
                raise SegueError(
                    f"the boundary probe has format {version}, not {FORMAT_VERSION}: restore {folder}"
                )
            return cls.of(load((folder / WEIGHTS).read_bytes()))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise SegueError(f"the boundary probe is damaged: restore {folder}") from error
