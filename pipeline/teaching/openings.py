"""Parting an example's answer from its style.

The context module writes a style's yes, no and "I don't know", since only it sees the question. It is frozen,
so it gets only words that it already has: the start of a new one would be finished wrongly.
"""

import re
from itertools import pairwise

from pipeline.knowledge.findings import NO, UNKNOWN, YES
from pipeline.text.questions import commitment
from pipeline.text.words import WORD, numbers, vocabulary, words
from pipeline.training.examples import capitalised, tidy
from pipeline.turns import Turn

PAUSE = re.compile(r"[,;:.!?…]+[\"')]*(?:\s+|$)|\s[-–—]+\s")
LONGEST_REMARK = 12  # words
_KNOWN = frozenset(words("yes yeah yep absolutely certainly indeed no nope I'm afraid not sadly alas"))
_RUN_ON = re.compile(r"(?i)(?:yes|yeah|yep|yup|nope|nah|no(?= (?:the|it|they|he|she|we|you|there)\b))\s+")


def clauses(text: str) -> list[str]:
    """They tile the text, each with the pause that ends it."""
    cuts = sorted({0, *(pause.end() for pause in PAUSE.finditer(text)), len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]


def parted(turn: Turn, kind: str) -> tuple[str, str]:
    """(the yes or no, the rest) of a response to which `kind` is due.

    An answer that the checks cannot read, such as "Aye,", is taken to be the first clause, and is replaced.
    """
    known, parts = vocabulary(turn.knowledge), clauses(turn.response)
    before_fact = next((i for i, part in enumerate(parts) if vocabulary([part]) & known), len(parts) - 1)
    if not before_fact:
        run_on = _RUN_ON.match(turn.response)
        bare = capitalised(kind)
        return (f"{bare},", turn.response[run_on.end() :]) if run_on else (f"{bare}.", turn.response)
    committing = [i for i in range(before_fact) if commitment(parts[i]) in (YES, NO)] or [0]
    own, last = parts[committing[0]], parts[committing[-1]].strip()
    is_known = commitment(own) == kind and set(words(own)) <= _KNOWN
    answer = own.strip(" ,;:.!?…-–—") if is_known else kind
    return capitalised(answer) + (last[-1] if last[-1] in ".!" else ","), "".join(parts[committing[-1] + 1 :])


def remark(turn: Turn) -> str:
    """What a reply says beside not knowing, as a sentence that could follow any such admission."""
    given, own = vocabulary(turn.knowledge + turn.context), ""
    for clause in clauses(turn.response):
        if not (vocabulary([clause]) & given or commitment(clause)):
            own += clause
        elif own.endswith(", ") and (end := clause.strip()[-1]) in ".!":
            own = f"{own[:-2]}{end} "
    fits = WORD.search(own) and len(words(own)) <= LONGEST_REMARK and not numbers(own)
    return tidy(own) if fits and commitment(own) in (None, UNKNOWN) else ""
