"""Plain replies of every kind, from `answers`, for a taught style to practise on."""

import random
from functools import cache

from pipeline.knowledge.findings import ANSWERS
from pipeline.training import answers, questions
from pipeline.training.examples import Example
from pipeline.turns import PLAIN


@cache
def _by_kind() -> dict[str, list[Example]]:
    """Those that end in one sentence of knowledge, with nothing but the answer before it."""
    plain = [example for example in questions.written(answers.turns("train")) if example.style == PLAIN]
    usable = [example for example in plain if len(questions.statement(example) or ()) == 1]
    return {kind: [example for example in usable if example.answer == kind] for kind in ANSWERS}


def practice(count: int, rng: random.Random) -> list[Example]:
    """The kinds take turns, so that a style keeps its yes, its no and its "I don't know"."""
    return [rng.choice(_by_kind()[ANSWERS[number % len(ANSWERS)]]) for number in range(count)]
