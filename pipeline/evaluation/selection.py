"""How often the selector cites the right sentence, and how long a long document takes."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from pipeline.generator.models import Models
from pipeline.knowledge.documents import read_document
from pipeline.knowledge.selection import FITS, prepare, select
from pipeline.training.corpora import Corpora
from pipeline.training.selector_cases import Case, faq_cases, marked, recall, without_the_answer
from pipeline.turns import Turn

Figures = dict[str, float]


def faq(models: Models, corpora: Corpora, split: str = "test") -> Figures:
    """With all of one place's answers as the knowledge, the right one is cited first."""
    cases = faq_cases(corpora, split)
    return {"questions": len(cases), "cited first": recall(models, cases)[0]}


def clapnq(models: Models, corpora: Corpora, split: str = "test") -> Figures:
    """A sentence that the person used in their answer is cited first."""
    cases = marked(corpora.turns(f"clapnq/{split}"), "evidence")
    return {"questions": len(cases), "cited first": recall(models, cases)[0]}


def wizard(models: Models, corpora: Corpora) -> Figures:
    """The sentence that the speaker chose, of about 34, is the likeliest or among the seven likeliest."""
    cases = marked(corpora.turns("wizard/test_seen_candidates"), "gold")
    first, seven = recall(models, cases, (1, 7))
    return {"turns": len(cases), "recall at 1": first, "recall at 7": seven}


def fit(models: Models, corpora: Corpora, split: str = "test") -> Figures:
    """How often nothing is said to fit: with the FAQ's answer there, and with it taken out."""

    def misfits(cases: Sequence[Case]) -> float:
        fits = (select(models, case.turn).fit for case in cases)
        return round(100 * fmean(found < FITS for found in fits if found is not None), 1)

    cases = faq_cases(corpora, split)
    return {"with the answer": misfits(cases), "without it": misfits(without_the_answer(cases))}


def timing(models: Models, path: Path, questions: Sequence[str]) -> Figures:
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
