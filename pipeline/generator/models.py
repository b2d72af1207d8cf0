"""Every model that serving needs, each loaded once and on first use, however many threads ask."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from pipeline.generator import checkpoints, hub
from pipeline.generator.bart import Bart, load_bart, replace_linears
from pipeline.generator.classifier import Classifier
from pipeline.generator.int8 import Int8Linear
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Tokens
from pipeline.replies import DEFAULT_STRUCTURE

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
    def tokens(self) -> Tokens:
        return self.once("tokens", lambda: Tokens(hub.BART.folder()))

    @property
    def bart(self) -> Bart:
        return self.once("bart", lambda: load_bart(hub.BART.folder()))

    def classifier(self, name: str) -> Classifier:
        """A classifier by its hub name or folder. Those that Segue ships with are at fixed revisions."""
        pinned = next((model for model in hub.SERVING if model.name == name), None)
        return self.once(("classifier", name), lambda: Classifier(pinned.folder() if pinned else name))

    def style(self, name: str) -> Style:
        checkpoint = checkpoints.find("style", name)

        def load() -> Style:
            checkpoint.load_into(style := Style(self.bart.shape))
            return style

        return self.once(("style", name), load, checkpoint.version())

    def generator(self, structure: str = DEFAULT_STRUCTURE, styles: Sequence[str] = ()) -> Generator:
        checkpoint = checkpoints.find("structure", structure)

        def load() -> tuple[Bart, Structure]:
            checkpoint.load_into(loaded := Structure(self.bart.shape))
            if not self.fast:
                return loaded.applied_to(self.bart), loaded

            def int8(name: str, layer: Any) -> Int8Linear:
                change = loaded.delta(name).up @ loaded.delta(name).down if name.startswith("decoder.") else 0
                return Int8Linear(layer.weight + change, layer.bias)

            return replace_linears(self.bart, int8), loaded

        chosen = {name: self.style(name) for name in styles}
        return Generator(*self.once(("structure", structure), load, checkpoint.version()), chosen)
