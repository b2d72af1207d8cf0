"""The base models that checkpoints are trained on. Listing them imports no model library."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import SegueError
from pipeline.pretrained import hub
from pipeline.store.paths import SHIPPED

if TYPE_CHECKING:
    from pipeline.generator.base import Base
    from pipeline.generator.tokens import Tokens


@dataclass(frozen=True)
class Family:
    """A structure and a style work together only within a family."""

    model: hub.HubModel
    subfolder: str  # of a checkpoints folder

    @property
    def shipped(self) -> Path:
        return SHIPPED / self.subfolder

    def base(self, whole: bool = True) -> "Base":
        """A copy of its own. One that is not `whole` serves only the fast path."""
        from safetensors import SafetensorError

        from pipeline.generator.bart import load_bart
        from pipeline.generator.t5 import load_t5

        try:
            return (load_bart if self is BART else load_t5)(self.model.folder(), whole)
        except (SafetensorError, ValueError, KeyError, RuntimeError) as error:
            raise SegueError(f"{self.model.name} is damaged: `segue download` mends it") from error

    def tokens(self) -> "Tokens":
        from pipeline.generator.tokens import BartTokens, T5Tokens

        return (BartTokens if self is BART else T5Tokens)(self.model.folder())


BART, FLAN = FAMILIES = Family(hub.BART, ""), Family(hub.FLAN, "flan-t5-base")
