"""A comparison's tables, and each of them as plain text, CSV and LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pipeline.inspection import agreement
from pipeline.inspection.comparisons import MOST_VALUES, OTHERS, Comparison, Group, name_of
from pipeline.inspection.estimates import Estimate
from pipeline.turns.writing import spreadsheet_csv

Cell = str | int | float | Estimate | None  # a float is a p-value
NAMES = MEANS, DIFFERENCES, AGREEMENT = "means", "differences", "agreement"
RESPONSES = "responses"
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$"}  # after a row's end, [ and * would be its options
    | {
        sign: f"\\text{name}{{}}"
        for sign, name in zip(
            "\\~^<>|`",
            ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar", "asciigrave"),
            strict=True,
        )
    }
)


@dataclass(frozen=True)
class Table:
    name: str
    note: str  # how its figures were made
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def shown(self) -> list[list[str]]:
        """The header and the rows, as they are read."""
        return [_distinct(self.header), *([_shown(cell) for cell in row] for row in self.rows)]

    def __str__(self) -> str:
        lines = self.shown()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def to_csv(self) -> bytes:
        """Numbers in full. An estimate's interval, and its count, get columns of their own."""
        more = (" low", " high", " n")[: 3 if self.name == MEANS else 2]  # the others have a column of counts
        endings = [
            ("", *more) if any(isinstance(cell, Estimate) for cell in column) else ("",)
            for column in zip(*self.rows, strict=True)
        ]
        names = _distinct([name + end for name, own in zip(self.header, endings, strict=True) for end in own])
        rows = (
            [part for cell, own in zip(row, endings, strict=True) for part in _parts(cell)[: len(own)]]
            for row in self.rows
        )
        return spreadsheet_csv([dict(zip(names, row, strict=True)) for row in rows])

    def to_latex(self) -> bytes:
        """A tabular, to put inside a table of one's own."""
        alignment = "".join("l" if isinstance(cell, str) else "r" for cell in self.rows[0])
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.shown()[0], *self.rows))
        top = [
            f"% {one_line(self.note)}",
            r"% Needs \usepackage{booktabs}.",
            rf"\begin{{tabular}}{{{alignment}}}",
        ]
        return "\n".join(
            [*top, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", "\\end{tabular}\n"]
        ).encode()


def one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())


def _distinct(names: Sequence[str]) -> list[str]:
    found: list[str] = []
    for name in map(one_line, names):
        while name in found:
            name += "+"
        found.append(name)
    return found


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else one_line(str(cell))


def _parts(cell: Cell) -> list[str | float | None]:
    if isinstance(cell, Estimate):
        return [cell.value, *(cell.interval or (None, None)), cell.count]
    return [cell, None, None, None]


def _latex(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return str(cell).replace("-", "$-$")
    return re.sub(r"([-',])(?=\1)", r"\1{}", _shown(cell).translate(_LATEX))  # -- would become a dash


def tables(comparison: Comparison) -> Iterator[Table]:
    """Those that have rows."""
    for make in (_means, _differences, _agreement):
        if (table := make(comparison)).rows:
            yield table


def _resampling(comparison: Comparison) -> str:
    if count := comparison.conversations:
        column = comparison.choices.conversation
        return f"Resampled by conversation (jackknife): {count:,} in the column {column!r}."
    how = (
        f"Resampled by turn (jackknife): responses with the same {comparison.matching.by} stay together."
        if comparison.matching.by
        else "Responses count as independent."
    )
    return f"{how} No column names a conversation."


def _means(comparison: Comparison) -> Table:
    """With several columns, the first one's values go down the table and the others' go across."""
    columns = comparison.choices.group_by
    split = int(len(columns) > 1)
    down = list(dict.fromkeys(group[:split] for group in comparison.groups))
    across = list(dict.fromkeys(group[split:] for group in comparison.groups))

    def cell(measure: str, group: Group) -> Cell:
        return (
            len(comparison.groups.get(group, ())) if measure == RESPONSES else comparison.mean(measure, group)
        )

    rows = [
        [measure, *first, *(cell(measure, first + rest) for rest in across)]
        for measure in (RESPONSES, *comparison.values)
        for first in down
    ]
    note = f"Means with 95% intervals. {_resampling(comparison)}"
    if any(OTHERS in group for group in comparison.groups):
        note += f" Beyond a column's {MOST_VALUES - 1} commonest values, the others are pooled."
    return Table(MEANS, note, ["measure", *columns[:split], *map(name_of, across)], rows)


def _differences(comparison: Comparison) -> Table:
    rows: list[list[Cell]] = [
        [
            found.measure, name_of(found.ours), name_of(found.theirs), found.estimate, found.estimate.p,
            found.corrected_p, found.estimate.count, found.method,
        ]
        for found in comparison.differences
    ]  # fmt: skip
    count = len(comparison.pairs)
    note = (
        f"A less B, with its 95% interval. Within each measure, p is corrected by Holm's method for "
        f"{count:,} pair{'s' * (count != 1)} of groups; the intervals are not. n counts turns where answers "
        f"are paired, and else responses. Values that do not vary get no test. {_resampling(comparison)}"
    )
    return Table(
        DIFFERENCES, note, ["measure", "A", "B", "difference", "p", "corrected p", "n", "method"], rows
    )


def _agreement(comparison: Comparison) -> Table:
    column = comparison.choices.label
    rows: list[list[Cell]] = [
        [found.measure, found.target, found.statistic, found.estimate, found.estimate.count]
        for found in (agreement.agreements(comparison, column) if column else ())
    ]
    note = (
        f"With the column {column!r}, over all groups, with 95% intervals. AUC and kappa set one label "
        f"against the rest. Chance is 0.5 for AUC, and 0 for kappa and rho. {_resampling(comparison)}"
    )
    return Table(AGREEMENT, note, ["measure", "label", "statistic", "agreement", "n"], rows)
