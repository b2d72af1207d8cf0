"""How often the selector cites the right sentence, what replies make of it, and how long a document takes."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from pipeline.decoding.lineup import Line, decode_lines, lineup
from pipeline.decoding.replies import Reply
from pipeline.evaluation import writing
from pipeline.evaluation.dependencies import SELECTOR
from pipeline.evaluation.laboratory import CANDIDATES, Laboratory
from pipeline.evaluation.tables import Row
from pipeline.evaluation.variants import f1_difference
from pipeline.generator.models import Models
from pipeline.knowledge.documents import read_document
from pipeline.knowledge.selection import FITS, prepare, select
from pipeline.training.selector_cases import faq_cases, likeliest, marked, without_the_answer
from pipeline.turns import DEFAULT_STRUCTURE, PLAIN, Turn

FAQ, CLAPNQ = "faq/test", "clapnq/test"
SEVEN = 7  # the sentences that the paper's selector keeps
ROWS = 12  # replies written at once


def selection(lab: Laboratory) -> Iterator[Row]:
    yield from recalls(lab)
    yield from replies(lab)


def recalls(lab: Laboratory) -> Iterator[Row]:
    """Whether a right sentence is the likeliest, or among the seven likeliest; and when nothing is said to
    fit a question of an FAQ, with its answer there and with it taken out. The sets are whole at scale 1."""
    lab.used.add(SELECTOR)
    sets = {
        FAQ: faq_cases(lab.corpora, "test"),
        CLAPNQ: marked(lab.corpora.turns(CLAPNQ), "evidence"),
        CANDIDATES: marked(lab.corpora.turns(CANDIDATES), "gold"),
    }
    for data, every in sets.items():
        cases = every[: lab.size(len(every))]
        found = [select(lab.models, case.turn) for case in cases]
        hits = [[*map(case.is_right, likeliest(own))] for case, own in zip(cases, found, strict=True)]
        figures = {f"recall_at_{n}": writing.mean([any(own[:n]) for own in hits], 100) for n in (1, SEVEN)}
        if data == FAQ:
            lacking = [select(lab.models, case.turn) for case in without_the_answer(cases)]
            for measure, selections in (("wrongly_unfit", found), ("rightly_unfit", lacking)):
                figures[measure] = writing.mean([s.fit < FITS for s in selections if s.fit is not None], 100)
        yield Row("selector", data, len(cases), figures)


def replies(lab: Laboratory) -> Iterator[Row]:
    """Greedy replies from what the selector keeps, and from the paper's seven sentences."""
    turns = lab.turns(CANDIDATES, 168, with_knowledge=False)
    usual = lab.replies(turns, [PLAIN], decoding="greedy")[PLAIN]
    yield from lab.rows(CANDIDATES, turns, [PLAIN], "selected sentences", decoding="greedy")
    texts = [
        text for i in range(0, len(usual), ROWS) for text in _from_seven(lab.models, usual[i : i + ROWS])
    ]
    figures = writing.score_texts(turns, texts)
    figures["f1_difference"] = f1_difference(turns, texts, [reply.text for reply in usual])
    yield Row(DEFAULT_STRUCTURE, CANDIDATES, len(turns), figures, PLAIN, "greedy", "seven sentences")
    for name, figures in writing.floors(turns, usual).items():
        yield Row(name, CANDIDATES, len(turns), figures)


def _from_seven(models: Models, usual: Sequence[Reply]) -> list[str]:
    """Only the knowledge differs. It is given best first, since the generator reads only its start."""
    lines: list[Line] = []
    for reply in usual:
        given = Turn(reply.request.turn.context, likeliest(reply.selection)[:SEVEN])
        kind = reply.answer.kind if reply.answer and reply.answer.sure else None
        lines += lineup(models, reply.request, given, kind)
    for _ in decode_lines(models, lines):
        pass
    return [line.writers[0].text() for line in lines]


def timing(models: Models, path: Path, questions: Sequence[str]) -> dict[str, float]:
    """Seconds of processor time, on all threads. Give it an empty cache, or the embeddings are only read."""
    select(models, Turn(("Are the models loaded?",), ("They are. Both of them.",)))
    marks = [time.process_time()]
    document = read_document(path)
    marks.append(time.process_time())
    prepare(models, document)
    marks.append(time.process_time())
    for question in questions:
        select(models, Turn((question,)), [document])
        marks.append(time.process_time())
    reading, embedding, *asking = (end - start for start, end in zip(marks, marks[1:], strict=False))
    return {
        "passages": len(document.passages), "reading": round(reading, 2), "embedding": round(embedding, 2),
        "a question": round(median(asking), 3),
    }  # fmt: skip
