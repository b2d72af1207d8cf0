"""`segue reading`: train the probe again, and measure how well and how fast responses are read."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.cli import Commands
from pipeline.cli._progress import Bars
from pipeline.errors import SegueError
from pipeline.store.paths import SHIPPED

if TYPE_CHECKING:
    from pipeline.maxent import Ranker
    from pipeline.training.reading import ReadingData


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("reading", help="measure Inspect's segmentation, or train its probe again")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    probe = actions.add_parser("probe", help="train the probe on gum/dev, answers and dialogue")
    probe.add_argument("--out", type=Path, required=True, help="the folder to write ranker/probe under")
    evaluate = actions.add_parser("evaluate", help="boundary F1, module agreement and the lklg checks")
    bench = actions.add_parser("bench", help="time and memory for segmenting Wizard responses")
    bench.add_argument("--rows", type=int, nargs="+", default=[1_000, 10_000], metavar="N")
    for action, report in ((probe, _probe), (evaluate, _evaluate), (bench, _bench)):
        action.add_argument(
            "--data", type=Path, required=True, help="the corpora's folder (docs/training.md)"
        )
        action.set_defaults(run=run, report=report)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.generator.models import Models
    from pipeline.training.reading import ReadingData

    with Bars() as bars:
        report = arguments.report(ReadingData(arguments.data, Models(), bars), arguments)
    print(json.dumps(report, indent=2))


def _ranker() -> "Ranker":
    from pipeline.maxent import Ranker

    return Ranker.load(SHIPPED / "ranker" / "weights.json")


def _probe(data: "ReadingData", arguments: argparse.Namespace) -> object:
    from pipeline.evaluation.reading import boundary_f1
    from pipeline.ranking.reading.boundaries import word_offsets
    from pipeline.training.reading import held_out, train_probe
    from pipeline.training.recipes import ANSWERS, CMU, WIZARD

    sentences, probe = data.turns("gum/dev"), train_probe(data)
    starts = [
        [start for start, p in zip(word_offsets(turn.response)[1:], found, strict=False) if p > 0.5]
        for turn, found in zip(sentences, held_out(probe, sentences), strict=True)
    ]
    card = {
        "training_data": ["GUM (Zeldes, 2017)", ANSWERS, WIZARD, CMU, "MTRAG (Katsis et al., 2025)"],
        "command": "segue reading probe --data DATA --out checkpoints",
        "seed": 0,
        "dev_scores": {"cross_validated_boundary_f1": round(boundary_f1(sentences, starts).value, 1)},
    }
    probe.save(arguments.out / "ranker" / "probe", card)
    return card


def _evaluate(data: "ReadingData", arguments: argparse.Namespace) -> object:
    from pipeline.evaluation.reading import boundary_scores, lklg_checks, styled_words, written_agreement

    ranker = _ranker()
    return {
        "boundary_f1": asdict(boundary_scores(ranker, data)),
        "module_agreement": asdict(written_agreement(data.models, ranker)),
        "styled_words": {
            name: asdict(styled_words(ranker, data, name)) for name in ("wizard/test_seen", "cmu_dog/test")
        },
        "lklg": asdict(lklg_checks(ranker, data)),
    }


def _bench(data: "ReadingData", arguments: argparse.Namespace) -> object:
    from pipeline.evaluation.reading import benchmark

    if min(arguments.rows) < 1:
        raise SegueError("--rows takes numbers above 0")
    return [asdict(timing) for timing in benchmark(_ranker(), data, arguments.rows)]
