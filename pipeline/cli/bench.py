"""`segue bench`: Segue's speed beside transformers' and CTranslate2's, and a whole class on one server."""

import argparse
import json
import platform
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.turns import DEFAULT_STRUCTURE, read_turns

LIBRARIES = ("torch", "onnxruntime", "transformers", "ctranslate2")
CLICKS = 5  # of each visitor
RACES = {
    "seconds": "One reply",
    "first_word": "First word",
    "batch_of_3": "Batch of 3",
    "batch_of_24": "Batch of 24",
}
WAITS = {
    "median_wait": "Median wait",
    "longest_wait": "Longest wait",
    "longest_first_words": "Longest wait for first words",
}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="measure speed and memory (docs/speed.md)")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="turns; default: built-in ones")
    parser.add_argument(
        "--threads", type=int, metavar="N", help="for every runtime; default: one for each core"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--quick", action="store_true", help="a short run, with rougher and fewer figures")
    room = parser.add_argument_group("a class on one server")
    room.add_argument("--classroom", action="store_true", help="start a server, and measure that instead")
    room.add_argument("--visitors", type=int, default=30, metavar="N", help="default: %(default)s")
    room.add_argument("--requests", type=int, default=1000, metavar="N", help="in all; default: %(default)s")
    room.add_argument("--port", type=int, default=8604, metavar="N", help="default: %(default)s")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    for name, most in (("threads", 256), ("visitors", 200), ("requests", 8000), ("port", 65535)):
        if (value := getattr(arguments, name)) is not None and not 1 <= value <= most:
            raise SegueError(f"--{name} is from 1 to {most}, not {value}")
    if arguments.classroom and arguments.file:
        raise SegueError("--classroom makes its own requests, and takes no FILE")
    if not arguments.classroom and find_spec("ctranslate2") is None:
        raise SegueError('the benchmark needs ctranslate2: in Segue\'s folder, run pip install ".[bench]"')

    import torch

    threads = arguments.threads or torch.get_num_threads()
    torch.set_num_threads(threads)
    figures = (_classroom if arguments.classroom else _speed)(arguments, threads)
    figures |= {"threads": threads, "machine": f"{platform.system()} {platform.machine()}"}
    table = _class_table if arguments.classroom else _speed_table
    print(json.dumps(figures) if arguments.json else "\n".join(table(figures)))


def _speed(arguments: argparse.Namespace, threads: int) -> dict[str, Any]:
    from pipeline.benchmark import footprint, inputs, rivals, timing
    from pipeline.cli._progress import Bars
    from pipeline.generator.checkpoints import family_of
    from pipeline.generator.models import Models
    from pipeline.pretrained import hub

    turns = inputs.spread(read_turns(arguments.file)) if arguments.file else inputs.built_in()
    with Bars() as bars:
        bars("Loading", 0, 1)
        for model in hub.SERVING:
            model.folder()  # a download is no part of start-up
        base = family_of(DEFAULT_STRUCTURE, timing.STYLES).model
        loaded = rivals.load(base, threads)
        figures = asdict(timing.measure(Models(), loaded, turns, partial(bars, "Timing"), arguments.quick))
        if not arguments.quick:
            bars("Starting afresh", 0, 1)
            figures["first_start"], figures["start"] = map(asdict, footprint.starts(threads))
            bars("Starting afresh", 1, 1)
    return figures | {
        "base": base.name,
        "inputs": arguments.file.name if arguments.file else "built-in, model-written",
        "versions": {name: version(name) for name in LIBRARIES},
    }


def _classroom(arguments: argparse.Namespace, threads: int) -> dict[str, Any]:
    from pipeline.benchmark import classroom
    from pipeline.cli._progress import Bars

    with Bars() as bars:
        clicks, requests = (1, 0) if arguments.quick else (CLICKS, arguments.requests)
        return asdict(classroom.run(arguments.visitors, clicks, requests, arguments.port, threads, bars))


def _speed_table(figures: dict[str, Any]) -> list[str]:
    lines = [f"{'Seconds':<26}{'Segue':>8}{'transformers':>20}{'CTranslate2':>20}"]
    for key, label in RACES.items():
        own, *others = figures[key].values()
        lines.append(f"{label:<26}{own:8.3f}" + "".join(f"{s:11.3f} ({own / s:5.2f}x)" for s in others))
    for key, label in (
        ("compare_click", "Compare click"),
        ("compare_first_words", "  its drafts' first words"),
    ):
        share = figures[key] / figures["seconds"]["transformers"]
        lines.append(f"{label:<26}{figures[key]:8.3f}   {share:.2f}x transformers' one reply")
    for key, label in (("start", "Start to first click"), ("first_start", "  the first time ever")):
        if start := figures.get(key):
            lines.append(f"{label:<26}{start['seconds']:8.1f}   peak {start['peak_megabytes']:,.0f} MB")
    return [
        *lines,
        "",
        "In brackets: Segue's time over theirs.",
        f"Base model: {figures['base']}.",
        f"Inputs: {figures['inputs']}; {figures['reply_tokens']:.1f} tokens a reply.",
        f"Threads: {figures['threads']}; {figures['machine']}; "
        + ", ".join(f"{name} {number}" for name, number in figures["versions"].items()),
    ]


def _class_table(figures: dict[str, Any]) -> list[str]:
    memory = ", ".join(f"{size:,.0f} after {count:,}" for count, size in figures["megabytes_after"].items())
    return [
        "{visitors} visitors: {answered} of {asked} requests answered".format_map(figures),
        "A lone click: {lone_click:.1f} s".format_map(figures),
        *(
            f"{label}: {figures[key]:.1f} s, or {figures[key] / figures['lone_click']:.1f} lone clicks"
            for key, label in WAITS.items()
        ),
        "Answers with their own price: {with_own_price}; with another's: {with_anothers_price}".format_map(
            figures
        ),
        "Written again alone: {written_again}, of which {differed} differed".format_map(figures),
        f"Server memory in MB: {memory} requests; peak {figures['peak_megabytes']:,.0f}",
        "Threads: {threads}; {machine}".format_map(figures),
    ]
