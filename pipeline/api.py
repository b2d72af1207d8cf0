"""The Python API. The page and the command go through it too."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from pipeline.decoding.replies import DEFAULT_STYLES, Candidate, Controls, Reply, Request
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.inspection import segmenting
from pipeline.inspection.results import Segmented
from pipeline.maxent import Contribution, Ranker
from pipeline.replying import shipped_ranker, style_confidence, write
from pipeline.teaching import archives, teacher
from pipeline.teaching.assignments import Assignment, Kind
from pipeline.teaching.reports import Report
from pipeline.turns import PLAIN, Turn

Texts = str | Sequence[str]


class Segue:
    """Writes and reads replies. Models load on first use, and one instance can serve many threads."""

    def __init__(self, *, fast: bool = True) -> None:
        """With `fast=False` the models run in float32, as in training, and not in int8."""
        self._models = Models(fast)

    def styles(self) -> list[str]:
        return [PLAIN, *checkpoints.available("style")]

    def structures(self) -> list[str]:
        return list(checkpoints.available("structure"))

    def generate(
        self, knowledge: Texts = "", context: Texts = "", *, style: str = PLAIN, **controls: Any
    ) -> Reply:
        """One reply. `context` is an utterance or a list of them; `controls` are `Controls`' fields."""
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

    def style_confidence(self, style: str, texts: Texts) -> list[float]:
        """For each text, from 0 to 1, how sure the ranker's evidence is that it has the style."""
        return style_confidence(self._models, style, _texts(texts))

    def explain(self, winner: Candidate, rival: Candidate) -> list[Contribution]:
        """The features that set two of a reply's candidates apart, largest first."""
        return self._ranker.explain(winner.features, rival.features)

    @overload
    def segment(
        self, responses: str, knowledge: Texts = "", context: Texts = "", *, explain: bool = False
    ) -> Segmented: ...

    @overload
    def segment(
        self, responses: Iterable[Turn | Segmented], *, explain: bool = False
    ) -> Iterator[Segmented]: ...

    def segment(
        self, responses: Any, knowledge: Texts = "", context: Texts = "", *, explain: bool = False
    ) -> Segmented | Iterator[Segmented]:
        """The segments of one response, or of many turns as they come. `explain` fills in `explanation`."""
        if isinstance(responses, str):
            return next(self.segment([Turn(_texts(context), _texts(knowledge), responses)], explain=explain))
        return segmenting.segment(self._models, self._ranker, responses, explain)

    def teach(self, kind: Kind, name: str, turns: Iterable[Turn], **options: Any) -> Report:
        """Train and install a "structure" or a "style". docs/teach.md lists the `options`."""
        return teacher.teach(Assignment(kind=kind, name=name, turns=tuple(turns), **options))

    def export(self, kind: Kind, name: str) -> bytes:
        """A structure or a style as a zip, for `load` on another computer."""
        return archives.pack(checkpoints.find(kind, name))

    def load(
        self, data: bytes, *, name: str | None = None, replace: bool = False, keep_classifier: bool = False
    ) -> str:
        """Install what `export` gave, and return its name."""
        archive = archives.unpack(data)
        shape = self._models.bart.shape
        return archives.load(archive, shape, name or archive.name, replace, keep_classifier).name

    @property
    def _ranker(self) -> Ranker:
        return shipped_ranker(self._models)


def _texts(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)
