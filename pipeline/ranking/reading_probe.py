"""A linear probe on BART's frozen encoder that tells where a discourse unit begins."""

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
from pipeline.generator.bart import POSITION_OFFSET, Encoder
from pipeline.generator.checkpoints import CARD, WEIGHTS
from pipeline.generator.hub import BART
from pipeline.generator.tokens import BOS, EOS, PAD, Tokens
from pipeline.paths import SHIPPED
from pipeline.ranking.reading_boundaries import is_loose_mark

FOLDER = SHIPPED / "ranker" / "probe"
FORMAT_VERSION = 1
LAYERS = 3  # on gum/dev, all six gain one point of F1 for twice the time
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
        """(which text, its first gap here, [gaps, 2 D]), in any order. Gap i follows word i."""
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
        for layer in list(self.encoder.layers)[:LAYERS]:
            x = layer(x, (ids != PAD)[:, None, None])
        return x.float().cpu()


@dataclass(frozen=True)
class Probe:
    weight: Tensor  # [2 D]
    bias: Tensor

    def __call__(self, gaps: Tensor) -> Tensor:
        return gaps @ self.weight + self.bias

    def probabilities(self, encoder: GapEncoder, texts: Sequence[str]) -> list[list[float]]:
        """For each text, the probability of a boundary at each gap between words."""
        found = [[0.0] * (len(text.split()) - 1) for text in texts]
        for row, first, gaps in encoder.windows(texts):
            found[row][first : first + len(gaps)] = self(gaps).sigmoid().tolist()
        return found

    def save(self, folder: Path, card: Mapping[str, Any]) -> None:
        header = {"format_version": FORMAT_VERSION, "kind": "probe", "base_model": BART.name}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(save({"weight": self.weight.half(), "bias": self.bias.half()}))
        (folder / CARD).write_text(json.dumps({**header, "revision": BART.revision, **card}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path, width: int) -> "Probe":
        try:
            version = json.loads((folder / CARD).read_bytes())["format_version"]
            weights = load((folder / WEIGHTS).read_bytes())
            probe = cls(weights["weight"].float().view(2 * width), weights["bias"].float())
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise SegueError(f"the boundary probe is damaged: restore {folder}") from error
        if version != FORMAT_VERSION:
            raise SegueError(
                f"the boundary probe has format {version}, not {FORMAT_VERSION}: restore {folder}"
            )
        return probe
