"""`segue segment`: divide each response of a file into segments, with their modules."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.inspection import exports
from pipeline.inspection.results import Segmented
from pipeline.inspection.sources import Source, gather
from pipeline.turns import open_table
from pipeline.turns.columns import FIELDS, listing, map_columns

_EXPORTS = {".jsonl": exports.to_json_lines, ".csv": exports.to_csv}
_PROBLEMS_SHOWN = 20


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("segment", help="find the segments and modules of anyone's responses")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="responses (docs/files.md)")
    for field in FIELDS:
        parser.add_argument(f"--{field}-column", metavar="NAME", help="where it has no usual name")
    parser.add_argument("--sample", type=int, metavar="N", help="only N rows, drawn at random")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the sample")
    parser.add_argument("--group-by", metavar="COLUMN", help="compare this column's groups in the summary")
    parser.add_argument("--export", type=Path, metavar="FILE", help="a .jsonl or .csv that Inspect can open")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each turn")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    chosen = {field: name for field in FIELDS if (name := getattr(arguments, f"{field}_column"))}
    sources = [Source(open_table(path), chosen) for path in arguments.files]
    for source in sources:
        if source.table.columns and "response" not in map_columns(source.table.columns, chosen):
            raise SegueError(
                f"{source.table.name} has no response column (name it with --response-column); "
                + listing(source.table.columns)
            )
    material = gather(sources)
    turns = (item.turn if isinstance(item, Segmented) else item for item in material.items)
    if arguments.group_by and not any(arguments.group_by in turn.extra for turn in turns):
        raise SegueError(f"there is no further column {arguments.group_by!r} to group by")
    if arguments.export:
        _check_export(arguments.export, arguments.files)
    if arguments.sample is not None:
        if arguments.sample < 1:
            raise SegueError("--sample takes a number above 0")
        material = material.sample(arguments.sample, arguments.seed)
    _tell_what_was_read(sources, material.problems)

    from tqdm import tqdm

    from pipeline.api import Segue

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    results = []
    quiet = sys.stdout.isatty() or None  # on a terminal, the results are their own progress
    try:
        for result in tqdm(Segue().segment(material.items), total=len(material.items), disable=quiet):
            results.append(result)
            line = " ".join(f"{result.turn.id}: {result}".split())
            print(json.dumps(result.to_json()) if arguments.json else line, flush=True)
    finally:  # an interrupted run keeps what it had done
        if arguments.export and results:
            arguments.export.write_bytes(_EXPORTS[arguments.export.suffix.lower()](results))
    if arguments.group_by or not arguments.json:
        _summarise(results, arguments.group_by)


def _check_export(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() not in _EXPORTS:
        raise SegueError("--export takes a file whose name ends in .jsonl or .csv")
    if not path.parent.is_dir():
        raise SegueError(f"there is no folder {path.parent} to export to")
    if path.exists() and any(path.samefile(other) for other in inputs):
        raise SegueError(f"--export would overwrite {path}, which is being read: choose another name")


def _tell_what_was_read(sources: Sequence[Source], problems: Sequence[str]) -> None:
    lines = [
        f"{source.table.name}: reading the column {name!r} as the {field}"
        for source in sources
        for field, name in map_columns(source.table.columns, source.columns).items()
        if name.lower() != field and field not in source.columns
    ]
    lines += [f"left out {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"left out {len(problems) - _PROBLEMS_SHOWN:,} more rows")
    for line in lines:
        print(f"segue: {line}", file=sys.stderr)


def _summarise(results: Sequence[Segmented], column: str | None) -> None:
    from pipeline.inspection import statistics

    for name, group in statistics.grouped(results, column).items():
        print(f"\n{name} (n = {len(group):,}): mean [95% interval]", file=sys.stderr)
        for label, measure in statistics.measures(results).items():
            print(f"  {label:<24} {statistics.mean(group, measure) or 'needs knowledge'}", file=sys.stderr)
