"""`segue evaluate`: write a reply to each turn of a file, and measure them."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from pipeline.cli import Commands
from pipeline.cli.generate import add_controls, controls_of
from pipeline.decoding.replies import Request
from pipeline.errors import SegueError
from pipeline.evaluation.tables import LABELS
from pipeline.turns import PLAIN, read_turns


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure the replies to a file of turns")
    parser.add_argument("file", type=Path, metavar="FILE", help="turns; F1 needs their responses")
    parser.add_argument(
        "--style", action="append", metavar="NAME", help="repeat it for several; default: plain"
    )
    add_controls(parser)
    parser.add_argument("--sample", type=int, metavar="N", help="use N random turns")
    parser.add_argument("--with-knowledge", action="store_true", help="skip the turns that have no knowledge")
    parser.add_argument("--json", action="store_true")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    from pipeline.evaluation import writing
    from pipeline.evaluation.judges import Judges
    from pipeline.generator.models import Models
    from pipeline.replying import shipped_ranker
    from pipeline.training.bulk import finished_attempts

    turns = writing.sample(read_turns(arguments.file), arguments.sample, arguments.with_knowledge)
    if not turns or (arguments.sample or 0) < 0:
        raise SegueError(f"no turn of {arguments.file} is left to evaluate")
    styles, controls = tuple(arguments.style or [PLAIN]), controls_of(arguments)
    models, judges = Models(fast=not arguments.float), Judges()
    attempts = finished_attempts(models, [Request(turn, styles, controls) for turn in turns])
    rows = [
        attempt.replies(shipped_ranker(models)) for attempt in tqdm(attempts, total=len(turns), disable=None)
    ]
    columns = dict(zip(styles, zip(*rows, strict=True), strict=True))
    figures = {style: writing.score(turns, replies, judges.of(style)) for style, replies in columns.items()}
    floors = {
        name: own["f1"].value
        for name, own in writing.floors(turns, columns[styles[0]]).items()
        if "f1" in own
    }

    if arguments.json:
        plain = {
            style: {name: asdict(figure) for name, figure in own.items()} for style, own in figures.items()
        }
        print(
            json.dumps(
                {"turns": len(turns), "controls": asdict(controls), "styles": plain, "f1_floors": floors}
            )
        )
        return
    for style, own in figures.items():
        print(f"{style}: {len(turns)} turns, {controls.structure}, {controls.decoding} (95% intervals)")
        for name, figure in own.items():
            interval = "" if figure.low is None else f"  ({figure.low:.2f} to {figure.high:.2f})"
            print(f"  {LABELS[name]:<22}{figure.value:>7.2f}{interval}")
    for name, value in floors.items():
        print(f"F1 floor: {name}, {value:.2f}")
