"""`segue results`: run the experiments behind the Results page again."""

import argparse
from pathlib import Path

from pipeline.cli import Commands
from pipeline.cli._progress import Bars
from pipeline.errors import SegueError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("results", help="make the Results page's files again")
    parser.add_argument("names", nargs="*", metavar="EXPERIMENT", help="default: all (docs/results.md)")
    parser.add_argument("--data", type=Path, required=True, help="the corpora's folder (docs/training.md)")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write the files in")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every sample's size")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.evaluation import experiments
    from pipeline.training.corpora import Corpora

    if unknown := set(arguments.names) - set(experiments.EXPERIMENTS):
        raise SegueError(
            f"there is no experiment {min(unknown)!r}; choose from {', '.join(experiments.EXPERIMENTS)}"
        )
    if not 0 < arguments.scale <= 100:
        raise SegueError("--scale must be above 0, and at most 100")
    with Bars() as bars:
        lab = experiments.Laboratory(Corpora(arguments.data, progress=bars), arguments.scale)
        for name in arguments.names or experiments.EXPERIMENTS:
            experiments.run(name, lab).save(arguments.out)
            print(arguments.out / f"{name}.json", flush=True)
