"""The first layers of Flan-T5's encoder, as published and in int8: what the boundary probe reads."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.generator.families import FLAN
from pipeline.generator.models import Models
from pipeline.pretrained import calibration
from pipeline.ranking.reading.boundaries import is_loose_mark
from pipeline.runtime.sessions import cached
from pipeline.runtime.tracing import Trace

LAYERS = (3, 6, 9)  # whose states are read
WINDOW = 96  # words read at once
MARGIN = 16  # words at a window's edge that are only context
WORD_TOKENS = 8  # of a longer word, such as a link, only the two ends are read
_CODE = ("ranking/reading/encoder.py", "generator/t5.py")


class GapEncoder:
    """Describes the gap between two words by the encoder's states on either side of it."""

    def __init__(self, models: Models) -> None:
        self._base, self._tokens = models.base(FLAN), models.tokens_of(FLAN)
        self.embedding = self._base.embedding
        self.spell = lru_cache(20_000)(self._spell)
        self._session = cached("probe", FLAN.model.folder(), self._graphs, code=_CODE)["encoder"]

    def windows(self, text: str) -> Iterator[Tensor]:
        """[gaps, features] for each stretch of the text in turn."""
        spelt, step = [self.spell(word) for word in text.split()], WINDOW - 2 * MARGIN
        for first in range(0, len(spelt) - 1, step):
            left = max(first - MARGIN, 0)
            seen = spelt[left : first + step + MARGIN]
            embedded = self.embedding(torch.tensor([[*chain(*seen), self._tokens.eos]]))
            layers = self._session(embedded=embedded, nearness=self._base.encoder.nearness(embedded.shape[1]))
            states = torch.cat([F.rms_norm(layer[0], layer.shape[-1:]) for layer in layers], 1)
            after = torch.tensor(list(accumulate(map(len, seen)))[:-1][first - left :][:step])
            bare = [len(ids) > 1 and self._tokens.text(ids[:1]) == " " for ids in seen[1:]]  # a lone space
            yield torch.cat([states[after - 1], states[after + torch.tensor(bare[first - left :][:step])]], 1)

    def _spell(self, word: str) -> list[int]:
        ids = self._tokens.ids("the" + word)[1:] if is_loose_mark(word) else self._tokens.ids(word)
        return ids if len(ids) <= WORD_TOKENS else ids[: WORD_TOKENS // 2] + ids[-WORD_TOKENS // 2 :]

    @torch.no_grad()
    def _graphs(self) -> dict[str, bytes]:
        encoder = FLAN.base().encoder  # afresh, so that the matrices leave memory when this returns
        ids = self._tokens.ids(" ".join([*calibration.KNOWLEDGE, *calibration.REPLIES]))
        x = self.embedding(torch.tensor([[*ids, self._tokens.eos]]))
        nearness, kept = encoder.nearness(x.shape[1]), {}
        with Trace() as trace:
            trace.standing_for(x, trace.input("embedded"))
            trace.standing_for(nearness, trace.input("nearness"))
            for number, layer in enumerate(encoder.layers[: max(LAYERS)], 1):
                kept[number] = x = layer(x, nearness)
        return {"encoder": trace.finish({f"states_{number}": kept[number] for number in LAYERS})}
