"""`segue maxent`: train a ranker on a TADM event file and report how it does on held-out contexts."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from pipeline.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("maxent", help="train and cross-validate a ranker on a TADM event file")
    parser.add_argument("events", type=Path, help="a TADM event file, gzipped or not")
    parser.add_argument("--names", type=Path, metavar="FILE", help="the features' names, as 'id|name' lines")
    parser.add_argument("--variance", type=float, default=1.0, help="of the Gaussian prior (default 1)")
    parser.add_argument("--graft", type=int, metavar="N", help="select at most N features by grafting")
    parser.add_argument("--folds", type=int, default=10, help="of the cross-validation (default 10)")
    parser.add_argument("--seed", type=int, default=0, help="of the folds and the intervals (default 0)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the weights, trained on every context")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.maxent import Dataset, Ranker, cross_validate, graft, read_events, train

    def fit(data: Dataset) -> Ranker:
        if arguments.graft is None:
            return train(data, variance=arguments.variance, tolerance=1e-7)
        return graft(data, arguments.graft, variance=arguments.variance, step=1 + arguments.graft // 50)

    data = Dataset.of(read_events(arguments.events, arguments.names))
    result = cross_validate(data, fit, folds=arguments.folds, seed=abs(arguments.seed))
    ranker = fit(data)
    if arguments.out:
        ranker.save(arguments.out)
    weights = list(ranker.weights.items())
    top = (weights if arguments.graft else sorted(weights, key=lambda item: -abs(item[1])))[:10]
    if arguments.json:
        print(json.dumps({**asdict(result), "features": len(weights), "top_features": dict(top)}))
        return
    accuracy, quality = result.accuracy, result.quality
    print(f"{len(data)} contexts ({result.contexts} with a preference), {len(data.quality)} events")
    print(f"{len(weights)} of {len(data.names)} features weighted; {result.folds}-fold cross-validation:")
    print(
        f"  accuracy {accuracy.value:.1%} (95% interval {accuracy.low:.1%} to {accuracy.high:.1%});"
        f" random {result.random_accuracy:.1%}"
    )
    print(
        f"  quality  {quality.value:.3f} (95% interval {quality.low:.3f} to {quality.high:.3f});"
        f" random {result.random_quality:.3f}, oracle {result.oracle_quality:.3f}"
    )
    print("First features selected:" if arguments.graft else "Largest weights:")
    for name, weight in top:
        print(f"  {weight:+.3f}  {name}")
