"""Training the dialogue ranker on both directions at once, and on each alone for comparison."""

from pathlib import Path
from statistics import fmean

from pipeline.generator.models import Models
from pipeline.maxent import Context, Ranker, train
from pipeline.ranking.directions import FILES, FOLDER
from pipeline.store.cards import Card
from pipeline.training.corpora import Corpora
from pipeline.training.reading import ReadingData, reading_contexts
from pipeline.training.recipes import ANSWERS, CMU, WIZARD
from pipeline.training.writing import writing_contexts

VARIANCE = 1.0
FAINT = 0.1  # a word's weight below this is dropped


def fit(contexts: list[Context]) -> Ranker:
    ranker = train(contexts, variance=VARIANCE, min_contexts=2, tolerance=1e-7)
    kept = {
        name: weight
        for name, weight in ranker.weights.items()
        if abs(weight) > FAINT * name.startswith("adds")
    }
    return Ranker({name: round(weight, 4) for name, weight in kept.items()})


def mean_quality(ranker: Ranker, contexts: list[Context]) -> float:
    picks = (max(context.derivations, key=lambda own: ranker.score(own.features)) for context in contexts)
    return round(fmean(pick.quality for pick in picks), 3)


def train_ranker(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    """Its features come from the installed generator and checker, so train those first."""
    models = Models()
    reading = reading_contexts(ReadingData(corpora.data, models, corpora.progress))
    by_pool = writing_contexts(corpora, models)
    writing = [context for contexts in by_pool for context in contexts]

    def without_fifths(rows: list) -> list:
        return [row for i, row in enumerate(rows) if i % 5]

    trial = fit(without_fifths(reading) + [c for contexts in without_fifths(by_pool) for c in contexts])
    scores = {
        "reading_quality": mean_quality(trial, reading[::5]),
        "writing_quality": mean_quality(trial, [contexts[0] for contexts in by_pool[::5]]),
    }
    folder = out / FOLDER.name
    folder.mkdir(parents=True, exist_ok=True)
    for file, contexts in zip(FILES.values(), (reading + writing, reading, writing), strict=True):
        fit(contexts).save(folder / file)
    Card.of(
        "ranker",
        training_data=["GUM (Zeldes, 2017)", WIZARD, CMU, ANSWERS, "model-labelled grades of samples"],
        reading_contexts=len(reading), writing_contexts=len(writing), command=command, seed=corpora.seed,
        dev_scores=scores, dev_method="the mean quality of the first choice, on a fifth kept out",
    ).write(folder)  # fmt: skip
    return scores
