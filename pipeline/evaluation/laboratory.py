"""What the experiments share: the test sets, the models, the judges and the replies already written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.evaluation import writing
from pipeline.evaluation.judges import Judges
from pipeline.evaluation.tables import Row
from pipeline.generator.models import Models
from pipeline.ranking import directions
from pipeline.training.bulk import finished_attempts
from pipeline.training.corpora import Corpora
from pipeline.turns import Turn

SEEN, UNSEEN, CANDIDATES = "wizard/test_seen", "wizard/test_unseen", "wizard/test_seen_candidates"
CMU = "cmu_dog/test"
SENTIMENTS = ("positive", "negative")


@dataclass
class Laboratory:
    """Writes each reply once, however many tables need it. `scale` shrinks or grows every sample."""

    corpora: Corpora
    scale: float = 1.0
    fast: bool = True
    judges: Judges = field(default_factory=Judges)
    _replies: dict[Request, Reply] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.models = Models(self.fast)

    def turns(self, data: str, size: int, with_knowledge: bool = True) -> list[Turn]:
        return writing.sample(self.corpora.turns(data), max(round(size * self.scale), 2), with_knowledge)

    def replies(
        self, turns: Sequence[Turn], styles: Sequence[str], **controls: Any
    ) -> dict[str, list[Reply]]:
        wanted = {
            style: [Request(turn, (style,), Controls(**controls)) for turn in turns] for style in styles
        }
        missing = [
            replace(row[0], styles=tuple(styles))
            for row in zip(*wanted.values(), strict=True)
            if any(request not in self._replies for request in row)
        ]
        ranker = directions.load()
        for done, attempt in enumerate(finished_attempts(self.models, missing), 1):
            self._replies |= {replace(r.request, styles=(r.style,)): r for r in attempt.replies(ranker)}
            self.corpora.progress(f"Writing ({', '.join(styles)})", done, len(missing))
        return {style: [self._replies[request] for request in requests] for style, requests in wanted.items()}

    def rows(
        self, data: str, turns: Sequence[Turn], styles: Sequence[str], setting: str = "", **controls: Any
    ) -> Iterator[Row]:
        used = Controls(**controls)
        for style, replies in self.replies(turns, styles, **controls).items():
            figures = writing.score(turns, replies, self.judges.of(style))
            yield Row(used.structure, data, len(turns), figures, style, used.decoding, setting)
