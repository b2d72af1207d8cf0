"""Every model that serving needs, each loaded once and on first use, however many threads ask."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, TypeVar

from pipeline.generator import checkpoints
from pipeline.generator.bart import Bart, load_bart
from pipeline.generator.fast.generator import FastGenerator, base_sessions, structure_sessions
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
    def tokens(self) -> Tokens:
        return self.once("tokens", lambda: Tokens(hub.BART.folder()))

    @property
    def bart(self) -> Bart:
        """In float on either path. Its file is mapped, so only the weights that are used take memory."""
        return self.once("bart", lambda: load_bart(hub.BART.folder()))

    def classifier(self, name: str) -> Classifier:
        """A classifier by its hub name or folder. Those that Segue ships with are at fixed revisions."""

        def load() -> Classifier:
            pinned = next((model for model in (hub.SENTIMENT, hub.RELEVANCE) if model.name == name), None)
            if pinned and self.fast:
                return FastClassifier(pinned.folder(), name.rpartition("/")[2])
            return Classifier(pinned.folder() if pinned else name)

        return self.once(("classifier", name), load)

    def style(self, name: str) -> Style:
        checkpoint = checkpoints.find("style", name)

        def load() -> Style:
            checkpoint.load_into(style := Style(self.bart.shape))
            return style

        return self.once(("style", name), load, checkpoint.version())

    def generator(self, structure: str = DEFAULT_STRUCTURE, styles: Sequence[str] = ()) -> Generator:
        checkpoint = checkpoints.find("structure", structure)

        def load() -> Callable[[dict[str, Style]], Generator]:
            checkpoint.load_into(loaded := Structure(self.bart.shape))
            tuned = loaded.applied_to(self.bart)
            if not self.fast:
                return partial(Generator, tuned, loaded)
            base = hub.BART.folder()
            shared = self.once("sessions", lambda: base_sessions(base, self.tokens))
            own = structure_sessions(base, self.tokens, loaded, checkpoint)
            return partial(FastGenerator, tuned, loaded, sessions=shared | own)

        chosen = {name: self.style(name) for name in styles}
        return self.once(("structure", structure), load, checkpoint.version())(chosen)
