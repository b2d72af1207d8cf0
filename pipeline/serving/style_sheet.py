"""A style sheet: a list of questions, each answered in every style, and the same as a spreadsheet.

The list has a question a line. `Then:` opens a follow-up to the lines above, and `Reply:` gives what was
answered, where Segue is not to write it:

    Are you open on Saturdays?
    Reply: Yes, from nine to five.
    Then: And on Sundays?
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from pipeline.decoding.replies import Reply, Request
from pipeline.errors import SegueError
from pipeline.serving.citations import cited, is_unanswered
from pipeline.turns import Turn, read_table, turns_of

MOST_QUESTIONS = 100
LONGEST_LINE = 1000  # characters
_LINE = re.compile(r"(?i)(?:(then|reply):)?\s*(.*)")


@dataclass(frozen=True)
class Question:
    text: str
    follows: bool = False  # it goes on with the conversation above
    given: str = ""  # its reply, where the list has one


@dataclass(frozen=True)
class Row:
    question: str
    history: tuple[str, ...]  # what was said before it
    replies: tuple[Reply, ...] = ()  # one for each style
    problem: str = ""  # why there are none

    @property
    def gap(self) -> str:
        """Why the question went unanswered, if it did."""
        if self.problem:
            return self.problem
        if is_unanswered(first := self.replies[0]) or not first.selection.total:
            return "the knowledge does not say"
        return "the reader is unsure" if first.answer and not first.answer.sure else ""


def questions_of(typed: str) -> tuple[Question, ...]:
    questions: list[Question] = []
    for number, line in enumerate(typed.splitlines(), 1):
        if len(line) > LONGEST_LINE:
            raise SegueError(f"line {number} has {len(line):,} characters, and the limit is {LONGEST_LINE:,}")
        ((marker, text), *_) = _LINE.findall(line.strip())
        if not text:
            continue
        if marker and not questions:
            raise SegueError(f"line {number} begins with '{marker}:', and there is no question above it")
        if marker.lower() == "reply":
            questions[-1] = replace(questions[-1], given=f"{questions[-1].given} {text}".strip())
        else:
            questions.append(Question(text, follows=bool(marker)))
    if (count := sum(not question.given for question in questions)) > MOST_QUESTIONS:
        raise SegueError(f"there are {count:,} questions, and the limit is {MOST_QUESTIONS}")
    return tuple(questions)


def typed_from(data: bytes, name: str) -> str:
    """A file of questions or of conversations, as the list that one would type."""
    table = read_table(data, name)
    if len(table.columns) == 1:
        (column,) = table.columns
        found = turns_of(table, {"context": column})
        is_question = "?" in column or len(column.split()) > 2  # a list may have no header
        contexts = [(column,)] * is_question + [turn.context for turn in found.turns]
    else:
        found = turns_of(table)
        contexts = [turn.context for turn in found.turns]
    if found.bad_rows:
        raise SegueError(f"{name}, {found.bad_rows[0]}")
    if not any(contexts):
        raise SegueError(f"{name} has no column of questions: name one 'question' or 'conversation'")
    typed = "\n".join(line for context in contexts for line in _lines(context))
    questions_of(typed)
    return typed


def _lines(context: Sequence[str]) -> Iterator[str]:
    """The last utterance is the question. A greeting of ours that opens the conversation is left out."""
    for number, text in enumerate(context[1 - len(context) % 2 :]):
        yield ("Reply: " if number % 2 else "Then: " if number else "") + " ".join(text.split())


@dataclass
class Sheet:
    """It is filled a row at a time, so that the work can stop and go on. `base` has all but the questions."""

    base: Request
    questions: tuple[Question, ...]
    rows: list[Row] = field(default_factory=list)

    @property
    def total(self) -> int:
        return sum(not question.given for question in self.questions)

    def next_request(self) -> Request | None:
        """A follow-up goes on from the reply in the first style."""
        rows, said = iter(self.rows), tuple[str, ...]()
        for question in self.questions:
            said = (*said * question.follows, question.text)
            if question.given:
                said = (*said, question.given)
            elif row := next(rows, None):
                said = (*said, row.replies[0].text) if row.replies else row.history
            else:
                return replace(self.base, turn=Turn(said, self.base.turn.knowledge))
        return None

    def add(self, request: Request, replies: Sequence[Reply] = (), problem: str = "") -> None:
        *history, question = request.turn.context
        self.rows.append(Row(question, tuple(history), tuple(replies), problem))

    @property
    def headings(self) -> tuple[str, ...]:
        return (" → ".join(self.base.controls.plan),) if self.base.controls.plan else self.base.styles

    def summary(self) -> str:
        done, gaps = len(self.rows), sum(bool(row.gap) for row in self.rows)
        rest = f" {self.total - done} more have not been asked yet." if done < self.total else ""
        return f"{done - gaps} of {done} question{'s' * (done != 1)} answered, {gaps} unanswered.{rest}"


def workbook(sheet: Sheet) -> bytes:
    """An xlsx file with the grid, every reply beside its source, and what went unanswered."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    book.remove(book.active)
    for title, lines in _tables(sheet).items():
        page = book.create_sheet(title)
        page.freeze_panes = "B2"
        for number, line in enumerate(lines, 1):
            for column, value in enumerate(line, 1):
                cell = page.cell(number, column)
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
                if isinstance(value, str):
                    cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once it is edited
                cell.font, cell.alignment = Font(bold=number == 1), Alignment(wrap_text=True, vertical="top")
                width = page.column_dimensions[cell.column_letter]
                width.width = max(width.width, min(len(str(value)) + 2, 45))
    book.save(out := io.BytesIO())
    return out.getvalue()


def _tables(sheet: Sheet) -> dict[str, list[Sequence[str | float | None]]]:
    grid: list[Sequence[str | float | None]] = [
        ("Question", *sheet.headings, "Source", "Unanswered", "After")
    ]
    each: list[Sequence[str | float | None]] = [
        ("Question", "Style", "Reply", "Answer", "Faithfulness", "Source", "File", "Place", "Notes")
    ]
    for row in sheet.rows:
        sources = [cited(reply) for reply in row.replies]
        quoted = (f"{s.text} ({s.source})" if s.source else s.text for s in sources if s)
        texts = [reply.text for reply in row.replies] or [""] * len(sheet.headings)
        grid.append((row.question, *texts, "\n".join(dict.fromkeys(quoted)), row.gap, "\n".join(row.history)))
        for style, reply, source in zip(sheet.headings, row.replies, sources, strict=False):
            kind = "" if not reply.answer else reply.answer.kind if reply.answer.sure else "unsure"
            faithfulness = None if reply.faithfulness is None else round(reply.faithfulness, 2)
            where = (source.text, source.file, source.place) if source else ("", "", "")
            each.append((row.question, style, reply.text, kind, faithfulness, *where, " ".join(reply.notes)))
    gaps = [(row.question, row.gap) for row in sheet.rows if row.gap]
    return {
        "Style sheet": grid,
        "Sources": each,
        "Unanswered": [("Question", "Why"), *gaps, (), (sheet.summary(),)],
    }
