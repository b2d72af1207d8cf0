"""The slides' experiment: does one model for both directions do as well as one for each?"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from pipeline import maxent
from pipeline.errors import SegueError
from pipeline.grammar.dutch import CHECKPOINT, MODELS, REVERSIBLE, Dutch
from pipeline.grammar.formalism.treebank import read_treebank
from pipeline.grammar.learning.features import (
    GENERATION,
    OTHER_FRONTING,
    PARSING,
    SUBJECT_FRONTING,
    is_guides,
    kind,
)
from pipeline.grammar.study.contexts import DIRECTIONS, Progress, Scored, cached, score_all
from pipeline.grammar.study.evaluation import SHORT
from pipeline.grammar.study.pairs import judge_pairs
from pipeline.grammar.study.training import VARIANCE, TrainingData, fingerprint, training_candidates
from pipeline.maxent.data import Floats
from pipeline.maxent.validation import resampled
from pipeline.store.cards import CARD, damaged

FORMAT, VERSION = "segue-dutch-experiment", 1
RESULTS = CHECKPOINT / "experiment.json"
CURVE = (10, 30, 100, 300, 1000)  # contexts of the scarce direction
REPEATS = 3
GRAFTED = 15
UNGUIDED = "unguided"  # the reversible ranker, trained without the guides' scores


class _Task:
    """The test candidates of one direction. All systems are scored on the same resamples: they pair up."""

    def __init__(self, contexts: Sequence[Scored], data: maxent.Dataset, longest: float) -> None:
        kept = [number for number, context in enumerate(contexts) if context.words <= longest]
        self.data = data.subset(kept)
        self.hits = np.concatenate([contexts[number].hits for number in kept])
        self.sizes = np.concatenate([contexts[number].sizes for number in kept])
        self.complete = np.concatenate([contexts[number].complete for number in kept])

    def scores(self, choices: Floats) -> Floats:
        """From 0 to 100, on the test set and then on each resample. `choices` are the chances of a pick."""
        hits, sizes = (np.add.reduceat(choices * v, self.data.starts) for v in (self.hits, self.sizes))
        return 100 * resampled(hits, sizes)

    def of(self, ranker: maxent.Ranker) -> Floats:
        return self.scores(ranker.choices(self.data))

    def table(self, rankers: Mapping[str, maxent.Ranker]) -> dict[str, Any]:
        first = np.zeros(len(self.hits))
        first[self.data.starts] = 1
        systems = {
            "random": self.of(maxent.Ranker({})),
            "search order": self.scores(first),
            **{name: self.of(rankers[name]) for name in (PARSING, GENERATION, UNGUIDED, REVERSIBLE)},
            "oracle": self.scores(self.data.best(self.data.quality)),
        }
        coverage = rankers[REVERSIBLE].choices(self.data) @ self.complete / len(self.data)
        return {
            "coverage": round(100 * float(coverage), 2),
            "candidates": round(float(self.data.sizes.mean()), 1),
            "scores": {name: _interval(scores) for name, scores in systems.items()},
            "reversible_minus": {
                name: _interval(systems[REVERSIBLE] - scores)
                for name, scores in systems.items()
                if name != REVERSIBLE
            },
            "unguided_minus_search_order": _interval(systems[UNGUIDED] - systems["search order"]),
        }


def _interval(scores: Floats) -> dict[str, float]:
    values = (scores[0], *np.percentile(scores[1:], [2.5, 97.5]))
    return asdict(maxent.Interval(*(round(float(value), 2) for value in values)))


def _curve(
    direction: str, task: _Task, training: TrainingData, dutch: Dutch, progress: Progress
) -> list[dict[str, Any]]:
    """Few contexts of one direction, alone and with all those of the other; the mean of several samples."""
    other = GENERATION if direction == PARSING else PARSING
    rows = training.rows[direction]
    orders = [np.random.default_rng(seed).permutation(rows).tolist() for seed in range(REPEATS)]
    points = {0: (task.of(maxent.Ranker({})), task.of(dutch.rankers[other]))}
    sizes = [size for size in CURVE if size < len(rows)]
    for done, size in enumerate(sizes):
        progress(f"Learning curve of {direction}", done, len(sizes))
        alone = [training.fit(order[:size]) for order in orders]
        joint = [
            training.fit(
                [*order[:size], *training.rows[other]],
                start=ranker.with_weights(dutch.rankers[other].weights),
            )
            for order, ranker in zip(orders, alone, strict=True)
        ]
        points[size] = (
            np.mean([task.of(r) for r in alone], axis=0),
            np.mean([task.of(r) for r in joint], axis=0),
        )
    points[len(rows)] = (task.of(dutch.rankers[direction]), task.of(dutch.rankers[REVERSIBLE]))
    return [
        {
            "contexts": size,
            "alone": _interval(alone),
            "with_other": _interval(both),
            "gain": _interval(both - alone),
        }
        for size, (alone, both) in points.items()
    ]


def run_experiment(train: Path, test: Path, checkpoint: Path, progress: Progress) -> dict[str, Any]:
    """Scores the checkpoint's rankers on `test`, and trains the learning curves' rankers on `train`."""
    dutch, examples, held_out = Dutch.load(checkpoint), read_treebank(train), read_treebank(test)
    try:
        trained_on = json.loads((checkpoint / CARD).read_bytes())["data"]["fingerprint"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged("grammar", checkpoint, f"{CARD} cannot be read") from error
    if trained_on != fingerprint(examples):
        raise SegueError(f"{checkpoint} was not trained on {train}; run 'segue grammar train' on it first")
    if all(len(example.tokens) > SHORT for example in held_out):
        raise SegueError(f"{test} has no sentence of up to {SHORT} words")
    training = TrainingData.of(training_candidates(examples, progress))
    inputs = [fingerprint(held_out), checkpoint / "grammar.json.gz", checkpoint / "guides.npz"]
    candidates = cached(inputs, lambda: score_all(dutch.model, held_out, "Test candidates", progress))
    every, short = {}, {}
    for d in DIRECTIONS:
        data = maxent.Dataset.of(context.context(d, dutch.associations) for context in candidates[d])
        every[d], short[d] = _Task(candidates[d], data, math.inf), _Task(candidates[d], data, SHORT)
    own = [column for column, name in enumerate(training.data.names) if not is_guides(name)]
    unguided = replace(training, data=training.data.with_features(own)).fit(training.rows[REVERSIBLE])
    rankers = {**dutch.rankers, UNGUIDED: unguided}
    words = [node.word for e in held_out for node in dutch.model.logical_form(e.tree).walk() if node.word.tag]
    grafted = {}
    for done, name in enumerate(MODELS):
        progress("Grafting", done, len(MODELS))
        grafted[name] = maxent.graft(training.data.subset(training.rows[name]), GRAFTED, variance=VARIANCE)
    return {
        "format": FORMAT,
        "version": VERSION,
        "command": f"segue grammar experiment {train.name} {test.name}",
        "lengths": {
            name: {
                "max_words": limit,
                "sentences": len(tasks[PARSING].data),
                **{direction: task.table(rankers) for direction, task in tasks.items()},
            }
            for name, limit, tasks in (("short", SHORT, short), ("all", None, every))
        },
        "curves": {d: _curve(d, short[d], training, dutch, progress) for d in DIRECTIONS},
        "features": {
            name: [{"name": f, "kind": kind(f), "weight": round(w, 3)} for f, w in ranker.weights.items()]
            for name, ranker in grafted.items()
        },
        "fronting": {
            name: {
                feature: ranker.weights.get(feature, 0.0) for feature in (SUBJECT_FRONTING, OTHER_FRONTING)
            }
            for name, ranker in dutch.rankers.items()
        },
        "minimal_pairs": judge_pairs(dutch),
        "spelled": round(100 * mean(w.form.lower() not in ("", w.lemma.lower()) for w in words), 2),
    }


def read_results(path: Path = RESULTS) -> dict[str, Any]:
    results = json.loads(path.read_bytes())
    if (results.get("format"), results.get("version")) != (FORMAT, VERSION):
        raise SegueError(f"{path} is not version {VERSION} of the Dutch experiment's results")
    return results
