"""A small probe on frozen Flan-T5. One head finds discourse units, and the other each word's module."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from pipeline.pretrained.hub import FLAN
from pipeline.ranking.reading.encoder import GapEncoder
from pipeline.ranking.reading.modules import ModuleHead
from pipeline.store.cards import WEIGHTS, Card, damaged
from pipeline.store.files import write_whole
from pipeline.store.paths import SHIPPED

FOLDER = SHIPPED / "ranker" / "probe"
FORMAT_VERSION = 3
SIZE = 96


class BoundaryHead(nn.Module):
    """The mean of two log-odds: a linear one for each gap alone, and a BiLSTM's along the gaps."""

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
        """[B, gaps, features] -> the BiLSTM's log-odds, [B, gaps]"""
        projected = self.project(standard)
        return self.head(torch.cat([projected, self.lstm(projected)[0]], -1))[..., 0]

    @torch.no_grad()
    def forward(self, gaps: Tensor) -> Tensor:
        """One window's [gaps, features] -> the probability of a boundary at each."""
        standard = self.standardised(gaps)
        return ((self.linear(standard)[:, 0] + self.along(standard[None])[0]) / 2).sigmoid()

    def probabilities(self, encoder: GapEncoder, text: str) -> list[float]:
        return [p for gaps in encoder.windows(text) for p in self(gaps).tolist()]


class Probe(nn.Module):
    held_out: Tensor  # for each gap that it was trained on, the probability by a head that never saw it

    def __init__(self, boundary: BoundaryHead, module: ModuleHead, held_out: Tensor) -> None:
        super().__init__()
        self.boundary, self.module = boundary, module
        self.register_buffer("held_out", held_out)

    def save(self, folder: Path, card: Mapping[str, Any]) -> None:
        write_whole(folder / WEIGHTS, save({name: w.half() for name, w in self.state_dict().items()}))
        Card.of("probe", FLAN, FORMAT_VERSION, **card).write(folder)

    @classmethod
    def load(cls, folder: Path = FOLDER) -> "Probe":
        Card.read(folder, "probe", FLAN, FORMAT_VERSION)
        try:
            weights = load((folder / WEIGHTS).read_bytes())
            boundary = BoundaryHead(len(weights["boundary.centre"]))
            module = ModuleHead(weights["module.project.weight"].shape[1])
            probe = cls(boundary, module, weights["held_out"].float())
            probe.load_state_dict(weights)
        except (OSError, KeyError, RuntimeError, SafetensorError) as error:
            raise damaged("probe", folder, f"{WEIGHTS} cannot be read") from error
        return probe.eval()
