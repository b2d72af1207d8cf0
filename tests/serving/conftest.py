import queue
import threading
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from pipeline import SegueError
from pipeline.generator.tokens import Source


@dataclass(eq=False)
class Pen:
    """A writer that copies its request's knowledge, a letter at each step."""

    text: str
    index: int
    written: int = 0

    @property
    def source(self):
        return Source(self.text, 0)

    @property
    def finished(self):
        return self.written == len(self.text[:20])


class Echo:
    """Stands in for the models. While `go` is clear, a decode pauses after its first step."""

    models = None

    def __init__(self):
        self.go, self.paused, self.started = threading.Event(), threading.Event(), queue.Queue()
        self.completed, self.joins, self.steps = [], [], []
        self.go.set()

    def at_each(self, _, requests):
        return list(map(self.at, requests))

    def at(self, request):
        from pipeline.decoding.lineup import Line

        (text,) = request.turn.knowledge
        self.started.put(text)
        if text == "refused":
            raise SegueError("that will not do")
        pens = tuple(Pen(text, index) for index in range(4 if request.controls.decoding == "ranked" else 1))

        def shown(draft):
            return (
                SimpleNamespace(
                    request=request, text=text[: pens[0].written] if draft else text, draft=draft
                ),
            )

        def replies(_):
            assert all(pen.finished for pen in pens)
            self.completed.append(text)
            return shown(False)

        return SimpleNamespace(
            lines=(Line("", None, (), pens, 0),),
            drafts=lambda: shown(True),
            replies=replies,
            foresee=lambda: None,
        )

    def running(self, _):
        self.pens = []
        return self

    def join(self, lines):
        self.joins.append(pens := [pen for line in lines for pen in line.writers])
        self.pens += pens

    def leave(self, lines):
        self.pens = [pen for pen in self.pens if not any(pen in line.writers for line in lines)]

    def step(self):
        if any(pen.written for pen in self.pens):
            self.paused.set()
            assert self.go.wait(30)
        for pen in self.pens:
            if pen.text == "bug":
                raise KeyError(pen.text)
            pen.written += 1
        self.steps.append({(pen.text, pen.index) for pen in self.pens})
        self.pens = [pen for pen in self.pens if not pen.finished]


@pytest.fixture
def echo(tmp_path, monkeypatch):
    from pipeline.serving import crowd

    made = Echo()
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path))
    monkeypatch.setattr(crowd, "Attempt", made)
    monkeypatch.setattr(crowd, "Running", made.running)
    monkeypatch.setattr(crowd, "shipped_ranker", lambda models: None)
    return made
