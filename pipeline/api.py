"""The Python API. The page and the command go through it too."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, overload

from pipeline.arguments import bytes_of, documents_of, expect, options_of, responses_of, rows_of
from pipeline.decoding.replies import DEFAULT_STYLES, Candidate, Controls, Reply, Request
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.inspection import segmenting
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Document
from pipeline.maxent import Contribution, Ranker
from pipeline.ranking.writing.evidence import style_confidence
from pipeline.replying import shipped_ranker, write
from pipeline.teaching import archives, teacher
from pipeline.teaching.assignments import KINDS, Assignment, Kind
from pipeline.teaching.reports import Report
from pipeline.turns import PLAIN, Turn
from pipeline.turns.types import several, text_of, texts_of

Texts = str | Sequence[str]
Source = str | PathLike[str] | Document


class Segue:
    """Writes and reads replies. Models load on first use, and one instance can serve many threads."""

    def __init__(self, *, fast: bool = True) -> None:
        """With `fast=False` the models run in float32, as in training, and not in int8."""
        self.models = Models(fast)  # for the pages that look inside them; not part of the public API

    def styles(self) -> list[str]:
        return [PLAIN, *checkpoints.available("style")]

    def structures(self) -> list[str]:
        return list(checkpoints.available("structure"))

    def generate(
        self, knowledge: Texts = "", context: Texts = "", *, style: str = PLAIN, **options: Any
    ) -> Reply:
        """One reply. `context` is an utterance or a list of them; `options` are those of `compare`."""
        if "styles" in options:
            raise SegueError("generate takes one `style`; for several `styles`, use compare")
        return self.compare(knowledge, context, styles=text_of(style, "style") or PLAIN, **options)[0]

    def compare(
        self,
        knowledge: Texts = "",
        context: Texts = "",
        *,
        styles: Sequence[str] = DEFAULT_STYLES,
        documents: Source | Iterable[Source] = (),
        **controls: Any,
    ) -> tuple[Reply, ...]:
        """One reply in each style, written in one batch. `controls` are `Controls`' fields."""
        if isinstance(knowledge, PathLike | Document):
            raise SegueError("`knowledge` is text: pass a file as `documents`")
        turn = Turn(texts_of(context, "context"), texts_of(knowledge, "knowledge"))
        chosen = Controls(**options_of(Controls, controls))
        return self.answer(
            Request(turn, texts_of(styles, "style"), chosen, documents=documents_of(documents))
        )

    def regenerate(self, reply: Reply, segment: int, module: str) -> Reply:
        """Keep the segments before number `segment` (from 0), and write on from there with `module`."""
        rewriting = expect(reply, Reply, "the reply").rewriting
        return self.answer(rewriting(expect(segment, int, "the segment"), expect(module, str, "the module")))[
            0
        ]

    def answer(self, request: Request) -> tuple[Reply, ...]:
        return next(write(self.models, self._ranker, expect(request, Request, "the request"), drafts=False))

    def stream(self, request: Request) -> Iterator[tuple[Reply, ...]]:
        """Drafts as they grow, and last what `answer` returns. Stop iterating, and the work stops."""
        return write(self.models, self._ranker, expect(request, Request, "the request"))

    def style_confidence(self, style: str, texts: Texts) -> list[float]:
        """For each text, from 0 to 1, how sure the ranker's evidence is that it has the style."""
        each = [text_of(text, "text") for text in several(texts)]
        return style_confidence(self.models, expect(style, str, "the style"), each)

    def explain(self, winner: Candidate, rival: Candidate) -> list[Contribution]:
        """The features that set two of a reply's candidates apart, largest first."""
        first, second = (expect(one, Candidate, "what is compared") for one in (winner, rival))
        return self._ranker.explain(first.features, second.features)

    @overload
    def segment(  # type: ignore[overload-overlap]
        self, responses: str | Turn, knowledge: Texts = "", context: Texts = "", *, explain: bool = False
    ) -> Segmented: ...

    @overload
    def segment(
        self,
        responses: Iterable[str | Turn | Segmented] | PathLike[str],
        knowledge: Texts = "",
        context: Texts = "",
        *,
        explain: bool = False,
    ) -> Iterator[Segmented]: ...

    def segment(
        self, responses: Any, knowledge: Texts = "", context: Texts = "", *, explain: bool = False
    ) -> Segmented | Iterator[Segmented]:
        """The segments of one response, or of many turns as they come. `explain` fills in `explanation`."""
        found = segmenting.segment(
            self.models, self._ranker, responses_of(responses, knowledge, context), explain
        )
        return (
            found
            if isinstance(responses, Iterable | PathLike) and not isinstance(responses, str)
            else next(found)
        )

    def teach(
        self, kind: Kind, name: str, turns: Iterable[Turn] | str | PathLike[str], **options: Any
    ) -> Report:
        """Train and install a "structure" or a "style", from turns or their file. See docs/teach.md."""
        rows = rows_of(Path(turns) if isinstance(turns, str) else turns)
        examples = tuple(expect(row, Turn, "an example") for row in rows)
        name, options = expect(name, str, "the name"), options_of(Assignment, options)
        return teacher.teach(Assignment(kind=kind, name=name, turns=examples, **options))

    def export(self, kind: Kind, name: str) -> bytes:
        """A structure or a style as a zip, for `load` on another computer."""
        if kind not in KINDS:
            raise SegueError(f"export a 'style' or a 'structure', not {kind!r}")
        return archives.pack(checkpoints.find(kind, expect(name, str, "the name")))

    def load(
        self,
        data: bytes | str | PathLike[str],
        *,
        name: str | None = None,
        replace: bool = False,
        keep_classifier: bool = False,
    ) -> str:
        """Install what `export` gave, or a file of it, and return its name."""
        archive = archives.unpack(bytes_of(data))
        return archives.load(archive, text_of(name, "name") or archive.name, replace, keep_classifier).name

    @property
    def _ranker(self) -> Ranker:
        return shipped_ranker(self.models)
