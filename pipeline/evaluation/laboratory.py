"""What the experiments share: the test sets, the models, the judges and the replies already written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.evaluation import writing
from pipeline.evaluation.dependencies import SELECTOR, behind, digests
from pipeline.evaluation.judges import Judges
from pipeline.evaluation.tables import Row
from pipeline.generator.models import Models
from pipeline.knowledge.selection import gathered
from pipeline.ranking import directions
from pipeline.store import cache
from pipeline.store.paths import ROOT
from pipeline.training import answers
from pipeline.training.bulk import finished_attempts
from pipeline.training.corpora import Corpora
from pipeline.turns import Turn

SEEN, UNSEEN, CANDIDATES = "wizard/test_seen", "wizard/test_unseen", "wizard/test_seen_candidates"
CMU, ANSWERS = "cmu_dog/test", "answers/test"
SENTIMENTS = ("positive", "negative")
REPLYING = ("replying.py", *(f"{room}/**/*.py" for room in ("generator", "decoding", "ranking/writing")))
REPLYING += ("knowledge/**/*.py", "text/questions.py", "ranking/shared.py")


@dataclass
class Laboratory:
    """Writes each reply once, until the weights or the code behind it change.

    `scale` shrinks or grows every sample, and `used` gathers the checkpoints that the work has needed."""

    corpora: Corpora
    scale: float = 1.0
    fast: bool = True
    judges: Judges = field(default_factory=Judges)
    used: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.models = Models(self.fast)
        code = [file for room in REPLYING for file in sorted((ROOT / "pipeline").glob(room))]
        self._version = cache.digest(self.fast, *code)

    def size(self, whole: int) -> int:
        return max(round(whole * self.scale), 2)

    def turns(self, data: str, size: int, with_knowledge: bool = True) -> list[Turn]:
        own = answers.turns("test") if data == ANSWERS else self.corpora.turns(data)
        return writing.sample(own, self.size(size), with_knowledge)

    def judge(self, style: str) -> writing.Judge | None:
        if judge := self.judges.of(style):
            self.used.add("judges/sentiment" if style in SENTIMENTS else "judges/manner")
        return judge

    def replies(
        self, turns: Sequence[Turn], styles: Sequence[str], **controls: Any
    ) -> dict[str, list[Reply]]:
        return {style: self._in_style(turns, style, Controls(**controls)) for style in styles}

    def _in_style(self, turns: Sequence[Turn], style: str, controls: Controls) -> list[Reply]:
        requests = [Request(turn, (style,), controls) for turn in turns]
        places = {request: self._place(request) for request in requests}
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

    def _place(self, request: Request) -> Path:
        needed = behind(request) | ({SELECTOR} if gathered(request.turn)[1:] else set())
        self.used |= needed
        return cache.entry("replies", self._version, digests(needed), request)

    def rows(
        self, data: str, turns: Sequence[Turn], styles: Sequence[str], setting: str = "", **controls: Any
    ) -> Iterator[Row]:
        given = Controls(**controls)
        for style, replies in self.replies(turns, styles, **controls).items():
            figures = writing.score(turns, replies, self.judge(style))
            yield Row(given.structure, data, len(turns), figures, style, given.decoding, setting)
