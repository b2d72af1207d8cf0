"""What there is to inspect in one or more files: new turns, results exported earlier, and bad rows."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.errors import SegueError
from pipeline.inspection.exports import is_export, restore
from pipeline.inspection.results import Segmented
from pipeline.turns import Table, Turn, turns_of

FILE_COLUMN = "file"
RESPONSE_COLUMN = "response column"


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

    def sample(self, size: int, seed: int = 0) -> "Material":
        """A random sample, in the files' order."""
        chosen = random.Random(seed).sample(range(len(self.items)), min(size, len(self.items)))
        return replace(self, items=tuple(self.items[i] for i in sorted(chosen)))


def gather(sources: Sequence[Source]) -> Material:
    """Where there are several files or response columns, each turn gets a column that says which is its."""
    items: list[Turn | Segmented] = []
    problems: list[str] = []
    for source in sources:
        name = source.table.name
        tag = {FILE_COLUMN: name} if len(sources) > 1 else {}
        if is_export(source.table):
            results, bad_rows = restore(source.table)
            items += [replace(result, turn=_tagged(result.turn, tag)) for result in results]
            problems += [f"{name}, {row}" for row in bad_rows]
            continue
        several = len(source.responses) > 1
        for column in source.responses or [""]:
            chosen = {**source.columns, "response": column} if column else source.columns
            found = turns_of(source.table, chosen, need_response=True)
            own = tag | {RESPONSE_COLUMN: column} if several and column else tag
            items += [_tagged(turn, own, without=source.responses) for turn in found.turns]
            problems += [f"{name}, {row}" + (f" ({column})" if several else "") for row in found.bad_rows]
    if not items:
        raise SegueError(f"no row could be read; {problems[0]}")
    return Material(tuple(items), tuple(problems))


def _tagged(turn: Turn, tags: Mapping[str, str], without: Sequence[str] = ()) -> Turn:
    extra = {name: cell for name, cell in turn.extra.items() if name not in without}
    for name, value in tags.items():
        while name in extra:
            name += "+"
        extra[name] = value
    return replace(turn, extra=extra)
