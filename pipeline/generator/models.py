"""Every model that serving needs, each loaded once and on first use, however many threads ask."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

from pipeline.generator import checkpoints
from pipeline.generator.base import Base
from pipeline.generator.families import Family
from pipeline.generator.fast.generator import FastGenerator, sessions_of
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Tokens
from pipeline.pretrained import hub
from pipeline.pretrained.classifier import Classifier
from pipeline.pretrained.fast_classifier import FastClassifier
from pipeline.turns import DEFAULT_STRUCTURE

Loaded = TypeVar("Loaded")


class Models:
    def __init__(self, fast: bool = True) -> None:
        self.fast = fast
        self._loading = threading.RLock()
        self._loaded: dict[Hashable, tuple[Hashable, Any]] = {}

    def once(self, key: Hashable, load: Callable[[], Loaded], version: Hashable = None) -> Loaded:
        """What `load` returns, kept under `key` until its `version` changes."""
        if (kept := self._loaded.get(key)) is None or kept[0] != version:
            with self._loading:
                if (kept := self._loaded.get(key)) is None or kept[0] != version:
                    kept = self._loaded[key] = version, load()
        return kept[1]

    @property
    def in_float(self) -> "Models":
        """For looking inside the layers, which the fast path does not load."""
        return self.once("float", lambda: Models(fast=False)) if self.fast else self

    @property
    def tokens(self) -> Tokens:
        """The default structure's."""
        return self.tokens_of(self.once("family", lambda: checkpoints.family_of(DEFAULT_STRUCTURE)))

    def tokens_of(self, family: Family) -> Tokens:
        return self.once(("tokens", family), family.tokens)

    def base(self, family: Family) -> Base:
        """Its file is mapped, so only the weights that are used take memory."""
        return self.once(("base", family), lambda: family.base(whole=not self.fast))

    def classifier(self, name: str) -> Classifier:
        """A classifier by its hub name or folder. Those that Segue ships with are at fixed revisions."""

        def load() -> Classifier:
            pinned = next((model for model in (hub.SENTIMENT, hub.RELEVANCE) if model.name == name), None)
            if pinned and self.fast:
                return FastClassifier(pinned.folder(), name.rpartition("/")[2])
            return Classifier(pinned.folder() if pinned else name)

        return self.once(("classifier", name), load)

    def style(self, name: str, family: Family) -> Style:
        checkpoint = checkpoints.find("style", name, family)

        def load() -> Style:
            checkpoint.load_into(style := Style(self.base(family)))
            return style

        return self.once(("style", name, family), load, checkpoint.version())

    def generator(
        self, structure: str = DEFAULT_STRUCTURE, styles: Sequence[str] = (), family: Family | None = None
    ) -> Generator:
        chosen = family or checkpoints.family_of(structure, styles)
        checkpoint, base = checkpoints.find("structure", structure, chosen), self.base(chosen)

        def load() -> Callable[[dict[str, Style]], Generator]:
            checkpoint.load_into(loaded := Structure(base))
            if not self.fast:
                return partial(Generator, loaded.applied_to(base), loaded)
            sessions = sessions_of(checkpoint, loaded, self.tokens_of(chosen), self.once)
            return partial(FastGenerator, base, loaded, sessions=sessions)

        adapters = {name: self.style(name, chosen) for name in styles}
        return self.once(("structure", structure, chosen), load, checkpoint.version())(adapters)
