"""What there is to inspect in one or more files: new turns, results exported earlier, and bad rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.inspection import pairing
from pipeline.inspection.exports import is_export, restore
from pipeline.inspection.results import Segmented
from pipeline.turns import Layout, Table, Turn, open_table, turns_of
from pipeline.turns.columns import listing, tagged
from pipeline.turns.fields import choices, columns_of, described

FILE_COLUMN = "file"
RESPONSE_COLUMN = "response column"
NO_KNOWLEDGE = "no knowledge was found, so modules, pklg, lklg and support say nothing about these responses"


@dataclass(frozen=True)
class Source:
    """A file and how to read it. Several `responses` columns hold several systems' answers to one turn."""

    table: Table
    columns: Mapping[str, str | None]
    responses: Sequence[str] = ()


@dataclass(frozen=True)
class Material:
    items: tuple[Turn | Segmented, ...]
    problems: tuple[str, ...]  # a line for each row left out
    notes: tuple[str, ...] = ()  # how each file was read
    warnings: tuple[str, ...] = ()  # what must be known before any figure

    def sample(self, size: int, seed: int = 0) -> "Material":
        """A random sample of at most `size`, in the files' order. The answers to one turn stay together."""
        chosen = pairing.sample([_turn(item) for item in self.items], size, seed)
        return replace(self, items=tuple(self.items[index] for index in chosen))


def open_sources(
    paths: Sequence[Path], columns: Mapping[str, str], header: int | None = None, sheet: str | None = None
) -> list[Source]:
    """For the command line. Files of the same name are told apart by their folders."""
    layout, sources = Layout(header, sheet, tuple(columns.values())), []
    for path in paths:
        table = open_table(path, layout)
        if any(other.name == path.name and other != path for other in paths):
            table = replace(table, name=f"{path.absolute().parent.name}/{path.name}")
        if table.columns and "response" not in columns and "response" not in columns_of(table):
            advice = "name it with --response-column" + ", or the header's row with --header" * bool(
                table.header
            )
            raise SegueError(f"{table.name} has no response column ({advice}); {listing(choices(table))}")
        sources.append(Source(table, columns))
    return sources


def gather(sources: Sequence[Source]) -> Material:
    """Where there are several files or response columns, each turn gets a column that says which is its."""
    items: list[Turn | Segmented] = []
    problems: list[str] = []
    notes: list[str] = []
    warnings: list[str] = []
    for source, name in zip(sources, distinct([source.table.name for source in sources]), strict=True):
        own = _material(source, {FILE_COLUMN: name} if len(sources) > 1 else {})
        items += own.items
        problems += [f"{name}, {problem}" for problem in own.problems]
        notes += [f"{name}: {note}" for note in own.notes]
        if own.items and not any(_turn(item).knowledge for item in own.items):
            warnings.append(f"{name}: {NO_KNOWLEDGE}")
    if not items:
        raise SegueError(f"no row could be read; {problems[0]}")
    return Material(tuple(items), tuple(problems), tuple(notes), tuple(warnings))


def distinct(names: Sequence[str]) -> list[str]:
    """A name that came before gets a number."""
    found: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for name in names:
        own = name
        while own in found:
            seen[name] += 1
            own = f"{name} ({seen[name] + 1})"
        found[own] = None
    return list(found)


def _material(source: Source, tag: Mapping[str, str]) -> Material:
    table = source.table
    if is_export(table):
        results, bad_rows = restore(table)
        restored = tuple(replace(result, turn=_tagged(result.turn, tag)) for result in results)
        return Material(restored, tuple(map(str, bad_rows)), table.notes)
    items: list[Turn] = []
    problems: list[str] = []
    several = len(source.responses) > 1
    for column in source.responses or [""]:
        chosen = {**source.columns, "response": column} if column else source.columns
        found = turns_of(table, chosen, need_response=True)
        own = {**tag, RESPONSE_COLUMN: column} if several else tag
        items += [_tagged(turn, own, without=source.responses) for turn in found.turns]
        problems += [f"{row}" + f" ({column})" * several for row in found.bad_rows]
    notes = [*table.notes, *described(table, found.columns, tuple(source.responses))]
    if 0 < (bare := sum(not turn.knowledge for turn in items)) < len(items):
        notes.append(f"no knowledge in {bare:,} of the {len(items):,} turns")
    return Material(tuple(items), tuple(problems), tuple(notes))


def _turn(item: Turn | Segmented) -> Turn:
    return item if isinstance(item, Turn) else item.turn


def _tagged(turn: Turn, tags: Mapping[str, str], without: Sequence[str] = ()) -> Turn:
    return replace(turn, extra=tagged({n: cell for n, cell in turn.extra.items() if n not in without}, tags))
