"""What an inspection asks of the models. Importing this loads no model library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline.inspection.results import Segmented
from pipeline.turns import Segment, Turn

if TYPE_CHECKING:
    from pipeline.generator.models import Models
    from pipeline.inspection.learning import Learned

Weights = Mapping[str, float] | None  # a learned ranker's; None stands for the shipped one


@dataclass(frozen=True)
class Reader:
    models: "Models"

    def read(
        self, items: Iterable[Turn | Segmented], weights: Weights = None, explain: bool = False
    ) -> Iterator[Segmented]:
        from pipeline.inspection.segmenting import segment
        from pipeline.maxent import Ranker
        from pipeline.replying import shipped_ranker

        ranker = shipped_ranker(self.models) if weights is None else Ranker(weights)
        return segment(self.models, ranker, items, explain)

    def learn(self, corrected: Sequence[Segmented]) -> "Learned":
        """Always from the shipped ranker: one learned earlier has seen the corrections now held out."""
        from pipeline.inspection.learning import learn
        from pipeline.replying import shipped_ranker

        return learn(self.models, shipped_ranker(self.models), corrected)

    def rechecked(self, result: Segmented) -> Segmented:
        """After a boundary has moved, the checker judges the new segments. Corrected verdicts stay."""
        from pipeline.knowledge.support import check

        if result.verdicts.fit(result.segments):
            return result
        (checked,) = check(self.models, [(result.turn, result.segments)])
        return result.with_check(checked)

    def corrected(
        self, result: Segmented, segments: Sequence[Segment], verdicts: Iterable[tuple[int, int, str]]
    ) -> Segmented:
        """With someone else's corrections: their segments, if any, and their verdicts by start and end."""
        result = self.rechecked(result.uncorrected().with_segments(segments or result.ranker_segments))
        for start, end, verdict in verdicts:
            result = replace(
                result, verdicts=result.verdicts.with_correction(Segment(start, end, ""), verdict)
            )
        return result
