"""`segue import`: turn a corpus's public release into Segue's turn files."""

import argparse
import gzip
from pathlib import Path

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.store.files import write_whole


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "import", help="turn the release of CMU_DoG or Wizard of Wikipedia into turns"
    )
    parser.add_argument("corpus", choices=("cmu_dog", "wizard"))
    parser.add_argument("release", type=Path, help="the release: its folder, or a tar or zip archive")
    parser.add_argument("--out", type=Path, default=Path("data"), help="writes OUT/CORPUS/SPLIT.jsonl.gz")
    parser.add_argument("--replace", action="store_true", help="overwrite files that are there already")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.training import releases
    from pipeline.turns.writing import json_lines

    read = releases.cmu_dog if arguments.corpus == "cmu_dog" else releases.wizard
    folder = arguments.out / arguments.corpus
    files = {folder / f"{split}.jsonl.gz": turns for split, turns in read(arguments.release).items()}
    if not arguments.replace and (taken := next((path for path in files if path.exists()), None)):
        raise SegueError(f"{taken} is there already: choose another --out, or pass --replace")
    for path, turns in files.items():
        rows = [
            {"id": t.id, "context": t.context, "knowledge": t.knowledge, "response": t.response, **t.extra}
            for t in turns
        ]
        write_whole(path, gzip.compress(json_lines(rows), mtime=0))
        print(f"{path}: {len(turns):,} turns")
