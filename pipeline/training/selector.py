"""Training the knowledge selector: which sentence fits best, and whether it fits at all."""

import random
from collections.abc import Sequence
from pathlib import Path

from pipeline.generator.models import Models
from pipeline.knowledge import selection
from pipeline.knowledge.selection_features import Weighed
from pipeline.maxent import Context, Derivation, train
from pipeline.pretrained.hub import EMBEDDING, RELEVANCE
from pipeline.store import cache
from pipeline.store.cards import Card
from pipeline.store.paths import ROOT
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Progress
from pipeline.training.selector_cases import (
    Case,
    after_another_question,
    answers_cases,
    faq_cases,
    film_cases,
    marked,
    recall,
    table_cases,
    unsettled_cases,
    without_the_answer,
    wizard_cases,
)

TRAINING_DATA = [
    "FAQs of DSTC9, track 1 (Kim et al., 2020)",
    "CLAPNQ (Rosenthal et al., 2024)",
    "Wizard of Wikipedia (Dinan et al., 2019)",
    "CMU_DoG (Zhou, Prabhumoye and Black, 2018)",
    "answers (model-written)",
]
CLAPNQ_REPEATS = 3  # it has only a hundred answered questions to learn from
VARIANCE = 4.0
SCORING = ("knowledge/selection*.py", "knowledge/documents/*.py", "text/*.py", "training/selector_cases.py")

Scored = list[tuple[Weighed, bool]]  # with whether each is right


def training_cases(corpora: Corpora) -> list[Case]:
    rng = random.Random(corpora.seed)
    faq = faq_cases(corpora, "train")
    answered, unanswered = answers_cases("train", 250, random.Random(corpora.seed))
    return [
        *(sample := rng.sample(faq, 900)),
        *rng.sample(after_another_question(faq), 250),
        *without_the_answer(sample[:500]),
        *marked(corpora.turns("clapnq/dev"), "evidence") * CLAPNQ_REPEATS,
        *answered,
        *unanswered[:50],
        *rng.sample(table_cases("train", rng), 75),
        *rng.sample(unsettled_cases("train"), 60),
        *wizard_cases(corpora, "train", 450),
        *film_cases(corpora, "train", 50),
    ]


def scored(models: Models, cases: Sequence[Case], progress: Progress) -> dict[Case, Scored]:
    """Each distinct case's shortlist. It is kept, so fitting again runs no model."""
    distinct = list(dict.fromkeys(cases))

    def score() -> list[Scored]:
        rows = []
        for case in distinct:
            passages = [passage for _, passage in selection.gathered(case.turn)]
            found = selection.weigh(models, passages, case.turn.context)
            rows.append([(own, case.is_right(passages[i].text)) for i, own in found.items()])
            progress("Scoring sentences", len(rows), len(distinct))
        return rows

    code = sorted(file for room in SCORING for file in (ROOT / "pipeline").glob(room))
    place = cache.entry("selector", distinct, RELEVANCE.revision, EMBEDDING.revision, *code)
    return dict(zip(distinct, cache.cached_json(place, score, list[Scored]), strict=True))


def train_selector(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    models, cases = Models(), training_cases(corpora)
    weighed = scored(models, cases, corpora.progress)
    ranker = train(
        [Context([Derivation(own.features, right) for own, right in weighed[case]]) for case in cases],
        variance=VARIANCE,
    )
    fitting = []
    for case in weighed:
        best, right = max(weighed[case], key=lambda pair: ranker.score(pair[0].features))
        if best.fit and (right or not case.right):
            fitting.append(Context([Derivation(best.fit, right), Derivation({}, not right)]))
    fit = train(fitting, variance=VARIANCE)

    folder = out / selection.WEIGHTS.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    ranker.save(folder / selection.WEIGHTS.name)
    fit.save(folder / selection.FIT_WEIGHTS.name)
    models.once("selector", lambda: (ranker, fit))
    faq, chat = faq_cases(corpora, "dev")[::4], list(wizard_cases(corpora, "dev", 120))
    scores = {"faq_questions": len(faq), "cited_first": recall(models, faq)[0]}
    scores |= {"wizard_turns": len(chat), "chosen_first": recall(models, chat)[0]}
    Card.of(
        "selector", RELEVANCE, embedding_model=EMBEDDING.name, embedding_revision=EMBEDDING.revision,
        training_data=TRAINING_DATA, command=command, seed=corpora.seed, dev_scores=scores,
    ).write(folder)  # fmt: skip
    return scores
