"""The ways in which a reply goes wrong."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.knowledge.findings import CHAT, CONTRADICTED, CORRECTION, DETAIL, NO, UNKNOWN, YES, Checked
from pipeline.knowledge.weak_labels import STYLED
from pipeline.ranking.writing.tact import is_grave, is_tactless
from pipeline.text.measures import invents_a_number, ngrams
from pipeline.text.questions import asks_yes_or_no, commitment
from pipeline.text.words import FUNCTION_WORDS, content_words, ends_sentence, vocabulary, words
from pipeline.turns import Turn

_AMOUNT = re.compile(r"[$£€]?\d+(?:[.,/:]\d+)*%?")


def failed_check(text: str, checked: Checked, turn: Turn, answer: str | None) -> str | None:
    """Why a candidate may not win, whatever its score. `answer` is the kind that is due."""
    if any(support.verdict == CONTRADICTED for support in checked.supports):
        return "contradicts the knowledge"
    if invents_a_number(text, turn):
        return "has a number that it was not given"
    if is_tactless(text, turn):
        return "is tactless"
    said = commitment(text)
    if answer in (YES, NO, UNKNOWN):
        allowed = {answer}
    elif answer == CORRECTION:
        allowed = {NO}
    elif answer == CHAT and not asks_yes_or_no(" ".join(turn.context[-1:])):
        allowed = {YES, NO, UNKNOWN}
    else:
        allowed = set() if answer == DETAIL else {UNKNOWN}
    return None if said is None or said in allowed else "gives another answer than is due"


def evades(text: str, answer: str | None) -> bool:
    """Whether a yes, a no or an "I don't know" is due, and the reply opens with none."""
    return answer in (YES, NO, UNKNOWN) and commitment(text) is None


def is_flat(text: str, style_confidence: float | None, turn: Turn) -> bool:
    """Whether a style is wanted, and is in doubt or adds no word. That is no fault on a grave matter."""
    if style_confidence is None or is_grave(turn):
        return False
    return style_confidence < STYLED or vocabulary([text]) <= vocabulary(turn.knowledge + turn.context)


def presumes_thanks(text: str, turn: Turn) -> bool:
    thanked = {"thanks", "thank", "thx", "cheers"} & set(words(" ".join(turn.context[-1:])))
    return bool(re.search(r"(?i)you(?:'re| are) (?:\w+ )?welcome|my pleasure", text)) and not thanked


def splices(text: str, knowledge: Sequence[str]) -> int:
    """How often the reply joins two words of the knowledge that the knowledge does not join.

    Facts are garbled at such joins: "born in Halifax, raised in Suffolk" becomes "born in Suffolk".
    """
    source = words(" ".join(knowledge))
    known, near = set(source), set(ngrams([word for word in source if word not in FUNCTION_WORDS], 2))
    return sum(a in known and b in known and (a, b) not in near for a, b in ngrams(content_words(text), 2))


def repeats(text: str) -> int:
    """Content words said again."""
    return sum(count - 1 for count in Counter(content_words(text)).values())


def altered_amounts(text: str, sources: Sequence[str]) -> int:
    """Numbers whose sign or scale is not the source's, as "74%" for "74/100"."""
    return len(set(_AMOUNT.findall(text)) - set(_AMOUNT.findall(" ".join(sources))))


def is_unfinished(text: str) -> bool:
    unbalanced = text.count('"') % 2 or text.count("(") != text.count(")")
    return bool(unbalanced) or not (text.endswith(".") or ends_sentence(text.rpartition(" ")[2]))
