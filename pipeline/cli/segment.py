"""`segue segment`: divide each response of a file into segments, check them, and compare systems."""

import argparse
import signal
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.cli import Commands
from pipeline.cli import _destinations as destinations
from pipeline.errors import SegueError
from pipeline.inspection import exports
from pipeline.inspection.results import Segmented
from pipeline.inspection.sources import Material, gather, open_sources
from pipeline.turns import Turn
from pipeline.turns.columns import FIELDS, listing
from pipeline.turns.writing import to_json

if TYPE_CHECKING:
    from pipeline.inspection.comparisons import Choices

_EXPORTS = {".jsonl": exports.to_json_lines, ".csv": exports.to_csv}
_PROBLEMS_SHOWN = 20


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("segment", help="find the segments and modules of anyone's responses")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="responses (docs/files.md)")
    add = parser.add_argument_group("reading").add_argument
    for field in FIELDS:
        add(f"--{field}-column", metavar="NAME", help="where it has no usual name")
    add("--header", type=int, metavar="ROW", help="the row that holds the column names; 0 if there is none")
    add("--sheet", metavar="NAME", help="only this sheet of a workbook")
    add("--sample", type=int, metavar="N", help="at most N rows; a turn's answers stay together")
    add("--seed", type=int, default=0, metavar="N", help="of the sample")
    add = parser.add_argument_group("statistics (docs/statistics.md)").add_argument
    add("--group-by", action="append", default=[], metavar="COLUMN", help="compare its groups; repeatable")
    add("--compare-with", metavar="VALUE", help="only the differences from this group, not every pair's")
    add("--conversation-column", metavar="NAME", help="resample by it; '' for none, despite a usual name")
    add("--label-column", metavar="NAME", help="your own labels, to measure agreement with")
    add("--measure", action="append", default=[], metavar="NAME", help="only those so named; repeatable")
    add = parser.add_argument_group("output").add_argument
    add("--export", type=Path, metavar="FILE", help="a .jsonl or .csv that Inspect can open")
    add("--report", type=Path, metavar="FOLDER", help="tables as CSV and LaTeX, charts as SVG and PNG")
    add("--json", action="store_true", help="print a line of JSON for each turn")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    chosen = {field: name for field in FIELDS if (name := getattr(arguments, f"{field}_column"))}
    material = gather(open_sources(arguments.files, chosen, arguments.header, arguments.sheet))
    seed = None if arguments.sample is None else arguments.seed
    if arguments.sample is not None:
        if arguments.sample < 1:
            raise SegueError("--sample takes a number above 0")
        material = material.sample(arguments.sample, arguments.seed)
    choices = _choices(arguments, [i.turn if isinstance(i, Segmented) else i for i in material.items])
    _check_destinations(arguments)
    _tell_what_was_read(material)

    results: list[Segmented] = []
    with destinations.on_stop(destinations.stop):
        try:
            _segment(material.items, results, arguments.json)
        finally:  # a run that is stopped keeps what it had done
            with destinations.on_stop(signal.SIG_IGN):
                _keep(results, len(material.items), arguments, seed)
    asked = (
        choices.group_by,
        choices.label,
        choices.measures,
        arguments.conversation_column,
        arguments.report,
    )
    if any(asked) or not arguments.json:
        _tell(material.warnings)
        _summarise(results, choices, arguments.report, seed)


def _choices(arguments: argparse.Namespace, turns: Sequence[Turn]) -> "Choices":
    """All that can be wrong with them is found here, before the work."""
    from pipeline.inspection import agreement, comparisons, pairing, statistics

    columns = comparisons.further_columns(turns)
    conversation, label = arguments.conversation_column, arguments.label_column
    if conversation is None:
        conversation = pairing.conversation_column(columns)
    group_by = tuple(dict.fromkeys(arguments.group_by))
    uses = [(name, "to group by") for name in group_by] + [
        (conversation, "of conversations"),
        (label, "of labels"),
    ]
    for name, use in uses:
        if name and name not in columns:
            raise SegueError(
                f"there is no further column {name!r} {use}" + f"; {listing(columns)}" * bool(columns)
            )
    groups = comparisons.grouped(turns, group_by)
    if arguments.compare_with is not None and not any(arguments.compare_with in group for group in groups):
        raise SegueError(
            f"--compare-with takes a value of a --group-by column, and {arguments.compare_with!r} is none"
        )
    if label:
        agreement.targets(turns, label)
    known = statistics.measures([])
    for name in arguments.measure:
        if not name.startswith("has a ") and not any(measure.startswith(name) for measure in known):
            raise SegueError(f"no measure's name begins with {name!r}; they are: {', '.join(known)}")
    return comparisons.Choices(
        group_by, arguments.compare_with, conversation, label, tuple(arguments.measure)
    )


