"""The grammar at work: its inventory of rules, and putting two signs together by unification."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from pipeline.grammar.formalism.notation import dutch_definitions
from pipeline.grammar.formalism.structures import FeatureStructure, Path, Workspace

LEFT, RIGHT = "left", "right"
FRAGMENT = "fragment"  # not a rule of the grammar: marks pieces that are merely put side by side


class Rule(NamedTuple):
    """A rule of the grammar file, for one relation between two categories."""

    name: str
    side: str  # of the head, on which the dependent stands
    relation: str
    head: str
    dependent: str


class Result(NamedTuple):
    rule: Rule
    mother: FeatureStructure
    score: float  # the log relative frequency of the rule, among those for its relation and head


@cache
def category(sign: FeatureStructure) -> str:
    return sign.atom("cat")


@cache
def schemata(name: str, relation: str) -> tuple[tuple[FeatureStructure, tuple[Path, ...]], ...]:
    """A rule unified with each definition of a relation, and the paths at which the mother differs."""
    definitions = dutch_definitions().structures
    general = "^" if relation.endswith("^") else relation.partition("/")[0] + "/"
    relations = definitions["relation"].get(relation) or definitions["relation"].get(general, [])
    unified = [rule.unify(other) for rule in definitions["rule"][name] for other in relations]
    return tuple((s, tuple(path[1:] for path in s.paths() if path[0] == "mother")) for s in unified if s)


@lru_cache(maxsize=200_000)
def _with_dependent(schema: FeatureStructure, dependent: FeatureStructure) -> FeatureStructure | None:
    """What a rule still asks of the head once it has its dependent. Many dependents leave the same."""
    space = Workspace()
    root = space.add(schema)
    if not space.unify(space.at(root, "dep"), space.add(dependent)):
        return None
    return space.freeze(space.new({name: space.at(root, name) for name in ("head", "mother")}))


@lru_cache(maxsize=400_000)
def _with_head(
    rest: FeatureStructure, changes: tuple[Path, ...], head: FeatureStructure
) -> FeatureStructure | None:
    space = Workspace()
    root = space.add(rest)
    mother = space.add(head)
    if not space.unify(mother, space.at(root, "head")):
        return None
    for path in changes:
        mother = space.replaced(mother, path, space.at(root, "mother", *path))
    return space.freeze(mother)


def instantiate(rule: Rule, head: FeatureStructure, dependent: FeatureStructure) -> FeatureStructure | None:
    """The whole local tree as one structure, for display: both daughters, and what they share."""
    for schema, _ in schemata(rule.name, rule.relation):
        space = Workspace()
        root = space.add(schema)
        daughters = {"head": space.at(root, "head"), "dependent": space.at(root, "dep")}
        if all(map(space.unify, daughters.values(), (space.add(head), space.add(dependent)))):
            return space.freeze(space.new(daughters))
    return None


@cache
def satisfies(sign: FeatureStructure, kind: str, name: str) -> bool:
    """Whether a sign unifies with a definition of the grammar file, such as the template `phrase`."""
    return any(sign.unify(definition) for definition in dutch_definitions().structures[kind][name])


class Grammar:
    """The rules that the treebank attests, with their counts. Without counts, all that the file allows."""

    def __init__(self, counts: Mapping[Rule, int] | None = None) -> None:
        self.counts = counts
        totals: Counter[tuple[str, str]] = Counter()
        for rule, count in (counts or {}).items():
            totals[rule.relation, rule.head] += count
        self._attested: dict[tuple[str, ...], list[tuple[str, float]]] = defaultdict(list)
        for rule, count in (counts or {}).items():
            self._attested[rule[1:]].append((rule.name, math.log(count / totals[rule.relation, rule.head])))
        self.combine = lru_cache(maxsize=400_000)(self._combine)

    def _combine(
        self, side: str, relation: str, head: FeatureStructure, dependent: FeatureStructure
    ) -> tuple[Result, ...]:
        """Every phrase that a head makes with a dependent on the given side."""
        key = (side, relation, category(head), category(dependent))
        if self.counts is None:
            rules = dutch_definitions().structures["rule"]
            names = [(name, 0.0) for name, (rule, *_) in rules.items() if rule.atom("side") == side]
        else:
            names = self._attested.get(key, [])
        results = []
        for name, score in names:
            for schema, changes in schemata(name, relation):
                rest = _with_dependent(schema, dependent)
                if rest and (mother := _with_head(rest, changes, head)):
                    results.append(Result(Rule(name, *key), mother, score))
                    break
        return tuple(results)
