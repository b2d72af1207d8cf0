"""One request from top to bottom: select, read, write, check, rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from pipeline.decoding.drafts import draft_of, finished
from pipeline.decoding.lineup import Line, decode_lines, lineup
from pipeline.decoding.replies import Reply, Request
from pipeline.decoding.writer import Writer
from pipeline.generator.models import Models
from pipeline.knowledge.answers import question, read
from pipeline.knowledge.entailment import entailment
from pipeline.knowledge.entailment_sources import source
from pipeline.knowledge.findings import Answer, Selection
from pipeline.knowledge.selection import select
from pipeline.knowledge.support import foresee, read_ahead
from pipeline.maxent import Ranker
from pipeline.ranking import directions
from pipeline.ranking.writing.choice import Choice, choose
from pipeline.ranking.writing.evidence import examine
from pipeline.ranking.writing.features import Brief
from pipeline.text.language import require_english
from pipeline.turns import Turn


def shipped_ranker(models: Models) -> Ranker:
    return models.once("ranker", directions.load)


def write(
    models: Models, ranker: Ranker, request: Request, drafts: bool = True
) -> Iterator[tuple[Reply, ...]]:
    """A reply for each style: drafts whenever they have grown, and last the finished ones."""
    attempt = Attempt.at(models, request)
    shown = 0
    for _ in decode_lines(models, attempt.lines):
        attempt.foresee()
        if drafts and (length := sum(len(line.writers[0].steps) for line in attempt.lines)) > shown:
            shown = length
            yield attempt.drafts()
    yield attempt.replies(ranker)


@dataclass(frozen=True)
class Attempt:
    """A request whose knowledge is selected and read, with a line of writers ready for each style."""

    models: Models
    request: Request
    selection: Selection
    answer: Answer
    brief: Brief
    lines: tuple[Line, ...]
    _foreseen: set[Writer] = field(default_factory=set, repr=False, compare=False)  # finished ones

    @classmethod
    def at(cls, models: Models, request: Request) -> "Attempt":
        return cls._of(models, request, *_selected(models, request))

    @classmethod
    def at_each(cls, models: Models, requests: Sequence[Request]) -> list["Attempt"]:
        """`at`, with the reader's passes shared."""
        selected = [_selected(models, request) for request in requests]
        pairs = [question(source(models, given.knowledge), given.context) for _, given in selected]
        entailment(models).together([pair for pair in pairs if pair])
        return [cls._of(models, request, *own) for request, own in zip(requests, selected, strict=True)]

    @classmethod
    def _of(cls, models: Models, request: Request, selection: Selection, given: Turn) -> "Attempt":
        (answer,) = read(models, [given], request.controls.answer)
        brief = Brief(given, answer.kind if answer.sure else None)
        return cls(models, request, selection, answer, brief, lineup(models, request, given, brief.answer))

    def foresee(self) -> None:
        """After a step: the checker begins on the sentences that have just ended, while writing goes on."""
        for writer in (writer for line in self.lines for writer in line.candidates):
            last_but_one = writer.tokens.text([step.token for step in writer.steps[-2:-1]])
            if writer not in self._foreseen and (writer.finished or last_but_one.endswith((".", "!", "?"))):
                foresee(self.models, replace(self.brief.turn, response=writer.text()), writer.finished)
                self._foreseen.update([writer] * writer.finished)

    def drafts(self) -> tuple[Reply, ...]:
        return tuple(self._draft(line, 0) for line in self.lines)

    def replies(self, ranker: Ranker) -> tuple[Reply, ...]:
        """Once every writer has finished."""
        texts = [writer.text() for line in self.lines for writer in line.candidates]
        read_ahead(self.models, [replace(self.brief.turn, response=text) for text in texts])
        return tuple(self._reply(line, ranker) for line in self.lines)

    def _reply(self, line: Line, ranker: Ranker) -> Reply:
        ranked = self.request.controls.decoding == "ranked"
        brief = replace(self.brief, plain=line.writers[-1].text()) if line.guided else self.brief
        line = replace(line, writers=line.candidates, guided=False)
        choice = self._choice(line, brief, ranker)
        for further in line.second_thoughts() if ranked and not choice.convinces else ():
            for _ in decode_lines(self.models, [further]):
                pass
            line = replace(line, writers=line.writers + further.writers)
            choice = self._choice(line, brief, ranker)
            if choice.passed:
                break
        reply = finished(self._draft(line, choice.index), line.writers[choice.index], choice.checked)
        notes = reply.notes + choice.notes
        if line.writers[choice.index].steering != line.writers[0].steering:
            notes += ("Every candidate in the style failed its checks, so the reply is plain.",)
        if not ranked:
            return replace(reply, notes=notes)
        return replace(reply, notes=notes, candidates=choice.candidates, rejected=choice.rejected)

    def _choice(self, line: Line, brief: Brief, ranker: Ranker) -> Choice:
        return choose(ranker, examine(self.models, line.writers, brief), brief)

    def _draft(self, line: Line, index: int) -> Reply:
        style = line.writers[0].steering.style
        return draft_of(self.request, style, line.writers[index], self.selection, self.answer)


def _selected(models: Models, request: Request) -> tuple[Selection, Turn]:
    """With the turn that the models are given."""
    turn = Turn(_valid(request.turn.context), _valid(request.turn.knowledge))
    selection = select(models, turn, request.documents)
    require_english(Turn(turn.context, turn.knowledge or selection.read))
    return selection, Turn(tuple(utterance[-2000:] for utterance in turn.context), selection.read)


def _valid(texts: Sequence[str]) -> tuple[str, ...]:
    """Without blank texts, and without the lone surrogates that JSON and shells can carry."""
    return tuple(text.encode(errors="ignore").decode() for text in texts if text.strip())
