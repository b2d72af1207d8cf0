"""Dependency trees, the logical forms made from them, and their triples."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from pipeline.grammar.formalism.notation import dutch_definitions

Span: TypeAlias = tuple[int, int]  # of words; longer than one for a name such as "Den Haag"
Triple: TypeAlias = tuple[Span, str, Span]
Dependents: TypeAlias = tuple[tuple[str, "Node"], ...]

QUESTION = "question or command"
QUESTION_CATEGORIES = ("sv1", "whq")
_DISTRIBUTED = ("su", "det", "obj1", "obj2", "predc", "pc", "ld", "vc", "sup", "se")


class Word(NamedTuple):
    form: str  # without the sentence's capital; in a logical form, empty where the grammar chooses it
    lemma: str
    tag: str  # a lexical type: the part of speech, then its attributes, as in noun.sg.de
    span: Span = (0, 0)

    @property
    def pos(self) -> str:
        return self.tag.partition(".")[0]

    @property
    def finite(self) -> bool:
        return self.tag.startswith(("verb.present", "verb.past", "verb.imperative"))


NO_WORD = Word("", "", "")  # heads loose fragments, and lists without a conjunction


@dataclass(frozen=True)
class Node:
    """A word with its dependents. What conjuncts share hangs from their conjunction."""

    word: Word
    dependents: Dependents = ()
    gap: str = ""  # the role in this clause of the relative or question word above it
    mood: str = ""  # at the root only

    def get(self, *relations: str) -> list["Node"]:
        return [node for relation, node in self.dependents if relation in relations]

    def walk(self) -> Iterator["Node"]:
        yield self
        for _, node in self.dependents:
            yield from node.walk()

    def adding(self, *dependents: tuple[str, "Node"]) -> "Node":
        return Node(self.word, self.dependents + dependents, self.gap, self.mood)

    @property
    def anchor(self) -> Span:
        """Where the head word stands; for a node without a word, its first dependent's."""
        return self.word.span if self.word.tag else min(node.anchor for _, node in self.dependents)

    def __str__(self) -> str:
        attributes = " ".join(filter(None, (self.word.tag, self.gap and f"gap={self.gap}", self.mood)))
        dependents = "".join(f", {relation}: {node}" for relation, node in self.dependents)
        spelling = f"{self.word.form!r} " if self.word.form not in ("", self.word.lemma) else ""
        return f"{self.word.lemma}({spelling}{attributes}{dependents})"


def unordered(tree: Node) -> Node:
    """The logical form: the tree without positions, its dependents in alphabetical order."""
    dependents = [(relation, unordered(node)) for relation, node in tree.dependents]
    dependents.sort(key=lambda dependent: (dependent[0], str(dependent[1])))
    return replace(tree, word=tree.word._replace(span=(0, 0)), dependents=tuple(dependents))


def governed(node: Node) -> Node | None:
    """The verb that forms a cluster with this auxiliary or `te`, if there is one."""
    if node.word.tag == "te":
        return next((body for body in node.get("body") if body.word.tag == "verb.infinitive"), None)
    for below in node.get("vc") if node.word.pos == "verb" else ():
        if below.word.tag in ("verb.infinitive", "verb.participle"):
            return below
        if (
            below.word.tag == "te"
            and node.word.lemma in dutch_definitions().lists["raising"]
            and governed(below)
        ):
            return below
    return None


def triples(tree: Node, perfect_with_zijn: Collection[str]) -> frozenset[Triple]:
    """The dependencies of a tree, with those that the treebank marks by co-indexing.

    These follow from the tree: the subject of an auxiliary is also its verb's subject, or its object in a
    passive; a relative pronoun fills its gap; conjuncts share what hangs from their conjunction.
    """
    found: set[Triple] = set()

    def visit(node: Node, inherited: list[tuple[str, Node]], passive: str = "") -> None:
        conjuncts = node.get("cnj")
        own = list(node.dependents)
        handed_down: list[tuple[str, Node]] = []
        if conjuncts:
            shared = [dependent for dependent in own if dependent[0] in _DISTRIBUTED]
            own = [dependent for dependent in own if dependent[0] not in _DISTRIBUTED]
            handed_down, inherited = inherited + shared, []
            for _, dependent in shared:
                visit(dependent, [])
        elif node.word.pos in ("te", "comp"):
            handed_down, inherited = inherited, []
        elif governed(node):
            handed_down = [dependent for dependent in inherited if dependent[0] != "su"]
            inherited = [dependent for dependent in inherited if dependent[0] == "su"]
        elif passive and not node.get("obj1"):
            if node.word.tag == "verb.infinitive":
                is_passive = passive == "zijn te"
            else:
                is_passive = passive == "worden" or node.word.lemma not in perfect_with_zijn
            inherited = [("obj1" if is_passive and role == "su" else role, n) for role, n in inherited]
        inherited = [(role, filler) for role, filler in inherited if not node.get(role) or role == "mod"]
        for relation, dependent in own + inherited:
            if relation == "stranded":
                stranded = [pp for _, pp in own if pp.word.tag == "prep.stranded" and not pp.get("obj1")]
                found.update((pp.anchor, "obj1", dependent.anchor) for pp in stranded[:1])
            elif dependent.anchor != node.anchor:
                found.add((node.anchor, relation, dependent.anchor))
        for relation, dependent in own:
            if dependent.gap:
                visit(dependent, [(dependent.gap, node)])
            elif relation == "cnj" or (relation == "body" and node.word.pos in ("te", "comp")):
                visit(
                    dependent, handed_down, f"{passive} te" if passive and node.word.tag == "te" else passive
                )
            elif relation == "vc" and node.word.pos == "verb" and _is_controlled(dependent):
                roles = dict(own + inherited)
                order = ("su",) if dependent.word.tag == "verb.participle" else ("obj2", "obj1", "su")
                controller = [("su", roles[role]) for role in order if role in roles][:1]
                is_passive = node.word.lemma in dutch_definitions().lists["passive"]
                visit(dependent, controller + handed_down, node.word.lemma if is_passive else "")
            else:
                visit(dependent, [])

    visit(tree, [])
    return frozenset(found)


def _is_controlled(clause: Node) -> bool:
    """Whether a verbal complement is non-finite, and so takes its subject from above."""
    if clause.word.pos == "verb":
        return not clause.word.finite
    return any(_is_controlled(node) for node in clause.get("body", "cnj"))
