"""Conditional maximum-entropy ranking over sparse, named features. It knows no language.

parsing = [Context((Derivation({"subject first": 1}, quality=1), Derivation({"object first": 1})))]
ranker = train(parsing + generation)  # both directions, one weight per feature
ranker.probabilities([{"subject first": 1}, {"object first": 1}])
ranker.explain(winner, runner_up)
"""

from pipeline.maxent.data import Context, Dataset, Derivation, Features
from pipeline.maxent.events import read_events
from pipeline.maxent.grafting import graft
from pipeline.maxent.ranker import Contribution, Ranker
from pipeline.maxent.training import train
from pipeline.maxent.validation import Interval, Validation, bootstrap, cross_validate

__all__ = [
    "Context",
    "Contribution",
    "Dataset",
    "Derivation",
    "Features",
    "Interval",
    "Ranker",
    "Validation",
    "bootstrap",
    "cross_validate",
    "graft",
    "read_events",
    "train",
]
