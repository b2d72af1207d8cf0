"""The chart generator: bottom-up over the logical form, packing by the dependents used so far and the sign.

It applies the parser's rules through the same `Grammar.combine`. Only the index of the chart differs:
sets of dependents instead of spans of words. A word enters in all its forms, and agreement chooses.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from pipeline.grammar.charts.forest import ANY, Item
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.logical_form import QUESTION, QUESTION_CATEGORIES, Node, Word, unordered
from pipeline.grammar.formalism.meaning import with_endings
from pipeline.grammar.formalism.plans import Plan, plans
from pipeline.grammar.formalism.rules import FRAGMENT, LEFT, RIGHT, Grammar, Result, Rule, category, satisfies
from pipeline.grammar.formalism.structures import FeatureStructure

Precedence: TypeAlias = Callable[[Plan, str], list[list[float]]]
Layer: TypeAlias = dict[tuple[int, FeatureStructure, int], Item]  # by slots filled (bits), sign and fragments

RULE_WEIGHT = 0.3  # of a rule's relative frequency in the search, beside the guide's scores
_FRAGMENT_COST = 8.0
_STEERING = 50.0
_EFFORT = 4000  # narrows the beam for a head with very many dependents


def generate(
    logical_form: Node, grammar: Grammar, lexicon: Lexicon, precedence: Precedence, beam: int | None = None
) -> Item:
    """The forest of sentences. Dependents that no rule can attach are set beside their head as fragments.

    `beam` limits the items for each number of dependents of one head.
    """
    generator = _Generator(grammar, lexicon, precedence, beam)
    items = generator.phrases(plans(unordered(with_endings(logical_form))), "root" + logical_form.mood)
    sentences = [item for item in items if satisfies(item.sign, "root", "sentence")] or items
    is_question = logical_form.mood == QUESTION
    in_mood = [item for item in sentences if (category(item.sign) in QUESTION_CATEGORIES) == is_question]
    forest = Item(ANY)
    for item in in_mood or sentences:
        forest.add(0.0, None, item)
    return forest


def steered(precedence: Precedence, sentence: Sequence[str], lexicon: Lexicon) -> Precedence:
    """A guide that shuns any order other than the sentence's, as far as its unrepeated words show it."""
    places = {word: i for i, word in enumerate(sentence) if sentence.count(word) == 1}

    def place(words: Iterable[Word]) -> int | None:
        forms = (form for word in words if word.tag != "det" for form in lexicon.inflector.forms(word))
        return next((places[part] for w in forms for part in w.form.lower().split() if part in places), None)

    def steer(plan: Plan, relation: str) -> list[list[float]]:
        at = [place([plan.word]), *(place(slot.options[0].words()) for slot in plan.slots)]
        return [
            [
                score - _STEERING * (a is not None and b is not None and a > b)
                for b, score in zip(at, row, strict=True)
            ]
            for a, row in zip(at, precedence(plan, relation), strict=True)
        ]

    return steer


class _Generator:
    def __init__(self, grammar: Grammar, lexicon: Lexicon, precedence: Precedence, beam: int | None) -> None:
        self.grammar, self.lexicon, self.precedence, self.beam = grammar, lexicon, precedence, beam
        self.done: dict[tuple[tuple[Plan, ...], str], list[Item]] = {}

    def phrases(self, options: tuple[Plan, ...], relation: str) -> list[Item]:
        """An item for each sign that one of the plans can have when all its slots are filled."""
        if (options, relation) not in self.done:
            found = [item for plan in options for item in self.fill(plan, relation, fragments=False)]
            found = found or [item for plan in options for item in self.fill(plan, relation, fragments=True)]
            by_sign: dict[FeatureStructure, Item] = {}
            for item in found:
                by_sign.setdefault(item.sign, Item(item.sign)).add(0.0, None, item)
            self.done[options, relation] = list(by_sign.values())
        return self.done[options, relation]

    def fill(self, plan: Plan, relation: str, fragments: bool) -> list[Item]:
        layer: Layer = {}
        for word in self.lexicon.inflector.forms(plan.word):
            for sign in self.lexicon.signs(word):
                layer.setdefault((0, sign, 0), Item(sign)).add(0.0, word)
        if not plan.slots:
            return list(layer.values())
        before = self.precedence(plan, relation)
        dependents = [self.phrases(slot.options, slot.relation) for slot in plan.slots]
        needed = [1 << plan.slots.index(slot.follows) if slot.follows else 0 for slot in plan.slots]
        costs = _Costs(before)
        for _ in plan.slots:
            following: Layer = {}
            for (filled, sign, loose), head in self.pruned(layer, costs):
                for i, sides in costs[filled].items():
                    if needed[i] & ~filled:
                        continue
                    for side, cost in zip((LEFT, RIGHT), sides, strict=True):
                        for dependent in dependents[i]:
                            results = self.grammar.combine(side, plan.slots[i].relation, sign, dependent.sign)
                            if fragments and not results:
                                results = _as_fragment(side, plan.slots[i].relation, sign, dependent.sign)
                            for rule, mother, frequency in results:
                                is_loose = rule.name == FRAGMENT
                                key = (filled | 1 << i, mother, loose + is_loose)
                                if key not in following:
                                    following[key] = Item(mother)
                                score = cost + RULE_WEIGHT * frequency - _FRAGMENT_COST * is_loose
                                following[key].add(score, rule, head, dependent)
            layer = following
        fewest = min((loose for _, _, loose in layer), default=0)
        return [item for (_, _, loose), item in layer.items() if loose <= fewest + 1]

    def pruned(
        self, layer: Layer, costs: "_Costs"
    ) -> Iterable[tuple[tuple[int, FeatureStructure, int], Item]]:
        """The items that score best, counting the least that their remaining dependents will cost."""
        beam = self.beam and min(self.beam, max(4, _EFFORT // len(costs.before) ** 2))
        if not beam or len(layer) <= beam:
            return layer.items()
        ranked = sorted(layer.items(), key=lambda e: -e[1].best - sum(map(max, costs[e[0][0]].values())))
        return ranked[:beam]


class _Costs(dict[int, dict[int, tuple[float, float]]]):
    """For a set of filled slots: the guide's score for putting each other slot left or right of them all."""

    def __init__(self, before: list[list[float]]) -> None:
        self.before = before

    def __missing__(self, filled: int) -> dict[int, tuple[float, float]]:
        slots = range(len(self.before) - 1)
        inside = [0, *(i + 1 for i in slots if filled >> i & 1)]
        self[filled] = {
            i: (sum(self.before[i + 1][j] for j in inside), sum(self.before[j][i + 1] for j in inside))
            for i in slots
            if not filled >> i & 1
        }
        return self[filled]


def _as_fragment(side: str, relation: str, head: FeatureStructure, other: FeatureStructure) -> tuple[Result]:
    return (Result(Rule(FRAGMENT, side, relation, category(head), category(other)), head, 0.0),)