def _check_destinations(arguments: argparse.Namespace) -> None:
    from pipeline.inspection import paper

    export, report = arguments.export, arguments.report
    if export and export.suffix.lower() not in _EXPORTS:
        raise SegueError("--export takes a file whose name ends in .jsonl or .csv")
    if export and report and any(export.resolve() == (report / name).resolve() for name in paper.NAMES):
        raise SegueError(f"--report would overwrite the export {export}: choose another name")
    if report:
        destinations.check_folder(report, paper.NAMES, arguments.files)
    if export:
        destinations.check_file(export, arguments.files)


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"segue: {line}", file=sys.stderr)


def _tell_what_was_read(material: Material) -> None:
    _tell([*material.notes, *material.warnings])
    _tell(f"left out {problem}" for problem in material.problems[:_PROBLEMS_SHOWN])
    if (more := len(material.problems) - _PROBLEMS_SHOWN) > 0:
        _tell([f"left out {more:,} more rows"])


def _segment(items: Sequence[Turn | Segmented], results: list[Segmented], as_json: bool) -> None:
    from tqdm import tqdm

    found: Iterable[Segmented] = (item for item in items if isinstance(item, Segmented))
    # An export needs no model, unless it is from before there were verdicts.
    if any(isinstance(item, Turn) or (item.turn.knowledge and not item.supports) for item in items):
        from pipeline.api import Segue

        found = Segue().segment(items)
    quiet = sys.stdout.isatty() or None  # on a terminal, the results are their own progress
    for result in tqdm(found, total=len(items), disable=quiet):
        results.append(result)
        print(_json_line(result) if as_json else " ".join(f"{result.turn.id}: {result}".split()), flush=True)


def _json_line(result: Segmented) -> str:
    own, others = result.to_json(), exports.other_columns(result.turn)
    return to_json(own | {f"original.{n}" if n in own else n: cell for n, cell in others.items()}, ascii=True)


def _keep(results: Sequence[Segmented], total: int, arguments: argparse.Namespace, seed: int | None) -> None:
    export, partial, outcomes = arguments.export, len(results) < total, []
    if export and results:
        path = destinations.spare_name(export) if partial else export
        destinations.write(path, _EXPORTS[export.suffix.lower()](results, seed))
        outcomes.append(f"the export {path} is partial" + f", and {export} is unchanged" * (path != export))
    elif export:
        outcomes.append("nothing was exported")
    if arguments.report:
        outcomes.append("no report was written")
    if partial and outcomes:
        with suppress(OSError):  # stderr may have closed too
            _tell([f"stopped after {len(results):,} of {total:,} rows: {'; '.join(outcomes)}"])


def _summarise(
    results: Sequence[Segmented], choices: "Choices", report: Path | None, seed: int | None
) -> None:
    from pipeline.inspection import paper
    from pipeline.inspection.comparisons import Comparison
    from pipeline.inspection.tables import tables

    comparison = Comparison(results, choices)
    _tell(line for line in paper.caveats(results) if line != paper.NO_KNOWLEDGE)  # a warning has said that
    for table in tables(comparison):
        print(f"\n{table}\n{table.note}", file=sys.stderr)
    if report:
        files = paper.files(comparison, seed)
        for name, content in files.items():
            destinations.write(report / name, content)
        _tell([f"wrote to {report}: {', '.join(files)}"])
        if stale := [name for name in paper.NAMES if name not in files and (report / name).exists()]:
            _tell([f"there from an earlier run, and not of these results: {', '.join(stale)}"])
