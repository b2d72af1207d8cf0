"""The child process that labels, trains and measures. It installs nothing: teacher.py does that.

It reads an assignment in the folder that it is given, writes the checkpoint under it, and prints a line of
JSON for each event. Should its parent die, the next line fails, and it cleans up and ends.
"""

import json
import os
import random
import shutil
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.model import Structure, Style
from pipeline.generator.models import Models
from pipeline.replying import shipped_ranker, write
from pipeline.teaching.assignments import HELD_OUT, Assignment
from pipeline.teaching.corpus import found_frames
from pipeline.teaching.fitting import Fitting
from pipeline.teaching.frames import frame_of
from pipeline.teaching.labels import Labeller, styled
from pipeline.teaching.practice import practice
from pipeline.teaching.reports import Figures, Report, Response, Trial
from pipeline.teaching.teacher import ASSIGNMENT
from pipeline.training.examples import Example, Progress
from pipeline.turns import PLAIN, Turn


class Worker:
    def __init__(self, assignment: Assignment, progress: Progress, on_loss: Callable[[float], None]) -> None:
        self.assignment, self.progress, self.on_loss = assignment, progress, on_loss
        self.models = Models()
        self.labeller = Labeller(self.models, assignment.parent)
        self.ranker = shipped_ranker(self.models)
        self.losses: list[float] = []

    def run(self, staging: Path) -> Report:
        task = self.assignment
        rng = random.Random(f"held out {task.seed}")  # not the training's stream, or its facts would recur
        training, held_out = task.split()
        fitting = Fitting(task, self.labeller.tokens, self.progress, self._note_loss)
        card: dict[str, object] = {"description": f"A taught {task.kind}", "parent": task.parent}
        part: Structure | Style
        if task.classifier:
            classifier = self.models.classifier(task.classifier)
            frames = found_frames(training, classifier, task.label, rng, self.progress)
            held_out += [own.turn for own in practice(HELD_OUT["style"][1] - len(held_out), rng)]
            card["classifier"] = {"model": task.classifier, "label": task.label}
            trained_on, (part, settings) = len(frames), fitting.style([], frames)
        elif task.kind == "style":
            examples = [styled(example, task.name) for example in self._labelled(training)]
            frames = [frame for example in examples if (frame := frame_of(example.turn))]
            trained_on, (part, settings) = len(examples), fitting.style(examples, frames)
        else:
            trained_on, (part, settings) = len(training), fitting.structure(self._labelled(training))

        card |= {"training_data": ["a user's own turns"], "examples": trained_on, **asdict(settings)}
        card["command"] = (
            f"segue teach {task.kind} {task.name} FILE --effort {task.effort:g} --seed {task.seed}"
        )
        base = checkpoints.family_of(task.parent).model
        staged = checkpoints.write(staging, task.kind, task.name, part.state_dict(), card, base)
        trials = self._trials(held_out, staged)
        columns = {"before": [t.before for t in trials], "after": [t.after for t in trials]}
        if not task.classifier:
            columns = {"examples": [t.example for t in trials if t.example]} | columns
        figures = {who: Figures.of(replies, held_out) for who, replies in columns.items()}
        return Report(
            task.kind, task.name, task.parent, trained_on, figures, tuple(trials), tuple(self.losses),
            round(time.process_time(), 1),
        )  # fmt: skip

    def _note_loss(self, loss: float) -> None:
        self.losses.append(round(loss, 4))
        self.on_loss(loss)

    def _labelled(self, turns: Sequence[Turn]) -> list[Example]:
        examples = []
        for turn in turns:
            examples.append(self.labeller.example(turn))
            self.progress("Labelling", len(examples), len(turns))
        return examples

    def _trials(self, turns: Sequence[Turn], staged: checkpoints.Checkpoint) -> list[Trial]:
        """Replies as Compare would give them, from the weights as they were saved."""
        task = self.assignment
        style, structure = (task.name, task.parent) if task.kind == "style" else (PLAIN, task.name)
        written: list[Reply] = []

        def answer_all(style: str, structure: str) -> None:
            for turn in turns:
                self.progress("Trying it on held-out turns", len(written), 2 * len(turns))
                request = Request(turn, (style,), Controls(structure=structure, seed=task.seed))
                written.extend(next(write(self.models, self.ranker, request, drafts=False)))

        answer_all(PLAIN, task.parent)
        with checkpoints.previewing(staged):
            answer_all(style, structure)
        return [
            Trial(
                turn.context, before.selection.selected,
                None if task.classifier else self._read(turn, turn.response, style),
                self._shown(turn, before), self._shown(turn, after),
            )
            for turn, before, after in zip(turns, written, written[len(turns) :], strict=False)
        ]  # fmt: skip

    def _shown(self, turn: Turn, reply: Reply) -> Response:
        """A structure's replies are segmented as its examples are, so that their figures can be compared."""
        if self.assignment.kind == "structure":
            return self._read(turn, reply.text, PLAIN)
        return Response(reply.text, reply.segments)

    def _read(self, turn: Turn, text: str, style: str) -> Response:
        example = self.labeller.read(Turn(turn.context, turn.knowledge, text))
        return Response(text, (example if style == PLAIN else styled(example, style)).segments)


def main(staging: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then cleans up
    events = sys.stdout

    def tell(event: str, *values: object) -> None:
        try:
            print(json.dumps([event, *values]), file=events, flush=True)
        except OSError:
            shutil.rmtree(staging, ignore_errors=True)
            os._exit(1)

    assignment = Assignment.from_json((staging / ASSIGNMENT).read_text())
    try:
        with redirect_stdout(sys.stderr):
            worker = Worker(
                assignment, lambda *stage: tell("progress", *stage), lambda loss: tell("loss", loss)
            )
            tell("report", worker.run(staging).to_json())
    except SegueError as error:
        tell("error", str(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
