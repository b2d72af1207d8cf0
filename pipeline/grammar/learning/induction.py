"""Reading the inventory of rules off the treebank, by parsing each sentence with its gold analysis."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.grammar.charts.parser import Choices, parse
from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.plans import Plan, plans
from pipeline.grammar.formalism.rules import FRAGMENT, LEFT, Grammar, Rule, category
from pipeline.grammar.formalism.treebank import Example

ROOT = -1
_UNSTRESSED = ("se", "svp", "det", "app")  # reflexives, particles and parts of a noun phrase stay put


@dataclass(frozen=True)
class Attachment:
    word: Word
    head: int  # the position of the head's first word, or ROOT
    relation: str


def attachments(example: Example) -> list[Attachment]:
    """The gold tree in the grammar's terms. A branch that still crosses another is moved up."""
    words, heads, relations = {}, {}, {}

    def visit(plan: Plan, head: int, relation: str) -> None:
        position = plan.word.span[0]
        words[position], heads[position], relations[position] = plan.word, head, relation
        for slot in plan.slots:
            visit(slot.options[0], position, slot.relation)

    def is_below(word: int, head: int) -> bool:
        return word == head or (word != ROOT and is_below(heads[word], head))

    def crosses(word: int) -> bool:
        low, high = sorted((word, heads[word]))
        return not all(is_below(other, heads[word]) for other in words if low < other < high)

    visit(plans(example.tree)[0], ROOT, "root")
    while crossing := [word for word in words if crosses(word)]:
        word = min(crossing, key=lambda word: abs(word - heads[word]))
        heads[word], relations[word] = heads[heads[word]], relations[word].rstrip("^")
    return [Attachment(words[position], heads[position], relations[position]) for position in sorted(words)]


def gold_derivation(example: Example, lexicon: Lexicon, grammar: Grammar) -> Derivation | None:
    """The gold tree as a derivation, or as much of it as the grammar allows."""
    gold = attachments(example)
    words = [
        (a.word, sign, 0.0)
        for a in gold
        for sign in lexicon.signs(a.word)
        if not a.word.finite or (category(sign) == "ssub") == (a.word.span in example.verb_final)
    ]
    arcs = {(a.head, a.word.span[0]): [(a.relation, 0.0)] for a in gold}
    forest = parse(Choices(words, arcs, [-10.0] * len(example.tokens)), grammar)
    return next((derivation for _, derivation in forest), None)


def gold_derivations(examples: Sequence[Example]) -> list[Derivation | None]:
    """Under all that the grammar file allows."""
    lexicon, everything = Lexicon.induce(examples), Grammar()
    return [gold_derivation(example, lexicon, everything) for example in examples]


def induce_rules(derivations: Iterable[Derivation | None], least: int = 2) -> dict[Rule, int]:
    """The rules that the gold trees use `least` times or more; a rarer one is often a slip.

    Whatever may stand in the middle field may also be fronted, whether or not the treebank shows it.
    """
    used = (step.rule for derivation in derivations if derivation for step in derivation.all_steps())
    counts = Counter(rule for rule in used if rule.name != FRAGMENT)
    rules = {rule: count for rule, count in counts.items() if count >= least}
    for rule in list(rules):
        if (
            rule.name in ("middle-field", "after-finite-verb")
            and rule.relation.rstrip("^") not in _UNSTRESSED
        ):
            rules.setdefault(Rule("fronting", LEFT, rule.relation, "sv1", rule.dependent), 1)
    return rules
