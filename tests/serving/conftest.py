import queue
import threading
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from pipeline import SegueError


@dataclass(eq=False)
class Pen:
    """A writer that copies its request's knowledge, a letter at each step."""

    text: str
    index: int
    written: int = 0

    @property
    def source(self):
        return SimpleNamespace(ids=self.text)

    @property
    def finished(self):
        return self.written == len(self.text[:20])


class Echo:
    """Stands in for the models. While `go` is clear, a decode pauses after its first step."""

    models = None

    def __init__(self):
        self.go, self.paused, self.started = threading.Event(), threading.Event(), queue.Queue()
        self.completed, self.decodes, self.steps = [], [], []
        self.go.set()

    def at(self, _, request):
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
            lines=(Line("", None, (), pens, 0),), drafts=lambda: shown(True), replies=replies
        )

    def decode_lines(self, _, lines):
        self.decodes.append(pens := [pen for line in lines for pen in line.writers])
        while pens := [pen for pen in pens if not pen.finished]:
            if any(pen.written for pen in pens):
                self.paused.set()
                assert self.go.wait(30)
            for pen in pens:
                if pen.text == "bug":
                    raise KeyError(pen.text)
                pen.written += 1
            self.steps.append({(pen.text, pen.index) for pen in pens})
            yield


@pytest.fixture
def echo(tmp_path, monkeypatch):
    from pipeline.serving import crowd

    made = Echo()
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path))
    monkeypatch.setattr(crowd, "Attempt", made)
    monkeypatch.setattr(crowd, "decode_lines", made.decode_lines)
    monkeypatch.setattr(crowd, "shipped_ranker", lambda models: None)
    return made
