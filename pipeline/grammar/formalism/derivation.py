"""A derivation: the tree of rule applications that pairs a sentence with its logical form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.grammar.formalism.logical_form import NO_WORD, QUESTION, QUESTION_CATEGORIES, Node, Word
from pipeline.grammar.formalism.plans import CLAUSAL
from pipeline.grammar.formalism.rules import FRAGMENT, LEFT, Rule, category
from pipeline.grammar.formalism.structures import FeatureStructure


@dataclass(frozen=True, eq=False)
class Step:
    rule: Rule
    head: "Derivation"
    dependent: "Derivation"
    score: float = 0.0  # what the search gave this step


@dataclass(frozen=True, eq=False)
class Derivation:
    word: Word  # the head word
    sign: FeatureStructure
    step: Step | None = None  # None for the word alone

    @cached_property
    def words(self) -> tuple[Word, ...]:
        if not self.step:
            return (self.word,)
        head, dependent = self.step.head.words, self.step.dependent.words
        return dependent + head if self.step.rule.side == LEFT else head + dependent

    @property
    def spoken(self) -> tuple[str, ...]:
        """The words in lower case, as GTM compares them."""
        return tuple(" ".join(word.form for word in self.words).lower().split())

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """How the head word got its dependents, from the innermost out."""
        return (*self.step.head.steps, self.step) if self.step else ()

    def all_steps(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
            yield from step.dependent.all_steps()

    @cached_property
    def complete(self) -> bool:
        """False if the grammar could not join all the words, so that it is made of fragments."""
        return all(step.rule.name != FRAGMENT and step.dependent.complete for step in self.steps)

    @cached_property
    def _node(self) -> Node:
        by_relation: dict[str, list[Derivation]] = {"governor": [], "coordination": [], "cnj": [], "dp": []}
        own, raised, clausal = [], [], []
        for step in self.steps:
            relation, _, gap = step.rule.relation.partition("/")
            if relation in by_relation and (relation != "cnj" or self.word.pos != "conj"):
                by_relation[relation].append(step.dependent)
            elif relation in CLAUSAL:
                clausal.append((relation, step.dependent._node))
            elif relation.endswith("^"):
                raised.append((relation[:-1], step.dependent._node))
            elif relation == "body" and gap:
                own.append((relation, replace(step.dependent._node, gap=gap)))
            else:
                own.append((step.rule.relation if gap == "stranded" else relation, step.dependent._node))

        node = Node(self.word, _rejoin_stranded(own))
        for governor in by_relation["governor"]:
            for word in (governor.word, *(step.dependent.word for step in governor.steps)):
                node = Node(word, (("body" if word.tag == "te" else "vc", node),))
                if word.tag != "te":
                    node, raised = node.adding(*raised), []
        if by_relation["cnj"] or by_relation["coordination"]:
            if not self._shares_subject():
                node = node.adding(*(pair for pair in clausal if pair[0] in ("su", "sup")))
                clausal = [pair for pair in clausal if pair[0] not in ("su", "sup")]
            members = [("cnj", other._node) for other in by_relation["cnj"]]
            for conjunction in [c._node for c in by_relation["coordination"]] or [Node(NO_WORD)]:
                node, members = conjunction.adding(("cnj", node), *members), []
        node = node.adding(*raised, *clausal)
        if by_relation["dp"]:
            return Node(NO_WORD, (("dp", node), *(("dp", other._node) for other in by_relation["dp"])))
        return node

    def _shares_subject(self) -> bool:
        inner = [
            s for step in self.steps if step.rule.relation == "coordination" for s in step.dependent.steps
        ]
        return any(step.rule.relation == "cnj/su" for step in (*self.steps, *inner))

    def tree(self) -> Node:
        """The dependency tree, as the treebank would draw it: auxiliaries and conjunctions are heads."""
        is_question = self.complete and category(self.sign) in QUESTION_CATEGORIES
        return replace(self._node, mood=QUESTION if is_question else "")


def _rejoin_stranded(dependents: list[tuple[str, Node]]) -> tuple[tuple[str, Node], ...]:
    """Gives `er` back to its preposition; without one it is a plain modifier."""
    result = [pair for pair in dependents if pair[0] != "obj1/stranded"]
    for there in (node for relation, node in dependents if relation == "obj1/stranded"):
        for i, (relation, node) in enumerate(result):
            if node.word.tag == "prep.stranded" and not node.get("obj1"):
                result[i] = (relation, node.adding(("obj1", there)))
                break
        else:
            result.append(("mod", there))
    return tuple(result)
