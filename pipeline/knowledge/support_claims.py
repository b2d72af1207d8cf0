"""A response as the sentences that the checker reads, each with the knowledge and the talk that it needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.knowledge.entailment_inputs import Pair
from pipeline.knowledge.entailment_sources import Source, stems
from pipeline.text.words import content_words
from pipeline.turns import Turn

SHORT = 3  # content words; a sentence with no more than these seldom stands alone
_PRONOUN = re.compile(r"(?i)\b(it|its|he|his|him|she|her|they|their|them|this|these|those|one)\b")
_REACTION = re.compile(r"(?i)\b(yes|yeah|yep|no|nope|not|sure|correct|right|indeed|certainly|course)\b")


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    pair: Pair
    window: list[int]  # which of the source's sentences are read


def claims(known: Source, turn: Turn) -> Iterator[Claim]:
    """A sentence that cannot stand alone is read after the last one with a name, or else the user's."""
    said = [" ".join(utterance.split()) for utterance in turn.context[-3:] if utterance.strip()]
    asked = " ".join(said if said and _leans(said[-1]) and not _has_name(said[-1]) else said[-1:])
    named = None
    for number, (start, end) in enumerate(known.pieces.sentences(turn.response)):
        text = turn.response[start:end]
        answers = number == 0 and (asked.endswith("?") or _REACTION.search(text))
        lead_in = (named or asked) if answers or _leans(text) else ""
        window = known.window(text, lead_in)
        yield Claim(start, end, Pair(known.text(window), lead_in, text), window)
        named = text if _has_name(text) else named


def _leans(text: str) -> bool:
    return bool(_PRONOUN.search(text)) or len(stems(text)) <= SHORT


def _has_name(text: str) -> bool:
    return any(word[0].isupper() and content_words(word) for word in text.split()[1:])
