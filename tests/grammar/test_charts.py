"""The two charts against plain enumeration, and against each other."""

from itertools import permutations, product

import numpy as np
import pytest

from pipeline.grammar.charts.generator import generate
from pipeline.grammar.charts.parser import RULE_WEIGHT, Choices, parse
from pipeline.grammar.formalism.derivation import Derivation, Step
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.rules import LEFT, RIGHT, satisfies

RELATIONS = ("su", "obj1", "det", "mod", "governor")
TAGS = {
    "Jan": "name.sg.de", "zag": "verb.past.sg", "de": "det.de", "man": "noun.sg.de", "hem": "pron.acc",
    "heeft": "verb.present.3", "gezien": "verb.participle", "nu": "adv", "hij": "pron.nom.3.sg",
}  # fmt: skip
SENTENCES = ["Jan zag de man", "nu zag Jan hem", "nu heeft hij hem gezien"]


def every_choice(forms, lexicon):
    """Any word may depend on any other, at a random score."""
    random = np.random.default_rng(0)
    words: list[Word] = [lexicon.word(form, TAGS[form], (i, i + 1)) for i, form in enumerate(forms)]
    pairs = permutations(range(len(words)), 2)
    return Choices(
        [(word, sign, -random.random()) for word in words for sign in lexicon.signs(word)],
        {pair: [(relation, -random.random()) for relation in RELATIONS] for pair in pairs},
        [-random.random() for _ in words],
    )


def enumerated(choices, grammar, start, end):
    """Every derivation of a span with its score: no chart, no packing."""
    for word, sign, score in choices.words:
        if word.span == (start, end):
            yield score, Derivation(word, sign)
    for middle in range(start + 1, end):
        for left, right in product(
            *(enumerated(choices, grammar, *span) for span in [(start, middle), (middle, end)])
        ):
            for side, (_, head), (_, dependent) in [(RIGHT, left, right), (LEFT, right, left)]:
                for relation, score in choices.attachments[head.word.span[0], dependent.word.span[0]]:
                    for rule, sign, frequency in grammar.combine(side, relation, head.sign, dependent.sign):
                        total = left[0] + right[0] + score + RULE_WEIGHT * frequency
                        yield total, Derivation(head.word, sign, Step(rule, head, dependent))


def shape(derivation):
    step = derivation.step
    return (
        (step.rule, shape(step.head), shape(step.dependent)) if step else (derivation.word, derivation.sign)
    )


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_parser_finds_what_enumeration_finds_in_order_of_score(dutch, sentence):
    choices = every_choice(sentence.split(), dutch.model.lexicon)
    expected = sorted(
        (
            (score + choices.roots[derivation.word.span[0]], derivation)
            for score, derivation in enumerated(choices, dutch.model.grammar, 0, len(choices.roots))
            if satisfies(derivation.sign, "root", "sentence")
        ),
        key=lambda pair: -pair[0],
    )
    found = list(parse(choices, dutch.model.grammar))
    assert len(found) > 1
    assert [score for score, _ in found] == pytest.approx([score for score, _ in expected])
    assert {shape(d) for _, d in found} == {shape(d) for _, d in expected}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_varied_derivations_are_the_best_for_each_step_that_any_parse_has(dutch, sentence):
    forest = parse(every_choice(sentence.split(), dutch.model.lexicon), dutch.model.grammar)

    def best_by_step(found):
        best = {}
        for score, derivation in found:
            for s in derivation.all_steps():
                parts = [(d.word, d.sign, d.words[0].span, d.words[-1].span) for d in (s.head, s.dependent)]
                best.setdefault((s.rule, *parts), score)
        return best

    scores = {shape(derivation): score for score, derivation in forest}
    varied = list(forest.varied())
    assert [score for score, _ in varied] == pytest.approx([scores[shape(d)] for _, d in varied])
    assert best_by_step(varied) == pytest.approx(best_by_step(forest))


@pytest.mark.parametrize("sentence", SENTENCES)
def test_the_generator_gives_exactly_the_orders_that_parse_to_the_logical_form(dutch, sentence):
    model = dutch.model
    orders = {}
    for order in permutations(sentence.split()):
        for _, derivation in parse(every_choice(order, model.lexicon), model.grammar):
            if not derivation.complete:
                break
            orders.setdefault(model.logical_form(derivation.tree()), set()).add(derivation.spoken)
    meaning = dutch.parse(sentence)[0].logical_form
    forest = generate(meaning, model.grammar, model.lexicon, model.order_guide.precedence)
    assert {derivation.spoken for _, derivation in forest} == orders[meaning]
    assert len(orders[meaning]) > 1
