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
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

from pipeline.decoding.replies import Controls, Reply, Request
from pipeline.decoding.writer import Writer
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.model import Structure, Style
from pipeline.generator.models import Models
from pipeline.replying import shipped_ranker
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.fitting import Fitting
from pipeline.teaching.labels import Labeller, styled
from pipeline.teaching.manners import FEWEST_READINGS, readings
from pipeline.teaching.practice import practice
from pipeline.teaching.reports import Figures, Report, Response, Trial
from pipeline.teaching.sampled import Sampling
from pipeline.teaching.teacher import ASSIGNMENT
from pipeline.training.bulk import finished_attempts
from pipeline.training.examples import Progress
from pipeline.turns import PLAIN, Turn

STYLE_TRIALS = 5  # at least: turns of `answers` make them up, first a no, an unknown and a yes
SAMPLED_READINGS = 2  # of each reply that a classifier accepted
Item = TypeVar("Item")


class Worker:
    def __init__(
        self, assignment: Assignment, models: Models, progress: Progress,
        on_loss: Callable[[float], None] = lambda loss: None,
    ) -> None:  # fmt: skip
        self.assignment, self.models, self.progress, self.on_loss = assignment, models, progress, on_loss
        self.labeller = Labeller(models, assignment.parent)
        self.losses: list[float] = []

    def run(self, staging: Path) -> Report:
        task, (staged, trained_on) = self.assignment, self.train(staging)
        held_out = [replace(turn, response="") if task.classifier else turn for turn in task.split()[1]]
        if task.kind == "style":
            further = practice(max(STYLE_TRIALS - len(held_out), 0), random.Random(task.seed), split="dev")
            held_out += [replace(own.turn, response="") for own in further]
        trials = self._trials(held_out, staged)
        measured = [trial for trial in trials if trial.example] or trials
        columns = {
            "examples": [trial.example for trial in measured if trial.example],
            "before": [trial.before for trial in measured],
            "after": [trial.after for trial in measured],
        }
        figures = {who: Figures.of(own, held_out[: len(own)]) for who, own in columns.items() if own}
        return Report(
            task.kind, task.name, task.parent, trained_on, figures, tuple(trials), tuple(self.losses),
            round(time.process_time(), 1),
        )  # fmt: skip

    def train(self, staging: Path) -> tuple[checkpoints.Checkpoint, int]:
        """The checkpoint, written under `staging`, and the number of examples behind it."""
        task, training = self.assignment, self.assignment.split()[0]
        fitting = Fitting(task, self.labeller.tokens, self.progress, self._note_loss)
        card: dict[str, object] = {"description": f"A taught {task.kind}", "parent": task.parent}
        trained_on, source = len(training), "a user's own turns"
        part: Structure | Style
        if task.classifier:
            accepted, start = Sampling(self.models, task, self.progress).accepted(training)
            card["classifier"] = {"model": task.classifier, "label": task.label}
            trained_on = len(accepted)
            source = f"the model's own replies, most of them {start}" if start else "a user's corpus"
            times = SAMPLED_READINGS if start else round(FEWEST_READINGS * task.effort / trained_on)
            part, settings = fitting.style(accepted * max(times, 1), start)
        elif task.kind == "style":
            answered = self._labelled(training, self.labeller.answered)
            part, settings = fitting.style(
                readings(answered, task.name, task.effort, random.Random(task.seed))
            )
        else:
            part, settings = fitting.structure(self._labelled(training, self.labeller.example))

        card |= {"training_data": [source], "examples": trained_on, **asdict(settings)}
        card["command"] = (
            f"segue teach {task.kind} {task.name} FILE --effort {task.effort:g} --seed {task.seed}"
        )
        base = checkpoints.family_of(task.parent).model
        return checkpoints.write(staging, task.kind, task.name, part.state_dict(), card, base), trained_on

    def _note_loss(self, loss: float) -> None:
        self.losses.append(round(loss, 4))
        self.on_loss(loss)

    def _labelled(self, turns: Sequence[Turn], label: Callable[[Turn], Item]) -> list[Item]:
        labelled = []
        for turn in turns:
            labelled.append(label(turn))
            self.progress("Labelling", len(labelled), len(turns))
        return labelled

    def _trials(self, turns: Sequence[Turn], staged: checkpoints.Checkpoint) -> list[Trial]:
        """Replies as Compare would give them, from the weights as they were saved."""
        task, ranker = self.assignment, shipped_ranker(self.models)
        style, structure = (task.name, task.parent) if task.kind == "style" else (PLAIN, task.name)

        def answer(turn: Turn, style: str, structure: str) -> tuple[Reply, Sequence[Writer]]:
            request = Request(turn, (style,), Controls(structure=structure, seed=task.seed))
            (attempt,) = finished_attempts(self.models, [request])
            return attempt.replies(ranker)[0], attempt.lines[0].candidates

        befores: list[Reply] = []
        for turn in turns:
            self.progress("Trying it on held-out turns", len(befores), 2 * len(turns))
            befores.append(answer(turn, PLAIN, task.parent)[0])
        trials: list[Trial] = []
        with checkpoints.previewing(staged):
            for turn, before in zip(turns, befores, strict=True):
                self.progress("Trying it on held-out turns", len(turns) + len(trials), 2 * len(turns))
                after, writers = answer(turn, style, structure)
                others = (Response(w.text(), w.segments()) for w in writers if w.text() != after.text)
                trials.append(
                    Trial(
                        turn.context, before.selection.selected,
                        self._read(turn, turn.response, style) if turn.response else None,
                        self._shown(turn, before), self._shown(turn, after), next(others, None),
                    )
                )  # fmt: skip
        return trials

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
                assignment, Models(), lambda *stage: tell("progress", *stage), lambda loss: tell("loss", loss)
            )
            tell("report", worker.run(staging).to_json())
    except SegueError as error:
        tell("error", str(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
