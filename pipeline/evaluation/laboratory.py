"""What the experiments share: the test sets, the models, the judges and the replies already written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.evaluation import writing
from pipeline.evaluation.judges import Judges
from pipeline.evaluation.tables import Row
from pipeline.generator.models import Models
from pipeline.ranking import directions
from pipeline.store import cache
from pipeline.store.paths import ROOT, SHIPPED
from pipeline.training import answers
from pipeline.training.bulk import finished_attempts
from pipeline.training.corpora import Corpora
from pipeline.turns import Turn

SEEN, UNSEEN, CANDIDATES = "wizard/test_seen", "wizard/test_unseen", "wizard/test_seen_candidates"
CMU, ANSWERS = "cmu_dog/test", "answers/test"
SENTIMENTS = ("positive", "negative")
REPLYING = ("replying.py", *(f"{room}/**/*.py" for room in ("generator", "decoding", "ranking/writing")))
REPLYING += ("knowledge/*.py", "text/questions.py", "ranking/shared.py")


def weights_in_use() -> dict[str, str]:
    """A digest of each shipped set of weights, but those on BART."""
    others = [SHIPPED / name for name in ("structures", "styles")]
    files = sorted(file for file in SHIPPED.rglob("weights.*") if file.parent.parent not in others)
    return {file.parent.relative_to(SHIPPED).as_posix(): cache.digest(file)[:10] for file in files}


@dataclass
class Laboratory:
    """Writes each reply once, until the weights or the code behind it change.

    `scale` shrinks or grows every sample."""

    corpora: Corpora
    scale: float = 1.0
    fast: bool = True
    judges: Judges = field(default_factory=Judges)

    def __post_init__(self) -> None:
        self.models = Models(self.fast)
        code = [file for room in REPLYING for file in sorted((ROOT / "pipeline").glob(room))]
        self._version = cache.digest(self.fast, weights_in_use(), *code)

    def turns(self, data: str, size: int, with_knowledge: bool = True) -> list[Turn]:
        own = answers.turns("test") if data == ANSWERS else self.corpora.turns(data)
        return writing.sample(own, max(round(size * self.scale), 2), with_knowledge)

    def replies(
        self, turns: Sequence[Turn], styles: Sequence[str], **controls: Any
    ) -> dict[str, list[Reply]]:
        return {style: self._in_style(turns, style, Controls(**controls)) for style in styles}

    def _in_style(self, turns: Sequence[Turn], style: str, controls: Controls) -> list[Reply]:
        requests = [Request(turn, (style,), controls) for turn in turns]
        places = {request: cache.entry("replies", self._version, request) for request in requests}
        missing = [request for request, place in places.items() if not place.exists()]
        ranker, attempts = directions.load(), finished_attempts(self.models, missing)
        found = {}
        for request, place in places.items():
            new = request in missing

            def write(request: Request = request, new: bool = new) -> Reply:
                return next(attempts if new else finished_attempts(self.models, [request])).replies(ranker)[0]

            found[request] = cache.cached_json(place, write, Reply)
            self.corpora.progress(f"Writing ({style})", len(found), len(places))
        return [found[request] for request in requests]

    def rows(
        self, data: str, turns: Sequence[Turn], styles: Sequence[str], setting: str = "", **controls: Any
    ) -> Iterator[Row]:
        used = Controls(**controls)
        for style, replies in self.replies(turns, styles, **controls).items():
            figures = writing.score(turns, replies, self.judges.of(style))
            yield Row(used.structure, data, len(turns), figures, style, used.decoding, setting)
