"""The features of a candidate reply that count only in writing.

Each is kept apart for four kinds of request, which want different things of a reply: styled ones, and plain
ones with a short fact, with a long one, or where most candidates are just chat.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline.ranking.shared import shared_features
from pipeline.ranking.writing import faults, likely_words
from pipeline.ranking.writing.likely_words import Prompt
from pipeline.text.measures import copied, f1, facts_kept, keeps_a_fact, opening
from pipeline.text.words import numbers, similarity, unsupported, vocabulary, words
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

SHORT_FACT = 17  # words; rewording so short a sentence only risks making it false


@dataclass(frozen=True)
class Written:
    """A candidate as it left the decoder."""

    text: str
    segments: tuple[Segment, ...]
    log_probabilities: tuple[float, ...]  # of its tokens, but for those that open a segment
    style_confidence: float | None = None  # None where no style is asked for

    def pieces(self, *modules: str) -> list[str]:
        return [self.text[s.start : s.end] for s in self.segments if s.module in modules]


def claims(written: Written, heard: frozenset[str]) -> int:
    """Context segments that state something new about the world. Nothing backs those up."""
    statements = [
        piece
        for piece in written.pieces(CONTEXT)
        if "?" not in piece and not {"i", "my", "me"} & set(words(piece))
    ]
    return sum(len(piece.split()) > 3 and bool(vocabulary([piece]) - heard) for piece in statements)


def states_its_number(text: str, turn: Turn) -> bool:
    """Whether the reply gives a number from the best sentence that the conversation has not had."""
    return bool(numbers(text) & (numbers(" ".join(turn.knowledge[:1])) - numbers(" ".join(turn.context))))


def kind_of_request(candidates: Sequence[Written], turn: Turn) -> str:
    if candidates[0].style_confidence is not None:
        return "styled"
    if 2 * sum(keeps_a_fact(own.text, turn) for own in candidates) < len(candidates):
        return "chat"
    return "short fact" if len(" ".join(turn.knowledge[:1]).split()) <= SHORT_FACT else "long fact"


def expectations(candidates: Sequence[Written], turn: Turn) -> list[float]:
    """The F1 that each candidate can expect against what a person would say."""
    factual = kind_of_request(candidates, turn) != "chat"
    texts = [candidate.text for candidate in candidates]
    return likely_words.expected_f1(texts, Prompt(turn, factual), likely_words.shipped(factual))


def candidate_features(candidates: Sequence[Written], turn: Turn) -> dict[int, dict[str, float]]:
    """Shared and writing features by index, for the first candidate with each text.

    `turn` holds the selected knowledge, best first.
    """
    texts = [candidate.text for candidate in candidates]
    asked, expected = kind_of_request(candidates, turn), expectations(candidates, turn)
    features = {}
    for i, own in enumerate(candidates):
        if texts.index(own.text) == i:
            writing = writing_features(own, candidates, turn) | {"likely words": 10 * expected[i]}
            named = {f"{name} ({asked})": float(value) for name, value in writing.items() if value}
            features[i] = shared_features(own.text, own.segments, turn) | named
    return features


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
        "misses the point": faults.misses_the_point(text, turn),
        "share copied": from_knowledge,
        "recites a long sentence": faults.recited(text, turn.knowledge),
        "knowledge words joined anew": min(faults.splices(text, turn.knowledge), 4),
        "new words in plain segments": min(len(vocabulary(written.pieces(PLAIN)) - heard), 6) / 2,
        "new words in context segments": min(len(vocabulary(written.pieces(CONTEXT)) - heard), 6) / 2,
        "unsupported numbers and names": min(len(unsupported(text, sources)), 3),
        "altered amounts": min(faults.altered_amounts(text, sources), 2),
        "claims in context segments": claims(written, heard),
        "context segments": len(written.pieces(CONTEXT)),
        "share of the best sentence kept": similarity(" ".join(turn.knowledge[:1]), vocabulary([text])),
        "added negation": float(
            negations(" ".join(written.pieces(PLAIN))) > negations(" ".join(turn.knowledge))
        ),
        "repeated words": min(faults.repeats(text, turn.knowledge), 4),
        "echoes the conversation": copied(text, turn.context),
        "unfinished sentence": float(faults.is_unfinished(text, turn.knowledge)),
        "answer that does not fit": min(faults.misfits(text, turn), 2),
        "added article": faults.added_articles(text, turn.knowledge),
        "answers a question with a fact": float(facts >= 2 and faults.is_asked(turn)),
    }
    if style_confidence is not None:
        features["style confidence"] = style_confidence
        features["style beyond doubt"] = sureness(style_confidence)
    return features


def sureness(confidence: float) -> float:
    """From 0 to 1, by the nines in a confidence up to 0.997. A classifier gives most replies over 0.9."""
    return -math.log10(max(1 - confidence, 0.003)) / -math.log10(0.003)


def negations(text: str) -> int:
    return sum(word in ("not", "no", "never", "t", "cannot") for word in words(text))
