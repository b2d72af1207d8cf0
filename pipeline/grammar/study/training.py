"""From a treebank to a checkpoint: induce the grammar, collect candidates, train the three rankers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from pipeline import maxent
from pipeline.errors import SegueError
from pipeline.grammar.charts.outline import Outline, Outliner
from pipeline.grammar.dutch import MODELS, REVERSIBLE, Dutch
from pipeline.grammar.formalism.treebank import Example, read_treebank
from pipeline.grammar.learning.associations import Associations
from pipeline.grammar.learning.induction import gold_derivations, induce_rules
from pipeline.grammar.learning.model import VERSION, Model
from pipeline.grammar.study.contexts import DIRECTIONS, Progress, Scored, cached, score_all
from pipeline.grammar.study.evaluation import SHORT, evaluate
from pipeline.store.cards import Card

GOLD = "gold"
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
        folds = [associations(candidates, fold) for fold in range(FOLDS)]
        useful = [
            (direction, scored, folds[fold])
            for direction in DIRECTIONS
            for fold in range(FOLDS)
            for scored in candidates[f"{direction} {fold}"]
            if max(scored.qualities) > min(scored.qualities) + 1e-9
        ]
        data = maxent.Dataset.of(scored.context(d, counted) for d, scored, counted in useful).centred()
        data = data.with_features(np.flatnonzero(data.relevance() >= MIN_CONTEXTS))
        first = sum(direction == DIRECTIONS[0] for direction, *_ in useful)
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
            self.data.subset(rows),
            variance=VARIANCE,
            min_contexts=MIN_CONTEXTS,
            tolerance=1e-6,
            start=start,
            scaled=True,
        )
        return maxent.Ranker({name: round(w, 3) for name, w in ranker.weights.items() if abs(w) >= 0.005})


def training_candidates(examples: Sequence[Example], progress: Progress) -> Mapping[str, list[Scored]]:
    """Candidates for each sentence from a model that never saw it, so that they are as flawed as in use.

    They are listed by direction and fold; under GOLD is each sentence's gold derivation.
    """

    def compute() -> dict[str, list[Scored]]:
        progress("Inducing the rules", 0, 1)
        derivations = gold_derivations(examples)
        rules = induce_rules(derivations)
        results = {
            GOLD: [
                Scored(len(e.tokens), [Outline(Outliner(e.tokens).phrases(d) if d else [], {})], [], [], [])
                for e, d in zip(examples, derivations, strict=True)
            ]
        }
        for fold in range(FOLDS):
            progress("Training the guides of the folds", fold, FOLDS)
            folds = [_fold(number, len(example.tokens)) for number, example in enumerate(examples)]
            model = Model.fit([e for e, its in zip(examples, folds, strict=True) if its != fold], rules)
            held_out = [e for e, its in zip(examples, folds, strict=True) if its == fold]
            found = score_all(model, held_out, f"Candidates of fold {fold + 1}", progress)
            results |= {f"{direction} {fold}": found[direction] for direction in DIRECTIONS}
        return results

    return cached([fingerprint(examples), FOLDS, LONGEST], compute)


def fingerprint(examples: Sequence[Example]) -> str:
    return hashlib.sha256(repr([(example.text, example.tree) for example in examples]).encode()).hexdigest()


def _fold(number: int, words: int) -> int:
    """A long sentence is in no fold, so the guides of every fold learn from it."""
    return number % FOLDS if words <= LONGEST else -1


def associations(candidates: Mapping[str, list[Scored]], without: int | None = None) -> Associations:
    """Counted in the gold derivations, but for those of one fold."""
    kept = (gold for i, gold in enumerate(candidates[GOLD]) if _fold(i, gold.words) != without)
    return Associations.fit(phrase for gold in kept for phrase in gold.outlines[0].phrases)


def train(treebank: Path, dev: Path, out: Path, progress: Progress) -> Dutch:
    """Writes a checkpoint, with a card that says how it was made and how it does on `dev`."""
    examples, held_out = read_treebank(treebank), read_treebank(dev)
    if len(examples) < FEWEST_TREES:
        raise SegueError(f"{treebank} has {len(examples)} trees, and training needs {FEWEST_TREES}")
    out.mkdir(parents=True, exist_ok=True)
    candidates = training_candidates(examples, progress)
    data = TrainingData.of(candidates)
    rankers = {}
    for done, name in enumerate(MODELS):
        progress("Training the rankers", done, len(MODELS))
        rankers[name] = data.fit(data.rows[name])
    progress("Training the guides", 0, 1)
    model = Model.fit(examples, induce_rules(gold_derivations(examples)))
    dutch = Dutch(model, rankers, associations(candidates))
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
