"""Whether replies answer their questions, by their text alone: the reader's verdict plays no part."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.knowledge.findings import CHAT, CORRECTION, NO, UNKNOWN, YES
from pipeline.text.measures import facts_kept, ngrams
from pipeline.text.questions import commitment
from pipeline.text.words import vocabulary
from pipeline.training.answers import answer_due
from pipeline.turns import Turn

STOCK_GROUP = 50  # replies, each to other knowledge


def detail_of(turn: Turn) -> frozenset[str]:
    """The words of the detail asked for: those of the knowledge, and not of the question, that all the
    written replies have. In an FAQ they are those that only the right answer has."""
    new = vocabulary(turn.knowledge) - vocabulary(turn.context[-1:])
    if replies := turn.extra.get("replies"):
        texts = [
            r["text"] if isinstance(r, dict) else " ".join(text for text, _ in r) for r in replies.values()
        ]
        return new.intersection(*(vocabulary([text]) for text in texts)) or new & vocabulary([turn.response])
    if isinstance(right := turn.extra.get("evidence"), int):
        others = [*turn.knowledge[:right], *turn.knowledge[right + 1 :], str(turn.extra.get("place", ""))]
        return new - vocabulary(others)
    return new & vocabulary([turn.response])


def gives_the_detail(text: str, turn: Turn) -> bool:
    """One of its numbers if it has any, and otherwise half its words."""
    detail, said = detail_of(turn), vocabulary([text])
    if figures := {word for word in detail if word[0].isdigit()}:
        return bool(figures & said)
    return 2 * len(detail & said) >= len(detail)


def answers_right(text: str, turn: Turn) -> bool:
    due, said = answer_due(turn), commitment(text)
    if due in (YES, NO, UNKNOWN):
        return said == due
    if due == CHAT:
        return facts_kept(text, turn) > 0
    return gives_the_detail(text, turn) and not (due == CORRECTION and said == YES)


def verdicts(pairs: Sequence[tuple[str, Turn]]) -> dict[str, list[bool]]:
    """For the turns that name their `kind`."""
    asked = [(text, turn) for text, turn in pairs if turn.extra.get("kind")]
    polar = [
        (commitment(text), due) for text, turn in asked if (due := answer_due(turn)) in (YES, NO, UNKNOWN)
    ]
    return {
        "answers_right": [answers_right(*pair) for pair in asked],
        "wrong_yes_or_no": [said in (YES, NO) and said != due for said, due in polar],
    }


def stock_phrases(pairs: Sequence[tuple[str, Turn]]) -> list[bool]:
    """For each reply in a group of 40 to 60, whether one of its word 4-grams is in three of the group."""
    groups: list[dict[tuple[str, ...], str]] = []
    for text, turn in pairs:
        room = (own for own in groups if turn.knowledge not in own and len(own) < STOCK_GROUP)
        if (group := next(room, None)) is None:
            groups.append(group := {})
        group[turn.knowledge] = text
    found = []
    for group in (group for group in groups if len(group) >= 40):
        grams = [set(ngrams(re.findall(r"[\w']+", text.lower()), 4)) for text in group.values()]
        counts = Counter(gram for own in grams for gram in own)
        found += [any(counts[gram] >= 3 for gram in own) for own in grams]
    return found
