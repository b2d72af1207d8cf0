"""The Python API. The page and the command go through it too."""

from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.maxent import Ranker
from pipeline.paths import SHIPPED
from pipeline.ranking.writing import write
from pipeline.replies import DEFAULT_STYLES, Controls, Reply, Request
from pipeline.turns import PLAIN, Turn

Texts = str | Sequence[str]


class Segue:
    """Writes and reads replies. Models load on first use, and one instance can serve many threads."""

    def __init__(self) -> None:
        self._models = Models()

    def styles(self) -> list[str]:
        return [PLAIN, *checkpoints.available("style")]

    def structures(self) -> list[str]:
        return list(checkpoints.available("structure"))

    def generate(
        self, knowledge: Texts = "", context: Texts = "", *, style: str = PLAIN, **controls: Any
    ) -> Reply:
        """One reply. `context` is an utterance or a list of them, and `controls` are the fields of `Controls`."""
        return self.compare(knowledge, context, styles=[style], **controls)[0]

    def compare(
        self,
        knowledge: Texts = "",
        context: Texts = "",
        *,
        styles: Sequence[str] = DEFAULT_STYLES,
        **controls: Any,
    ) -> tuple[Reply, ...]:
        """One reply in each style, written in one batch."""
        return self.answer(
            Request(Turn(_texts(context), _texts(knowledge)), _texts(styles), Controls(**controls))
        )

    def regenerate(self, reply: Reply, segment: int, module: str) -> Reply:
        """Keep the segments before number `segment` (from 0), and write on from there with `module`."""
        return self.answer(reply.rewriting(segment, module))[0]

    def answer(self, request: Request) -> tuple[Reply, ...]:
        return next(write(self._models, self._ranker, request, drafts=False))

    def stream(self, request: Request) -> Iterator[tuple[Reply, ...]]:
        """Drafts as they grow, and last what `answer` returns. Stop iterating, and the work stops."""
        return write(self._models, self._ranker, request)

    @property
    def _ranker(self) -> Ranker:
        return self._models.once("ranker", lambda: Ranker.load(SHIPPED / "ranker" / "weights.json"))


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
