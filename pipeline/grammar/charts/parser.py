"""The chart parser: bottom-up over spans, packing all derivations with the same head word and sign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from pipeline.grammar.charts.forest import ANY, Item
from pipeline.grammar.formalism.logical_form import Span, Word
from pipeline.grammar.formalism.rules import FRAGMENT, LEFT, RIGHT, Grammar, Rule, category, satisfies
from pipeline.grammar.formalism.structures import FeatureStructure

Cell: TypeAlias = dict[int, dict[FeatureStructure, Item]]  # by the position of the head word, then by sign

RULE_WEIGHT = 0.2  # of a rule's relative frequency in the search, beside the guide's scores
_FRAGMENT_COST = 2.0
_UNSATURATED_COST = 4.0


@dataclass(frozen=True)
class Choices:
    """What the parser may try for one sentence, each with a log probability that steers the search."""

    words: Sequence[tuple[Word, FeatureStructure, float]]
    attachments: Mapping[tuple[int, int], Sequence[tuple[str, float]]]  # (head, dependent): relations
    roots: Sequence[float]  # for each word, as the head of the sentence or of a fragment


def parse(choices: Choices, grammar: Grammar, beam: int | None = None) -> Item:
    """The forest of all full parses, or else of sequences of fragments. `beam` limits the items per span."""
    length = len(choices.roots)
    chart: dict[Span, Cell] = {(i, j): {} for i in range(length) for j in range(i + 1, length + 1)}
    for word, sign, score in choices.words:
        chart[word.span].setdefault(word.span[0], {}).setdefault(sign, Item(sign)).add(score, word)
    for width in range(2, length + 1):
        for start in range(length - width + 1):
            end = start + width
            cell = chart[start, end]
            for middle in range(start + 1, end):
                if (left := chart[start, middle]) and (right := chart[middle, end]):
                    _attach(left, right, RIGHT, cell, choices, grammar)
                    _attach(right, left, LEFT, cell, choices, grammar)
            if beam and width < length and sum(map(len, cell.values())) > beam:
                chart[start, end] = _pruned(cell, (start, end), choices, beam)
    forest = Item(ANY)
    for head, items in chart[0, length].items():
        for sign, item in items.items():
            if satisfies(sign, "root", "sentence"):
                forest.add(choices.roots[head], None, item)
    return forest if forest.edges else _fragments(chart, choices)


def _attach(heads: Cell, dependents: Cell, side: str, cell: Cell, choices: Choices, grammar: Grammar) -> None:
    for position, head_items in heads.items():
        for other, dependent_items in dependents.items():
            for relation, score in choices.attachments.get((position, other), ()):
                for head in head_items.values():
                    for dependent in dependent_items.values():
                        for rule, sign, frequency in grammar.combine(
                            side, relation, head.sign, dependent.sign
                        ):
                            items = cell.setdefault(position, {})
                            if sign not in items:
                                items[sign] = Item(sign)
                            items[sign].add(score + RULE_WEIGHT * frequency, rule, head, dependent)


def _pruned(cell: Cell, span: Span, choices: Choices, beam: int) -> Cell:
    """Keeps the items that score best, counting what their head word can still gain outside the span."""
    outside = [*range(span[0]), *range(span[1], len(choices.roots))]
    ranked = []
    for head, items in cell.items():
        scores = [score for other in outside for _, score in choices.attachments.get((other, head), ())]
        hope = max([choices.roots[head], *scores])
        ranked += [(item.best + hope, head, item) for item in items.values()]
    kept: Cell = {}
    for _, head, item in sorted(ranked, key=lambda entry: -entry[0])[:beam]:
        kept.setdefault(head, {})[item.sign] = item
    return kept


def _fragments(chart: Mapping[Span, Cell], choices: Choices) -> Item:
    """Covers the sentence with phrases, from left to right."""
    prefixes = [Item(ANY) for _ in range(len(choices.roots) + 1)]
    for (start, end), cell in sorted(chart.items()):
        for head, items in cell.items():
            for sign, item in items.items():
                score = choices.roots[head] - _FRAGMENT_COST
                if not satisfies(sign, "template", "phrase"):
                    score -= _UNSATURATED_COST
                if start == 0 and end < len(choices.roots):
                    prefixes[end].add(score, None, item)
                elif start and prefixes[start].edges:
                    prefixes[end].add(
                        score, Rule(FRAGMENT, RIGHT, "dp", "", category(sign)), prefixes[start], item
                    )
    if not prefixes[-1].edges:  # one word, which is no sentence by itself
        for items in chart[0, len(choices.roots)].values():
            for item in items.values():
                prefixes[-1].add(0.0, None, item)
    return prefixes[-1]
