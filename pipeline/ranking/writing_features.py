"""The features of a candidate reply that count only in writing.

Each is kept apart for three kinds of request, which want different things of a reply: styled ones,
plain ones, and plain ones where most candidates are just chat.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline.measures import copied, f1, facts_kept, ngrams, opening
from pipeline.ranking.shared import shared_features
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn
from pipeline.words import (
    FUNCTION_WORDS,
    content_words,
    ends_sentence,
    numbers,
    similarity,
    unsupported,
    vocabulary,
    words,
)

_AMOUNT = re.compile(r"[$£€]?\d+(?:[.,/:]\d+)*%?")


@dataclass(frozen=True)
class Written:
    """A candidate as it left the decoder."""

    text: str
    segments: tuple[Segment, ...]
    log_probabilities: tuple[float, ...]  # of its tokens, but for those that open a segment
    style_confidence: float | None = None  # None where no style is asked for

    def pieces(self, *modules: str) -> list[str]:
        return [self.text[s.start : s.end] for s in self.segments if s.module in modules]


def splices(text: str, knowledge: Sequence[str]) -> int:
    """How often the reply joins two words of the knowledge that the knowledge does not join.

    Facts are garbled at such joins: "born in Halifax, raised in Suffolk" becomes "born in Suffolk".
    """
    source = words(" ".join(knowledge))
    known, pairs = set(source), set(ngrams(source, 2))
    facts = [word for word in source if word not in FUNCTION_WORDS]
    near = set(ngrams(facts, 2))
    own = content_words(text)
    jumps = sum(a in known and b in known and (a, b) not in near for a, b in ngrams(own, 2))
    strays = sum(b[0].isdigit() and a in known and (a, b) not in pairs for a, b in ngrams(words(text), 2))
    return jumps + strays


def repeats(text: str, knowledge: Sequence[str]) -> int:
    """Content words said again, beyond how often the knowledge says them."""
    source = Counter(content_words(" ".join(knowledge)))
    return sum(max(count - max(source[word], 1), 0) for word, count in Counter(content_words(text)).items())


def altered_amounts(text: str, sources: Sequence[str]) -> int:
    """Numbers whose sign or scale is not the source's, as "74%" for "74/100"."""
    return len(set(_AMOUNT.findall(text)) - set(_AMOUNT.findall(" ".join(sources))))


def claims(written: Written, heard: frozenset[str]) -> int:
    """Context segments that state something new about the world. Nothing backs those up."""
    statements = [
        piece
        for piece in written.pieces(CONTEXT)
        if "?" not in piece and not {"i", "my", "me"} & set(words(piece))
    ]
    return sum(len(piece.split()) > 3 and bool(vocabulary([piece]) - heard) for piece in statements)


def recited(text: str, knowledge: Sequence[str]) -> float:
    """The share copied, where the best sentence is long. A short fact is best stated just as it is."""
    length = len(" ".join(knowledge[:1]).split())
    return copied(text, knowledge) * min(max(length - 15, 0) / 8, 1)


def misses_the_point(text: str, turn: Turn) -> float:
    """The share of the best sentence's first three content words that the reply and the question both lack.

    Those are a field's label, or a sentence's subject and verb. Words match by their first three letters.
    """
    best = " ".join(turn.knowledge[:1])
    label, colon, _ = best[:30].partition(": ")
    head = content_words(label if colon else best)[:3]
    said = {word[:3] for word in words(" ".join((text, *(() if colon else turn.context[-1:]))))}
    return sum(word[:3] not in said for word in head) / max(len(head), 1)


def is_unfinished(text: str) -> bool:
    unbalanced = text.count('"') % 2 or text.count("(") != text.count(")")
    return bool(unbalanced) or not (text.endswith(".") or ends_sentence(text.rpartition(" ")[2]))


def states_its_number(text: str, turn: Turn) -> bool:
    """Whether the reply gives a number from the best sentence that the conversation has not had."""
    return bool(numbers(text) & (numbers(" ".join(turn.knowledge[:1])) - numbers(" ".join(turn.context))))


def candidate_features(candidates: Sequence[Written], turn: Turn) -> dict[int, dict[str, float]]:
    """Shared and writing features by index, for the first candidate with each text.

    `turn` holds the selected knowledge, best first.
    """
    texts = [candidate.text for candidate in candidates]
    return {
        i: shared_features(own.text, own.segments, turn) | writing_features(own, candidates, turn)
        for i, own in enumerate(candidates)
        if texts.index(own.text) == i
    }


def writing_features(written: Written, rivals: Sequence[Written], turn: Turn) -> dict[str, float]:
    style_confidence = written.style_confidence
    text, sources = written.text, (*turn.knowledge, *turn.context)
    heard = vocabulary(sources)
    facts = facts_kept(text, turn)
    from_knowledge = copied(text, turn.knowledge)
    features = {
        "mean log-probability": fmean(written.log_probabilities or [0.0]),
        "least likely token": min(written.log_probabilities, default=0.0) / 3,
        "agreement with the other candidates": 5
        * fmean([f1(text, r.text) for r in rivals if r is not written] or [0]),
        "length": min(len(text.split()), 40) / 10,
        "keeps a fact": float(facts >= 2),
        "facts kept": math.log1p(facts),
        "facts from the best sentence": math.log1p(facts_kept(text, Turn(turn.context, turn.knowledge[:1]))),
        "states the fact's number": float(states_its_number(text, turn)),
        "F1 with the best sentence": 3 * f1(text, " ".join(turn.knowledge[:1])),
        "new words": min(len(vocabulary([text]) - heard), 10) / 3,
        "opens like other candidates": float(
            any(opening(r.text) == opening(text) for r in rivals if r is not written)
        ),
        "several segments": float(len(written.segments) > 1),
        "misses the point": misses_the_point(text, turn),
        "share copied": from_knowledge,
        "recites a long sentence": recited(text, turn.knowledge),
        "knowledge words joined anew": min(splices(text, turn.knowledge), 4),
        "new words in plain segments": min(len(vocabulary(written.pieces(PLAIN)) - heard), 6) / 2,
        "new words in context segments": min(len(vocabulary(written.pieces(CONTEXT)) - heard), 6) / 2,
        "unsupported numbers and names": min(len(unsupported(text, sources)), 3),
        "altered amounts": min(altered_amounts(text, sources), 2),
        "claims in context segments": claims(written, heard),
        "context segments": len(written.pieces(CONTEXT)),
        "share of the best sentence kept": similarity(" ".join(turn.knowledge[:1]), vocabulary([text])),
        "added negation": float(
            negations(" ".join(written.pieces(PLAIN))) > negations(" ".join(turn.knowledge))
        ),
        "repeated words": min(repeats(text, turn.knowledge), 4),
        "echoes the conversation": copied(text, turn.context),
        "unfinished sentence": float(is_unfinished(text)),
    }
    if style_confidence is not None:
        features["style confidence"] = style_confidence
        features["style beyond doubt"] = sureness(style_confidence)
    factual = 2 * sum(facts_kept(rival.text, turn) >= 2 for rival in rivals) >= len(rivals)
    asked = "styled" if style_confidence is not None else "plain" if factual else "chat"
    return {f"{name} ({asked})": float(value) for name, value in features.items() if value}


def sureness(confidence: float) -> float:
    """From 0 to 1, by the nines in a confidence up to 0.997. A classifier gives most replies over 0.9."""
    return -math.log10(max(1 - confidence, 0.003)) / -math.log10(0.003)


def negations(text: str) -> int:
    return sum(word in ("not", "no", "never", "t", "cannot") for word in words(text))
