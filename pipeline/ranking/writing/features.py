"""The features of a candidate reply that count only in writing. Their weights are all learned."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from pipeline.knowledge.findings import CHAT, UNKNOWN, Checked
from pipeline.knowledge.weak_labels import EVALUATIVE
from pipeline.ranking.shared import shared_features
from pipeline.ranking.writing import faults, likely_words, tact
from pipeline.text.measures import copied, f1, facts_kept, keeps_a_fact, ngrams
from pipeline.text.questions import commitment
from pipeline.text.words import numbers, similarity, unsupported, vocabulary, words
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

ADDITION = 0.2  # the value of a feature of single words, which are rare: the prior then holds it closer to 0
# These favour a fact. In small talk they have weights of their own, or ranking would undo a chatty structure.
FOR_FACTS = ("faithfulness", "new words", "facts kept", "states a number", "share copied", "length")


@dataclass(frozen=True)
class Brief:
    """What a reply has to answer."""

    turn: Turn  # with the selected knowledge
    answer: str | None  # the kind that is due, or None where the reader is unsure
    plain: str = ""  # for a styled reply, the greedy plain one, which more often finds the right detail


@dataclass(frozen=True)
class Written:
    """A candidate, with what the models make of it."""

    text: str
    segments: tuple[Segment, ...]
    log_probabilities: tuple[float, ...]  # of its tokens, and of its end
    checked: Checked
    style_confidence: float | None = None  # None where no style is asked for

    def pieces(self, *modules: str) -> list[str]:
        return [self.text[s.start : s.end] for s in self.segments if s.module in modules]


def candidate_features(candidates: Sequence[Written], brief: Brief) -> dict[int, dict[str, float]]:
    """Shared and writing features by index, for the first candidate with each text."""
    texts, turn = [candidate.text for candidate in candidates], brief.turn
    styled, grave = candidates[0].style_confidence is not None, tact.is_grave(turn)
    small_talk, factual = [0.0] * len(texts), True
    if brief.answer == CHAT and not styled:
        factual = 2 * sum(keeps_a_fact(text, turn) for text in texts) >= len(texts)
        prompt = likely_words.Prompt(turn, factual)
        small_talk = likely_words.expected_f1(texts, prompt, likely_words.shipped(factual))
    features = {}
    for i, own in enumerate(candidates):
        if texts.index(own.text) == i:
            found = _truth(own, brief) | _point(own, texts[:i] + texts[i + 1 :], brief) | _wording(own, brief)
            found |= {"likely words in small talk": 10 * small_talk[i]} | (
                _style(own, turn, grave) if styled else {}
            )
            named = {
                name + " in small talk" * (name in FOR_FACTS and not factual): float(value)
                for name, value in found.items()
                if value
            }
            features[i] = shared_features(own.text, own.segments, turn) | named
    return features


def _truth(written: Written, brief: Brief) -> dict[str, float]:
    text, turn, checked = written.text, brief.turn, written.checked
    sources = (*turn.knowledge, *turn.context)
    heard, negations = vocabulary(sources), _negations(" ".join(turn.knowledge))
    stated = " ".join(text[s.start : s.end] for s in written.segments if s.module != CONTEXT)
    return {
        "chance of a contradiction": checked.contradiction,
        "any doubt of a contradiction": sureness(1 - checked.contradiction) - 1,
        "makes sense": checked.sense,
        "faithfulness": checked.faithfulness or 0,
        "unsupported names": min(len(unsupported(text, sources)), 2),
        "altered amounts": min(faults.altered_amounts(text, sources), 2),
        "knowledge words joined anew": min(faults.splices(text, turn.knowledge), 4) / 2,
        "new words": min(len(vocabulary([text]) - heard), 10) / 3,
        "new words in plain segments": min(len(vocabulary(written.pieces(PLAIN)) - heard), 6) / 2,
        "added negation": _negations(stated) > negations,
        "lost negation": bool(negations) and not _negations(text),
    }


def _point(written: Written, rivals: Sequence[str], brief: Brief) -> dict[str, float]:
    text, turn = written.text, brief.turn
    known = vocabulary(turn.knowledge)
    details = [vocabulary([own]) & known for own in (text, *rivals)]
    plain = vocabulary([brief.plain]) & known - vocabulary(turn.context[-1:])
    unasked = details[0] - plain - vocabulary(turn.context[-1:]) if brief.plain else ()
    taken_up = similarity(" ".join(turn.context[-1:]), vocabulary([text]))
    aside = " in chat" * (brief.answer == CHAT)
    return {
        f"the plain reply's details{aside}": 2 * len(details[0] & plain) / (len(plain) or 1),
        f"details beyond the plain reply's{aside}": min(len(unasked), 4) / 2,
        f"agreement with the plain reply{aside}": 2 * f1(text, brief.plain),
        "pleads ignorance": brief.answer != UNKNOWN and commitment(text) == UNKNOWN,
        "keeps no fact": brief.answer != CHAT and not facts_kept(text, turn),
        "facts kept": math.log1p(facts_kept(text, turn)),
        "states a number": bool(numbers(text) & numbers(" ".join(turn.knowledge))),
        "takes up the question": taken_up,
        "names what it does not know": 2 * taken_up * (brief.answer == UNKNOWN),
        "answers thanks that were not given": faults.presumes_thanks(text, turn),
        "echoes the conversation": copied(text, turn.context),
        "agreement with the other candidates": 3 * fmean([f1(text, rival) for rival in rivals] or [0]),
        "the other candidates' details": 2
        * fmean([len(details[0] & other) / (len(other) or 1) for other in details[1:]] or [0]),
    }


def _wording(written: Written, brief: Brief) -> dict[str, float]:
    text, turn = written.text, brief.turn
    return {
        "mean log-probability": fmean(written.log_probabilities),
        "log-probability": sum(written.log_probabilities) / 10,
        "least likely token": min(written.log_probabilities) / 3,
        "length": min(len(text.split()), 40) / 10,
        "share copied": copied(text, turn.knowledge),
        "repeated words": min(faults.repeats(text), 3),
        "unfinished sentence": faults.is_unfinished(text),
    } | dict.fromkeys(_additions(written, brief), ADDITION)


def _additions(written: Written, brief: Brief) -> Iterator[str]:
    """Each word, word pair and phrase that is not in the turn. A word also counts apart in its style."""
    turn = brief.turn
    news = " of a grave matter" if tact.is_grave(turn) else " of a setback" * tact.is_setback(brief.plain)
    own, given = words(written.text), set(words(" ".join((*turn.knowledge, *turn.context))))
    styles = sorted({segment.module for segment in written.segments} - {CONTEXT, PLAIN})
    for word in (word for word in own if word not in given):
        yield from (f"adds '{word}'", *(f"adds '{word}' as {style}" for style in styles))
        yield from (f"adds '{word}' as {style}{news}" for style in styles)
        yield f"adds '{word}' where {brief.answer or 'no answer'} is due"
    yield from (f"adds '{a} {b}'" for a, b in pairwise(own) if not {a, b} <= given)
    yield from (f"adds '{phrase}'" for phrase in added_phrases(written.text, brief))


def added_phrases(text: str, brief: Brief) -> set[str]:
    """Its runs of four words that the plain reply lacks, and that are not made of the turn's own words."""
    given = set(words(" ".join((*brief.turn.knowledge, *brief.turn.context))))
    runs = set(ngrams(words(text), 4)) - set(ngrams(words(brief.plain), 4))
    return {" ".join(run) for run in runs if not set(run) <= given}


def _style(written: Written, turn: Turn, grave: bool) -> dict[str, float]:
    confidence, matter = written.style_confidence or 0, " on a grave matter" * grave
    cheer = len(EVALUATIVE["positive"] & vocabulary([written.text]) - vocabulary(turn.knowledge))
    return {
        f"style confidence{matter}": confidence,
        f"style beyond doubt{matter}": sureness(confidence),
        f"cheerful words{matter}": min(cheer, 2),
        f"exclamation{matter}": "!" in written.text,
        "new words in a style": min(
            len(vocabulary([written.text]) - vocabulary(turn.knowledge + turn.context)), 3
        )
        / 2,
    }


def sureness(confidence: float) -> float:
    """From 0 to 1, by the nines in a confidence up to 0.997. A classifier gives most replies over 0.9."""
    return -math.log10(max(1 - confidence, 0.003)) / -math.log10(0.003)


def _negations(text: str) -> int:
    return sum(word in ("not", "no", "never", "t", "cannot", "without") for word in words(text))
