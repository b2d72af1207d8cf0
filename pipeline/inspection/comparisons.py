"""Groups of responses compared: their means, and every pair's difference."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from pipeline.errors import SegueError
from pipeline.inspection import estimates, pairing, statistics
from pipeline.inspection.estimates import Estimate, Sample
from pipeline.inspection.results import Segmented
from pipeline.turns import Turn

ALL, BLANK, OTHERS = "all", "(blank)", "(the others)"
MOST_VALUES = 20  # of one column; the rarer ones are pooled
MOST_GROUPS = 60
_SYSTEM = re.compile(r"^((system|model)(.?(name|id))?|file|sheet|response column)$", re.IGNORECASE)
Group = tuple[str, ...]  # its value in each of the columns


@dataclass(frozen=True)
class Choices:
    """What the user asks of a comparison. All but `baseline` and `measures` name columns of the file."""

    group_by: tuple[str, ...] = ()
    baseline: str | None = None  # a value of one of those columns; None compares every pair
    conversation: str | None = None
    label: str | None = None
    measures: tuple[str, ...] = ()  # how their names begin; none means all


@dataclass(frozen=True)
class Difference:
    measure: str
    ours: Group
    theirs: Group
    estimate: Estimate
    method: str
    corrected_p: float | None


def name_of(group: Group) -> str:
    return " / ".join(group) or ALL


def further_columns(turns: Iterable[Turn]) -> list[str]:
    return list(dict.fromkeys(name for turn in turns for name in turn.extra))


def cells(turns: Iterable[Turn], column: str) -> list[str]:
    return [statistics.cell_text(turn.extra.get(column)).strip() for turn in turns]


def grouped(turns: Sequence[Turn], columns: Sequence[str]) -> dict[Group, list[int]]:
    """Each group's rows. A column's values stand in order of appearance."""
    keys = [_pooled([cell or BLANK for cell in cells(turns, column)]) for column in columns]
    groups = defaultdict(list)
    for row in range(len(turns)):
        groups[tuple(own[row] for own in keys)].append(row)
    if len(groups) > MOST_GROUPS:
        raise SegueError(
            f"those columns make {len(groups):,} groups, and the limit is {MOST_GROUPS}: group by fewer"
        )

    def place(group: Group) -> list[tuple[bool, int]]:
        return [(value == OTHERS, own.index(value)) for value, own in zip(group, keys, strict=True)]

    return {group: groups[group] for group in sorted(groups, key=place)}


def _pooled(values: list[str]) -> list[str]:
    counts = Counter(values)
    kept = dict(counts.most_common(MOST_VALUES - (len(counts) > MOST_VALUES)))
    return [value if value in kept else OTHERS for value in values]


def likely_choices(turns: Sequence[Turn]) -> Choices:
    """Groups by a column that names the system, or else by the last one that has a few values."""
    columns = further_columns(turns)
    conversation = pairing.conversation_column(columns)
    for column in reversed([*columns, *filter(_SYSTEM.search, columns)]):
        most = MOST_VALUES if _SYSTEM.search(column) else min(6, len(turns) / 2)
        if column != conversation and 2 <= len(set(cells(turns, column))) <= most:
            return Choices((column,), conversation=conversation)
    return Choices(conversation=conversation)


def is_chosen(measure: str, beginnings: Sequence[str]) -> bool:
    return not beginnings or measure.startswith(tuple(beginnings))


class Comparison:
    """Responses are resampled by conversation where a column names one, and else by the turn they answer."""

    def __init__(self, results: Sequence[Segmented], choices: Choices) -> None:
        self.results, self.choices = results, choices
        turns = [result.turn for result in results]
        self.groups = grouped(turns, choices.group_by)
        self.matching = pairing.matching(turns)
        self.turns = np.array(self.matching.numbers)
        named = cells(turns, choices.conversation) if choices.conversation else [""] * len(turns)
        self.conversations = len(set(named) - {""})
        self.units = np.array(
            pairing.numbered(name or turn for name, turn in zip(named, self.matching.numbers, strict=True))
        )
        self.measures = statistics.measures(results)
        every = {name: np.array([*map(m.of, results)], dtype=float) for name, m in self.measures.items()}
        # NaN where a response has no value. A measure that none has is left out.
        self.values = {
            name: values
            for name, values in every.items()
            if is_chosen(name, choices.measures) and not np.isnan(values).all()
        }

    @cached_property
    def members(self) -> dict[str, list[Segmented]]:
        """Each group's responses, under its name."""
        return {name_of(group): [self.results[row] for row in rows] for group, rows in self.groups.items()}

    def mean(self, measure: str, group: Group) -> Estimate | None:
        """Its interval is kept within what the measure can be."""
        if not len(rows := self._rows(measure, group)):
            return None
        ceiling = 1 if self.measures[measure].is_share else math.inf
        return estimates.mean(self._sample(measure, rows)).within(0, ceiling)

    @cached_property
    def pairs(self) -> list[tuple[Group, Group]]:
        """Groups that differ in one column: systems within a corpus, and one system across corpora."""
        every = [(later, earlier) for earlier, later in combinations(self.groups, 2)]
        pairs = [pair for pair in every if len(_differing(*pair)) == 1] or every
        pairs.sort(key=lambda pair: _differing(*pair))
        if self.choices.baseline is None:
            return pairs
        return [
            (ours, theirs)
            for pair in pairs
            for ours, theirs in (pair, pair[::-1])
            if any(theirs[column] == self.choices.baseline for column in _differing(*pair))
        ]

    @cached_property
    def differences(self) -> list[Difference]:
        """p-values are corrected for the number of pairs, within each measure."""
        found = []
        for measure in self.values:
            own = [(pair, made) for pair in self.pairs if (made := self._difference(measure, *pair))]
            corrected = estimates.holm([estimate.p for _, (estimate, _) in own])
            found += [
                Difference(measure, *pair, *made, p) for (pair, made), p in zip(own, corrected, strict=True)
            ]
        return found

    def _difference(self, measure: str, ours: Group, theirs: Group) -> tuple[Estimate, str] | None:
        """Paired, on the turns that both answered, if those are at least half of the smaller group's."""
        sides = [self._rows(measure, group) for group in (ours, theirs)]
        if not all(map(len, sides)):
            return None
        answered = [np.unique(self.turns[rows]) for rows in sides]
        shared = np.intersect1d(answered[0], answered[1])
        if 2 * len(shared) < min(map(len, answered)):
            return estimates.difference(*(self._sample(measure, rows) for rows in sides)), "unpaired"
        kept = [rows[np.isin(self.turns[rows], shared)] for rows in sides]
        means = []
        for rows in kept:  # a group's several answers to one turn are averaged
            places = np.searchsorted(shared, self.turns[rows])
            means.append(np.bincount(places, self.values[measure][rows]) / np.bincount(places))
        both = np.sort(np.concatenate(kept))
        _, first = np.unique(self.turns[both], return_index=True)
        estimate = estimates.mean(Sample(means[0] - means[1], self.units[both[first]]), test=True)
        alone = sum(map(len, sides)) - len(both)
        return estimate, f"paired by {self.matching.by}" + f"; {alone:,} without a partner left out" * bool(
            alone
        )

    def _rows(self, measure: str, group: Group) -> np.ndarray:
        rows = np.array(self.groups.get(group, ()), dtype=int)
        return rows[~np.isnan(self.values[measure][rows])]

    def _sample(self, measure: str, rows: np.ndarray) -> Sample:
        return Sample(self.values[measure][rows], self.units[rows])


def _differing(ours: Group, theirs: Group) -> list[int]:
    return [column for column, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
