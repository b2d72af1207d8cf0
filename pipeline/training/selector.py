"""Training the knowledge selector: which sentence fits best, and whether it fits at all."""

import random
from pathlib import Path

from pipeline.generator.models import Models
from pipeline.knowledge import selection
from pipeline.maxent import Context, Derivation, train
from pipeline.pretrained.hub import EMBEDDING, RELEVANCE
from pipeline.store.cards import Card
from pipeline.training.corpora import Corpora
from pipeline.training.selector_cases import (
    Case,
    after_another_question,
    answers_cases,
    chat_cases,
    faq_cases,
    marked,
    recall,
    table_cases,
    unsettled_cases,
    without_the_answer,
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
        *chat_cases(corpora, "train", 50),
    ]


def train_selector(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    models, cases, weighed = Models(), training_cases(corpora), {}
    for case in (distinct := list(dict.fromkeys(cases))):
        passages = [passage for _, passage in selection.gathered(case.turn)]
        found = selection.weigh(models, passages, case.turn.context)
        weighed[case] = [(own, case.is_right(passages[i].text)) for i, own in found.items()]
        corpora.progress("Scoring sentences", len(weighed), len(distinct))
    ranker = train(
        [Context([Derivation(own.features, right) for own, right in weighed[case]]) for case in cases],
        variance=VARIANCE,
    )
    fitting = []
    for case in distinct:
        best, right = max(weighed[case], key=lambda pair: ranker.score(pair[0].features))
        if best.fit and (right or not case.right):
            fitting.append(Context([Derivation(best.fit, right), Derivation({}, not right)]))
    fit = train(fitting, variance=VARIANCE)

    folder = out / selection.WEIGHTS.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    ranker.save(folder / selection.WEIGHTS.name)
    fit.save(folder / selection.FIT_WEIGHTS.name)
    models.once("selector", lambda: (ranker, fit))
    dev = faq_cases(corpora, "dev")[::8]
    scores = {"faq_questions": len(dev), "cited_first": recall(models, dev)[0]}
    Card.of(
        "selector", RELEVANCE, embedding_model=EMBEDDING.name, embedding_revision=EMBEDDING.revision,
        training_data=TRAINING_DATA, command=command, seed=corpora.seed, dev_scores=scores,
    ).write(folder)  # fmt: skip
    return scores
