"""Training the knowledge selector to pick the sentence with the highest F1 against the response."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.generator.checkpoints import FORMAT_VERSION
from pipeline.generator.models import Models
from pipeline.knowledge import selection
from pipeline.maxent import Context, Derivation, train
from pipeline.pretrained.classifier import Classifier
from pipeline.pretrained.hub import RELEVANCE
from pipeline.text.measures import f1, keeps_a_fact
from pipeline.text.sentences import sentences
from pipeline.training import sheets
from pipeline.training.corpora import Corpora, sentences_of_conversation
from pipeline.training.recipes import CMU, SHEETS, WIZARD
from pipeline.turns import Turn


def turns_with_candidates(corpora: Corpora, split: str, size: int) -> Iterator[Turn]:
    """Wizard has no candidates here, so its turns get their conversation's sentences and two strangers."""
    rng = random.Random(f"{split} {corpora.seed}")
    wizard = corpora.turns(f"wizard/{split}")
    pool = [sentence for turn in wizard for sentence in turn.knowledge]
    usable = [
        pair for pair in zip(wizard, sentences_of_conversation(wizard), strict=True) if pair[0].knowledge
    ]
    for turn, others in rng.sample(usable, 2 * size):
        texts = [*turn.knowledge, *others, *rng.sample(pool, 2)]
        yield Turn(turn.context, tuple(rng.sample(texts, len(texts))), turn.response)
    films = rng.sample(corpora.turns(f"cmu_dog/{split}"), 6 * size)
    yield from [turn for turn in films if keeps_a_fact(turn.response, turn)][: size // 2]
    for sheet in (sheets.sheet(rng) for _ in range(size)):
        yield Turn(sheet.fact.turn.context, sheet.lines, sheet.fact.turn.knowledge[0])


def contexts_of(turns: Sequence[Turn], relevance: Classifier, corpora: Corpora) -> list[Context]:
    contexts: list[Context] = []
    for turn in turns:
        texts = sentences(turn.knowledge)
        features = selection.candidates(texts, turn.context, relevance)
        contexts.append(
            Context([Derivation(own, f1(texts[i], turn.response)) for i, own in features.items()])
        )
        corpora.progress("Scoring sentences", len(contexts), len(turns))
    return contexts


def train_selector(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    relevance = Models().classifier(RELEVANCE.name)
    training, dev = (
        contexts_of(list(turns_with_candidates(corpora, split, size)), relevance, corpora)
        for split, size in (("train", 300), ("dev", 60))
    )
    ranker = train(training)
    hits = chance = 0.0
    for context in dev:
        best = max(context.derivations, key=lambda derivation: derivation.quality)
        hits += max(context.derivations, key=lambda derivation: ranker.score(derivation.features)) is best
        chance += 1 / len(context.derivations)
    scores = {
        "turns": len(dev),
        "accuracy": round(100 * hits / len(dev), 1),
        "chance": round(100 * chance / len(dev), 1),
    }
    card = {
        "format_version": FORMAT_VERSION, "kind": "selector", "base_model": RELEVANCE.name,
        "revision": RELEVANCE.revision, "training_data": [WIZARD, CMU, SHEETS], "command": command,
        "seed": corpora.seed, "dev_scores": scores,
    }  # fmt: skip
    folder = out / selection.WEIGHTS.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    ranker.save(folder / selection.WEIGHTS.name)
    (folder / "card.json").write_text(json.dumps(card, indent=2) + "\n")
    return scores
