"""A style from a classifier: the model's own replies that the classifier and the checker both accept.

A classifier is sure of many a bare fact, and adapters trained on those learn topics. So the replies are to
turns whose plain reply it does not accept.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from pipeline.decoding.lineup import decode_lines, lineup
from pipeline.decoding.replies import Controls, Request
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.knowledge.findings import NO_CLAIM, SUPPORTED
from pipeline.knowledge.support import check
from pipeline.knowledge.weak_labels import STYLED
from pipeline.ranking.writing import faults
from pipeline.teaching.assignments import FEWEST, Assignment
from pipeline.teaching.corpus import found_frames
from pipeline.teaching.practice import Practice, practice
from pipeline.training.examples import Example, Progress
from pipeline.turns import CONTEXT, PLAIN, Turn

TURNS, FEWEST_TURNS = 80, 21  # that are answered; effort multiplies the first
TRIAL_TURNS = 7  # one of each kind of practice, on which every shipped style is tried
ENOUGH = 0.25  # accepted samples for each turn; short of that, a corpus's remarks are tried too
ROWS = 24


@dataclass(frozen=True)
class Sampling:
    models: Models
    task: Assignment
    progress: Progress

    def accepted(self, corpus: Sequence[Turn]) -> tuple[list[Example], str | None]:
        """The replies to train on, and the shipped style that wrote most, unless remarks were needed."""
        task, rng = self.task, random.Random(self.task.seed)
        turns = self._unconvincing(max(round(TURNS * task.effort), FEWEST_TURNS), rng)
        family = checkpoints.family_of(task.parent)
        shipped = [
            name for name in checkpoints.available("style", family) if name not in checkpoints.taught("style")
        ]
        kept = self._sound(self._written(turns[:TRIAL_TURNS], shipped))
        tally = Counter(example.style for example in kept).most_common(2)
        best = [style for style, count in tally if 2 * count >= tally[0][1]]
        for first in range(TRIAL_TURNS, len(turns) if best else 0, ROWS // 2):
            self.progress("Sampling replies", first, len(turns))
            kept += self._sound(self._written(turns[first : first + ROWS // 2], (best * 2)[:2]))
        kept = list(dict.fromkeys(kept))
        is_enough = len(kept) >= max(ENOUGH * len(turns), FEWEST["style"])
        classifier, writers = self.models.classifier(task.classifier), Counter(own.style for own in kept)
        frames = [] if is_enough else found_frames(corpus, classifier, task.label, rng, self.progress)
        if frames:
            framed = zip(cycle(frames), turns * 2)
            kept += self._sound(list(dict.fromkeys(frame.around(own, task.name) for frame, own in framed)))
        if len(kept) < FEWEST["style"]:
            raise SegueError(
                f"the classifier finds '{task.label}' in {len(kept)} sound replies, and a style needs "
                f"{FEWEST['style']}: give it a corpus with more short remarks in that style"
            )
        start = None if frames else max(writers, key=writers.__getitem__)
        return [_renamed(example, task.name) for example in kept], start

    def _convincing(self, texts: Sequence[str]) -> list[bool]:
        classifier = self.models.classifier(self.task.classifier)
        return [sure > STYLED for sure in classifier.confidence(texts, self.task.label)] if texts else []

    def _unconvincing(self, count: int, rng: random.Random) -> list[Practice]:
        """Should it accept too many plain replies, as for a label such as "neutral", those come last."""
        turns = practice(2 * count, rng)
        verdicts = self._convincing([own.turn.response for own in turns])
        return [own for _, own in sorted(zip(verdicts, turns, strict=True), key=lambda pair: pair[0])][:count]

    def _written(self, turns: Sequence[Practice], styles: Sequence[str]) -> list[Example]:
        """A sample for each turn in each style, which is told the answer."""
        lines = []
        for own in turns:
            for number, style in enumerate(styles):
                controls = Controls(
                    structure=self.task.parent, seed=self.task.seed + number, decoding="sampled"
                )
                (line,) = lineup(self.models, Request(own.turn, (style,), controls), own.turn, own.kind)
                lines.append((own, line))
        for _ in decode_lines(self.models, [line for _, line in lines]):
            pass
        return [
            Example(replace(own.turn, response=writer.text()), writer.segments(), own.kind)
            for own, line in lines
            for writer in line.writers
        ]

    def _sound(self, examples: Sequence[Example]) -> list[Example]:
        """Those that have the style, give the answer that is due, and claim nothing beyond the knowledge."""
        verdicts = self._convincing([example.turn.response for example in examples])
        running = [own for own, has_style in zip(examples, verdicts, strict=True) if has_style]
        findings = check(self.models, [(own.turn, own.segments) for own in running])
        return [
            own
            for own, checked in zip(running, findings, strict=True)
            if own.style != PLAIN and all(s.verdict in (SUPPORTED, NO_CLAIM) for s in checked.supports)
            if not faults.failed_check(own.turn.response, checked, own.turn, own.answer)
            if not (faults.evades(own.turn.response, own.answer) or faults.is_unfinished(own.turn.response))
        ]


def _renamed(example: Example, style: str) -> Example:
    segments = (s if s.module in (CONTEXT, PLAIN) else replace(s, module=style) for s in example.segments)
    return replace(example, segments=tuple(segments))
