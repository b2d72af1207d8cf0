"""From a dependency tree to the heads and dependents that the rules combine.

The two differ where branches would cross. In the grammar a main verb heads its auxiliaries and a first
conjunct heads the others; `Derivation.tree` goes the opposite way.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from pipeline.grammar.formalism.logical_form import Node, Word, governed

CLAUSAL = ("su", "sup", "dlink", "tag", "sat")  # these belong to the highest verb of a cluster
_MAX_FREE_CONJUNCTS = 5  # a longer list has too many choices of first and last: a few are tried


@dataclass(frozen=True, eq=False)
class Slot:
    relation: str
    options: tuple["Plan", ...]
    follows: "Slot | None" = None  # a slot that must be filled before this one


@dataclass(frozen=True, eq=False)
class Plan:
    """A head word and its dependents, in no order."""

    word: Word
    slots: tuple[Slot, ...] = ()

    def words(self) -> Iterator[Word]:
        yield self.word
        for slot in self.slots:
            yield from slot.options[0].words()


def plans(tree: Node) -> tuple[Plan, ...]:
    """Every way to head a tree. Where its words have positions, only the way that they show."""
    return _Planner().plans(tree)


class _Planner:
    def __init__(self) -> None:
        self.done: dict[Node, tuple[Plan, ...]] = {}

    def plans(self, node: Node) -> tuple[Plan, ...]:
        if node not in self.done:
            is_list = node.get("cnj") or not node.word.tag
            self.done[node] = tuple(self.listed(node) if is_list else self.clustered(node))
        return self.done[node]

    def slot(self, relation: str, node: Node, raised: bool = False) -> Slot:
        relation += f"/{node.gap}" if node.gap else "^" if raised and relation not in CLAUSAL else ""
        return Slot(relation, self.plans(node))

    def clustered(self, node: Node) -> Iterator[Plan]:
        governors: list[Word] = []  # from the lowest up
        slots: list[Slot] = []
        while below := governed(node):
            governors.insert(0, node.word)
            slots += [
                self.slot(rel, other, raised=True) for rel, other in node.dependents if other is not below
            ]
            node = below
        for relation, dependent in node.dependents:
            if node.word.pos == "verb" and dependent.word.tag == "prep.stranded":
                slots += [self.slot("obj1/stranded", there) for there in dependent.get("obj1")]
                rest = tuple(pair for pair in dependent.dependents if pair[0] != "obj1")
                dependent = replace(dependent, dependents=rest)
            slots.append(self.slot(relation, dependent))
        # In "gezien zou hebben" the lowest governors form a cluster of their own, after the main verb.
        sizes = list(range(1, len(governors) + 1)) or [0]
        if governors and node.word.span[1]:
            between = [node.word.span < word.span < governors[0].span for word in governors[1:]]
            sizes = [1 + [*between, False].index(False)]
        for size in sizes:
            lowest = [Plan(governors[0], _chain([Plan(word) for word in governors[1:size]]))] if size else []
            yield Plan(node.word, (*_chain(lowest + [Plan(word) for word in governors[size:]]), *slots))

    def listed(self, node: Node) -> Iterator[Plan]:
        relation = "cnj" if node.get("cnj") else "dp"
        members = node.get("cnj") or [dependent for _, dependent in node.dependents]
        shared = [self.slot(rel, n, raised=True) for rel, n in node.dependents if relation == "cnj" != rel]
        count = len(members)
        if node.anchor[1]:
            members.sort(key=lambda member: member.anchor)
            ends = [(0, count - 1)]
        elif node.word.tag and 1 < count <= _MAX_FREE_CONJUNCTS:
            ends = [(first, last) for first, last in permutations(range(count), 2)]
        else:
            ends = [(first, (first - 1) % count) for first in range(min(count, _MAX_FREE_CONJUNCTS))]
        for first, last in ends:
            slots = {}
            for i, member in enumerate(members):
                if i != first:
                    shares = relation == "cnj" and _shares_subject(members[first], member)
                    slots[i] = self.slot("cnj/su" if shares else relation, member)
            if node.word.tag:
                conjunction = Plan(node.word, (slots.pop(last),) if last != first else ())
                slots[last] = Slot("coordination", (conjunction,))
            for plan in self.plans(members[first]):
                yield Plan(plan.word, (*plan.slots, *shared, *slots.values()))


def _shares_subject(first: Node, other: Node) -> bool:
    finite = other.word.finite and other.word.tag != "verb.imperative"
    return finite and not other.get("su") and not first.get("su")


def _chain(governors: list[Plan]) -> tuple[Slot, ...]:
    slots: list[Slot] = []
    for governor in governors:
        slots.append(Slot("governor", (governor,), slots[-1] if slots else None))
    return tuple(slots)
