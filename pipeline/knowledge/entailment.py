"""The tuned entailment model, ready to serve both the reader and the checker."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from pipeline.generator.models import Models
from pipeline.knowledge.entailment_inputs import Encoded, Pair, Pieces
from pipeline.knowledge.entailment_model import KIND, VERDICT, WORD, Network, Published
from pipeline.pretrained import calibration as ordinary
from pipeline.pretrained.hub import ENTAILMENT
from pipeline.runtime.sessions import between_graphs, cached
from pipeline.store.cache import digest
from pipeline.store.cards import WEIGHTS, Card, damaged
from pipeline.store.paths import SHIPPED

FOLDER = SHIPPED / "reader"
REMEMBERED = 30_000  # passes, of about 1.5 kB each
Floats = NDArray[np.float32]


class Calibration(BaseModel):
    """What is fitted on dev once the weights are learned. The card keeps it."""

    kind_temperature: float = 1.0
    sure_from: float = 0.5  # the probability from which the reader commits to a yes or a no
    verdict_temperature: float = 1.0


@dataclass(frozen=True)
class Logits:
    kinds: Floats
    verdicts: Floats
    words: Floats  # [the text's tokens, verdicts]
    ends: NDArray[np.int32]  # the character where each of those ends


class Entailment:
    """It reads one pair at a time, so a result never depends on the others. Threads may share it."""

    def __init__(self, folder: Path, pieces: Pieces, fast: bool) -> None:
        self._folder, self._base = folder, ENTAILMENT.folder()
        try:
            card = Card.read(folder, "reader", ENTAILMENT)
            self.calibration = Calibration.model_validate(card.fields().get("calibration"))
            self._pieces, self._words = pieces, Published(self._base).words
            if fast:
                version, code = digest(folder / WEIGHTS), ["knowledge/entailment_*.py"]
                session = cached(f"entailment-{folder.name}", self._base, self._graphs, version, code)[
                    "model"
                ]
                self._run = lambda embedded: session(embedded=embedded)[0]
            else:
                self._run = self._network()
        except (OSError, KeyError, SafetensorError, ValidationError) as error:
            raise damaged("reader", folder, f"it or {ENTAILMENT.name} cannot be read") from error
        self._running = between_graphs if fast else torch.inference_mode
        self.logits = lru_cache(REMEMBERED)(self._logits)

    def _logits(self, pair: Pair) -> Logits:
        encoded = self._pieces.encode(pair)
        with self._running():
            (found,) = self._run(self._embedded(encoded)).numpy()
        parts = found[0, KIND], found[0, VERDICT], found[encoded.text, WORD]
        kinds, verdicts, words = (part.copy() for part in parts)
        return Logits(kinds, verdicts, words, np.array(encoded.ends, np.int32))

    def _embedded(self, encoded: Encoded) -> Tensor:
        return self._words[list(encoded.ids)][None].float()

    def _network(self) -> Network:
        return Network(Published(self._base)).with_weights(load_file(self._folder / WEIGHTS)).merged()

    def _graphs(self) -> dict[str, bytes]:
        from pipeline.knowledge.entailment_graph import graph

        example = Pair(*map(" ".join, (ordinary.KNOWLEDGE, ordinary.CONTEXT, ordinary.REPLIES)))
        return {"model": graph(self._network(), self._embedded(self._pieces.encode(example)))}


def tokenizer(models: Models) -> Pieces:
    return models.once("entailment pieces", lambda: Pieces(ENTAILMENT.folder()))


def entailment(models: Models, folder: Path = FOLDER) -> Entailment:
    """The first call settles which weights `models` serves."""
    return models.once("entailment", lambda: Entailment(folder, tokenizer(models), models.fast))
