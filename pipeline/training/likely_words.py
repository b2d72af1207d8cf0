"""Training the model of which words a person would use, on people's responses."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import correlation

from pipeline.maxent import Context, Derivation, Ranker, train
from pipeline.ranking.writing import likely_words
from pipeline.ranking.writing.likely_words import Prompt, expected_f1, uses
from pipeline.store.cards import Card
from pipeline.text.measures import f1
from pipeline.training.corpora import Corpora
from pipeline.training.recipes import CMU, WIZARD
from pipeline.turns import Turn

TURNS = 2500


def word_contexts(turns: Sequence[Turn], factual: bool) -> Iterator[Context]:
    for turn in turns:
        prompt, said = Prompt(turn, factual), set(uses([turn.response]))
        for use in prompt.words():
            yield Context([Derivation(prompt.features(use), use in said), Derivation({}, 0.5)])


def train_likely_words(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    (folder := out / likely_words.FOLDER.name).mkdir(parents=True, exist_ok=True)
    scores = {}
    for factual, data in ((True, "wizard"), (False, "cmu_dog")):
        turns = random.Random(corpora.seed).sample(corpora.turns(f"{data}/train"), TURNS)
        model = train(word_contexts(turns, factual), variance=10, tolerance=1e-6)
        rounded = Ranker({name: round(weight, 3) for name, weight in model.weights.items()})
        rounded.save(folder / likely_words.FILES[factual])
        scores[f"{data}_correlation"] = _correlation(corpora.turns(f"{data}/dev")[:300], factual, model)
    Card.of(
        "words", training_data=[WIZARD, CMU], command=command, seed=corpora.seed, dev_scores=scores
    ).write(folder)
    return scores


def _correlation(turns: Sequence[Turn], factual: bool, model: Ranker) -> float:
    """Between the expected and the real F1 of the knowledge and of the next five turns' responses."""
    expected, real = [], []
    for number, turn in enumerate(turns, 1):
        texts = [*turn.knowledge[:factual], *(other.response for other in turns[number : number + 5])]
        expected += expected_f1(texts, Prompt(turn, factual), model)
        real += [f1(text, turn.response) for text in texts]
    return round(correlation(expected, real), 3)
