"""From a treebank to a checkpoint: induce the grammar, collect candidates, train the three rankers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from pipeline import maxent
from pipeline.errors import SegueError
from pipeline.grammar.dutch import MODELS, REVERSIBLE, Dutch
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.rules import Rule
from pipeline.grammar.formalism.treebank import Example, read_treebank
from pipeline.grammar.learning.induction import induce_rules
from pipeline.grammar.learning.model import VERSION, Model
from pipeline.grammar.study.contexts import DIRECTIONS, Progress, Scored, cached, score_all
from pipeline.grammar.study.evaluation import SHORT, evaluate
from pipeline.store.cards import Card

FOLDS = 2
LONGEST = 15  # words; longer sentences shape the grammar and the guides, but not the rankers
VARIANCE = 0.1
MIN_CONTEXTS = 3
FEWEST_TREES = 20
CREDIT = (
    "Induced from the Alpino treebank (van der Beek, Bouma, Malouf and van Noord, 2002; University of "
    "Groningen; LGPL-2.1 or later). Method: de Kok, Plank and van Noord, ACL 2011."
)


@dataclass(frozen=True)
class TrainingData:
    """The informative contexts of both directions, compiled once."""

    data: maxent.Dataset
    rows: Mapping[str, range]  # the contexts of each direction

    @classmethod
    def of(cls, candidates: Mapping[str, list[Scored]]) -> "TrainingData":
        useful = [
            (d, s) for d in DIRECTIONS for s in candidates[d] if max(s.qualities) > min(s.qualities) + 1e-9
        ]
        data = maxent.Dataset.of(scored.context(direction) for direction, scored in useful).centred()
        data = data.with_features(np.flatnonzero(data.relevance() >= MIN_CONTEXTS))
        first = sum(direction == DIRECTIONS[0] for direction, _ in useful)
        return cls(
            data,
            {
                DIRECTIONS[0]: range(first),
                DIRECTIONS[1]: range(first, len(useful)),
                REVERSIBLE: range(len(useful)),
            },
        )

    def fit(self, rows: Sequence[int], start: maxent.Ranker | None = None) -> maxent.Ranker:
        """Weights are rounded as they are stored, so that every figure is of the weights that ship."""
        ranker = maxent.train(
            self.data.subset(rows), variance=VARIANCE, min_contexts=MIN_CONTEXTS, tolerance=1e-6, start=start
        )
        return maxent.Ranker({name: round(w, 3) for name, w in ranker.weights.items() if abs(w) >= 0.005})


def training_candidates(examples: Sequence[Example], progress: Progress) -> Mapping[str, list[Scored]]:
    """Candidates for each sentence from a model that never saw it, so that they are as flawed as in use."""

    def compute() -> dict[str, list[Scored]]:
        rules = _rules(examples, progress)
        results: dict[str, list[Scored]] = {direction: [] for direction in DIRECTIONS}
        for fold in range(FOLDS):
            progress("Training the guides of the folds", fold, FOLDS)
            model = Model.fit([example for i, example in enumerate(examples) if i % FOLDS != fold], rules)
            held_out = [example for example in examples[fold::FOLDS] if len(example.tokens) <= LONGEST]
            for direction, scored in score_all(
                model, held_out, f"Candidates of fold {fold + 1}", progress
            ).items():
                results[direction] += scored
        return results

    return cached([fingerprint(examples), FOLDS, LONGEST], compute)


def fingerprint(examples: Sequence[Example]) -> str:
    return hashlib.sha256(repr([(example.text, example.tree) for example in examples]).encode()).hexdigest()


def _rules(examples: Sequence[Example], progress: Progress) -> dict[Rule, int]:
    progress("Inducing the rules", 0, 1)
    return induce_rules(examples, Lexicon.induce(examples))


def train(treebank: Path, dev: Path, out: Path, progress: Progress) -> Dutch:
    """Writes a checkpoint, with a card that says how it was made and how it does on `dev`."""
    examples, held_out = read_treebank(treebank), read_treebank(dev)
    if len(examples) < FEWEST_TREES:
        raise SegueError(f"{treebank} has {len(examples)} trees, and training needs {FEWEST_TREES}")
    out.mkdir(parents=True, exist_ok=True)
    data = TrainingData.of(training_candidates(examples, progress))
    rankers = {}
    for done, name in enumerate(MODELS):
        progress("Training the rankers", done, len(MODELS))
        rankers[name] = data.fit(data.rows[name])
    dutch = Dutch(Model.fit(examples, _rules(examples, progress)), rankers)
    dutch.save(out)
    short = [example for example in held_out if len(example.tokens) <= SHORT]
    card = {
        "data": {"file": treebank.name, "sentences": len(examples), "fingerprint": fingerprint(examples)},
        "command": f"segue grammar train {treebank.name} --dev {dev.name} --out {out.name}",
        "seed": 0,
        "settings": {"folds": FOLDS, "longest": LONGEST, "variance": VARIANCE, "min_contexts": MIN_CONTEXTS},
        "rules": len(dutch.model.grammar.counts or {}),
        "word_forms": len(dutch.model.lexicon.entries),
        "contexts": {direction: len(data.rows[direction]) for direction in DIRECTIONS},
        "weights": {name: len(ranker.weights) for name, ranker in rankers.items()},
        "dev": {"max_words": SHORT, **asdict(evaluate(dutch, short or held_out, REVERSIBLE, progress))},
        "credit": CREDIT,
    }
    Card.of("grammar", None, VERSION, **card).write(out)
    return dutch
