"""`segue teach`: train a style or a structure from examples, and move taught ones between computers."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.teaching.samples import SAMPLES, sample_turns
from pipeline.turns import DEFAULT_STRUCTURE, open_table, turns_of

if TYPE_CHECKING:
    from pipeline.teaching.reports import Report

KINDS = ("style", "structure")


def add_commands(commands: Commands) -> None:
    teach = commands.add_parser("teach", help="teach a style or a structure from your own examples")
    actions = teach.add_subparsers(metavar="ACTION", required=True)
    for kind in KINDS:
        parser = actions.add_parser(kind, help=f"train a {kind}")
        parser.add_argument("name", metavar="NAME")
        source = parser.add_mutually_exclusive_group(required=kind == "structure")
        source.add_argument("file", nargs="?", type=Path, metavar="FILE", help="turns with responses")
        samples = [name for name, own in SAMPLES.items() if own == kind]
        source.add_argument("--sample", choices=samples, help="model-written examples, in place of FILE")
        if kind == "style":
            parser.add_argument("--classifier", default="", metavar="MODEL", help="FILE is then optional")
            parser.add_argument("--label", default="", help="the classifier's label for the style")
        parser.add_argument(
            "--parent", default=DEFAULT_STRUCTURE, metavar="STRUCTURE", help="default: %(default)s"
        )
        parser.add_argument("--effort", type=float, default=1.0, help="multiplies the training steps")
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        parser.add_argument("--replace", action="store_true", help="overwrite a taught one of this name")
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
        parser.set_defaults(run=_train, kind=kind, classifier="", label="")

    actions.add_parser("list", help="list what has been taught").set_defaults(run=_list)
    export, remove = (
        actions.add_parser("export", help="save as a zip"),
        actions.add_parser("remove", help="delete"),
    )
    for parser, run in ((export, _export), (remove, _remove)):
        parser.add_argument("kind", choices=KINDS)
        parser.add_argument("name", metavar="NAME")
        parser.set_defaults(run=run)
    export.add_argument("zip", type=Path, metavar="ZIP", help="a file that does not exist yet")

    load = actions.add_parser("load", help="install an exported zip")
    load.add_argument("zip", type=Path, metavar="ZIP")
    load.add_argument("--name", help="default: the name that it was exported under")
    load.add_argument("--replace", action="store_true", help="overwrite a taught one of this name")
    load.add_argument("--keep-classifier", action="store_true", help="let it fetch the model that it names")
    load.set_defaults(run=_load)

    measure = actions.add_parser("measure", help="teach three trial styles, and see how well they answer")
    measure.add_argument("--turns", type=int, default=60, metavar="N", help="default: %(default)s")
    measure.add_argument("--out", type=Path, metavar="JSON", help="also save the intervals and every reply")
    measure.set_defaults(run=_measure)


def _train(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.teaching.assignments import Assignment
    from pipeline.teaching.teacher import teach

    if arguments.sample:
        turns = sample_turns(arguments.sample)
    elif not arguments.file:
        if not arguments.classifier:
            raise SegueError("a style needs a FILE, a --sample or a --classifier")
        turns = ()
    else:
        found = turns_of(open_table(arguments.file), need_response=True)
        if found.bad_rows:
            raise SegueError(f"{arguments.file.name}, {found.bad_rows[0]}")
        turns = found.turns
    options = "kind", "name", "parent", "classifier", "label", "effort", "seed", "replace"
    assignment = Assignment(turns=turns, **{key: getattr(arguments, key) for key in options}).checked()
    if len(assignment.turns) < len(turns):
        print(f"Using {len(assignment.turns)} of the {len(turns)} turns (docs/teach.md).", file=sys.stderr)
    with Bars() as bars:
        report = teach(assignment, lambda stage, done, total: bars(stage, done, total) if total else None)
    print(json.dumps(asdict(report)) if arguments.json else _summary(report))


def _summary(report: "Report") -> str:
    lines = [
        f"Taught the {report.kind} '{report.name}' from {report.trained_on} examples. "
        f"Use it with --{report.kind} {report.name}.",
        f"\nOn {report.figures['after'].turns} turns kept out of the training (pklg and lklg by similarity):",
        f"{'':9}  pklg  lklg  words  segments  keeps a fact",
    ]
    for who, f in report.figures.items():
        lines.append(
            f"{who:9}{f.pklg:6.2f}{f.lklg:6.2f}{f.words:7.1f}{f.segments:10.1f}{f.keeps_a_fact:14.0%}"
        )
    for trial in report.trials[:5]:
        replies = {"before:": trial.before, "after:": trial.after, "unchosen:": trial.unchosen}
        lines += ["", *(f"{who:10}{reply.text}" for who, reply in replies.items() if reply)]
    return "\n".join(lines)


def _measure(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.evaluation.taught import taught
    from pipeline.generator.models import Models
    from pipeline.store.files import write_whole

    if arguments.turns < 2:
        raise SegueError("--turns must be 2 or more")
    with Bars() as bars:
        outcomes = list(taught(Models(), arguments.turns, bars))
    measures = [f"{name.replace('_', ' ')} %" for name in outcomes[0].figures]
    print(f"On {len(outcomes[0].replies)} turns of answers/test:\n{'':16}", *measures, sep="  ")
    for own in outcomes:
        cells = (f"{f.value:{len(name)}.0f}" for name, f in zip(measures, own.figures.values(), strict=True))
        print(f"{own.style:8}{own.decoding:8}", *cells, sep="  ")
    if arguments.out:
        write_whole(arguments.out, json.dumps([asdict(own) for own in outcomes], indent=1))


def _list(arguments: argparse.Namespace) -> None:
    from pipeline.generator import checkpoints

    for checkpoint in (*checkpoints.taught("style").values(), *checkpoints.taught("structure").values()):
        print(checkpoint.kind, checkpoint.name, checkpoint.folder, sep="\t")


def _export(arguments: argparse.Namespace) -> None:
    from pipeline.generator import checkpoints
    from pipeline.teaching.archives import pack

    data = pack(checkpoints.find(arguments.kind, arguments.name))
    file = arguments.zip.open("xb")
    try:
        with file:
            file.write(data)
    except OSError:
        arguments.zip.unlink()
        raise


def _remove(arguments: argparse.Namespace) -> None:
    from pipeline.generator import checkpoints

    checkpoints.remove(arguments.kind, arguments.name)


def _load(arguments: argparse.Namespace) -> None:
    from pipeline.teaching.archives import LARGEST, unpack

    with arguments.zip.open("rb") as file:
        archive = unpack(data := file.read(LARGEST + 1))

    from pipeline.api import Segue

    keep = arguments.keep_classifier
    name = Segue().load(data, name=arguments.name, replace=arguments.replace, keep_classifier=keep)
    print(f"Loaded the {archive.kind} '{name}'.")
    if archive.foreign_classifier and not keep:
        note = f"It ranks without its classifier, {archive.foreign_classifier!r}: see --keep-classifier."
        print(note, file=sys.stderr)
