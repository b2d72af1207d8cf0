"""The tuned entailment model, ready to serve both the reader and the checker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from pipeline.generator.models import Models
from pipeline.knowledge.entailment_inputs import Encoded, Pair, Pieces
from pipeline.knowledge.entailment_model import KIND, SENSE, VERDICT, WORD, Network, Published
from pipeline.pretrained import calibration as ordinary
from pipeline.pretrained.hub import ENTAILMENT
from pipeline.runtime.errands import Errands
from pipeline.runtime.passes import through
from pipeline.runtime.sessions import Session, between_graphs, cached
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
    sense: float  # the log-odds that the text is sound


class Entailment:
    """A result never depends on the pairs that are read with it. Threads may share it."""

    _run: Callable[[Iterable[Tensor]], Iterator[Tensor]]  # [S, D] -> [S, logits], for each text
    _errands: Errands[Pair, Logits] | None = None  # where there is a core to spare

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
                self._run = lambda texts: (found for (found,) in through(session, texts))
                if session.threads > 1:
                    self._errands = Errands(partial(self._aside, session))
            else:
                network = self._network()
                self._run = lambda texts: (network(text[None])[0] for text in texts)
        except (OSError, KeyError, SafetensorError, ValidationError) as error:
            raise damaged("reader", folder, f"it or {ENTAILMENT.name} cannot be read") from error
        self._running = between_graphs if fast else torch.inference_mode
        self.remembered, self._lock = LRUCache[Pair, Logits](REMEMBERED), Lock()

    def logits(self, pair: Pair) -> Logits:
        return self.together([pair])[0]

    def together(self, pairs: Sequence[Pair]) -> list[Logits]:
        """`logits` of each, in less time than one by one."""
        begun = self._errands.take_back(pairs) if self._errands else {}
        with self._lock:
            known = {pair: self.remembered[pair] for pair in pairs if pair in self.remembered}
        if new := {pair: self._pieces.encode(pair) for pair in pairs if not (pair in known or pair in begun)}:
            with self._running():
                found = self._run(self._embedded(encoded)[0] for encoded in new.values())
                known |= {pair: self._logits(encoded, next(found).numpy()) for pair, encoded in new.items()}
            with self._lock:
                self.remembered.update(known)
        return [known.get(pair) or begun[pair].result() for pair in pairs]

    def foresee(self, pairs: Iterable[Pair]) -> None:
        """Begins on them in the background, if there is a core to spare, and returns at once."""
        if self._errands:
            self._errands.send([pair for pair in pairs if pair not in self.remembered])

    def _aside(self, session: Session, pair: Pair) -> Logits:
        encoded = self._pieces.encode(pair)
        with self._running():
            (found,) = session.on_own_thread(embedded=self._embedded(encoded))
        logits = self._logits(encoded, found[0].numpy())
        with self._lock:
            self.remembered[pair] = logits
        return logits

    def _logits(self, encoded: Encoded, found: Floats) -> Logits:
        parts = found[0, KIND], found[0, VERDICT], found[encoded.text, WORD]
        kinds, verdicts, words = (part.copy() for part in parts)
        sound, unsound = found[0, SENSE].tolist()
        return Logits(kinds, verdicts, words, np.array(encoded.ends, np.int32), sound - unsound)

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
