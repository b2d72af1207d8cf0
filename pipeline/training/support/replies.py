"""The `answers` corpus's replies as marked responses: as they were written, and made false by rule."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pipeline.knowledge.entailment_sources import stems
from pipeline.knowledge.findings import (
    CONTRADICTED,
    CORRECTION,
    NO,
    NO_CLAIM,
    NOT_IN_KNOWLEDGE,
    SUPPORTED,
    UNKNOWN,
    YES,
)
from pipeline.text.sentences import sentences
from pipeline.training.answers import answer_due
from pipeline.training.support.corruptions import changes, names_in
from pipeline.training.support.written import Marked, Piece
from pipeline.turns import CONTEXT, Turn

FINE, FAULTY = (SUPPORTED, NO_CLAIM), (CONTRADICTED, NOT_IN_KNOWLEDGE)
_COMMITS = re.compile(r"(?i)^(yes|no)\b|^(\S+ ){0,3}\S+$")
_STATEMENT = re.compile(r"(It|The|There|They|You)\b[^,.]{15,60}\.")
_ASKS = re.compile(r"(?i)(?:^|[.,!] )(is|are|was|were|does|do|did|can|will|has|should) (\w+)[^.]*$")
_SUBJECTS = {"i": "you", "we": "you", "you": "we"} | {
    word: word for word in ("there", "he", "she", "they", "it")
}
_YES = ("Yes.", "Yes!", "Yes, {}.", "Yes, {}.", "{}.", "{}!", "Certainly.", "That is correct.", "Sadly, yes.")
_NO = ("No.", "No!", "No, {}.", "No, {}.", "{}.", "Afraid not.", "Not at all!", "Sadly not.", "Happily, no.")


def pieces_of(turn: Turn, reply: Sequence[tuple[str, str]]) -> list[Piece]:
    """A statement of the knowledge is supported, as is an opening yes or no. The rest is mostly talk."""
    known, due = set(stems(" ".join(turn.knowledge))), answer_due(turn)
    pieces: list[Piece] = []
    for text, module in reply:
        answering = not pieces and due in (YES, NO, CORRECTION)
        if module != CONTEXT or (answering and due != CORRECTION and _COMMITS.search(text)):
            pieces.append((text, [SUPPORTED]))
        else:
            admits = not pieces and due == UNKNOWN
            pieces.append(
                (text, FINE if answering or (known & set(stems(text)) and not admits) else [NO_CLAIM])
            )
    return pieces


def _replies(turns: Sequence[Turn]) -> Iterator[tuple[Turn, list[Piece]]]:
    return (
        (turn, pieces_of(turn, reply))
        for turn in turns
        if turn.knowledge
        for reply in turn.extra["replies"].values()
    )


def as_written(turns: Sequence[Turn]) -> list[Marked]:
    return [Marked.of(turn.context, turn.knowledge, pieces) for turn, pieces in _replies(turns)]


def corrupted(turns: Sequence[Turn], rng: random.Random) -> dict[str, list[Marked]]:
    """By sort of change. Where the knowledge is changed, its other statements lose their marks."""
    names = [name for turn in turns for name in names_in(" ".join(turn.knowledge))]
    found = defaultdict(list)
    for turn, pieces in _replies(turns):
        if not (
            stating := [i for i, (text, right) in enumerate(pieces) if right == [SUPPORTED] and stems(text)]
        ):
            continue
        at, knowledge = rng.choice(stating), " ; ".join(turn.knowledge)
        made = [*changes(knowledge, pieces[at][0], names, rng), *_without_evidence(turn, pieces[at][0])]
        for sort, known, text in made:
            right = {"name": FAULTY, "evidence removed": [NOT_IN_KNOWLEDGE]}.get(sort, [CONTRADICTED])
            others = [(t, r if known == knowledge or r == [NO_CLAIM] else ()) for t, r in pieces]
            changed = [*others[:at], (text, right), *others[at + 1 :]]
            found[sort].append(Marked.of(turn.context[-1:], known.split(" ; "), changed))
    return found


def spliced(marked: Sequence[Marked], true: Sequence[Marked], rng: random.Random) -> list[Marked]:
    """A statement of each, and a true one of another detail, as one sentence. So a fault must be placed."""
    others: dict[tuple[str, ...], list] = defaultdict(list)
    for one in true:
        others[one.turn.knowledge] += _statements(one, [SUPPORTED])
    found = []
    for one in marked:
        for own in _statements(one, [SUPPORTED] if one.faithful else [CONTRADICTED])[:1]:
            apart = [x for x in others[one.turn.knowledge] if len(set(stems(x[0])) & set(stems(own[0]))) < 2]
            if apart:
                (first, a), (second, b) = rng.sample([own, rng.choice(apart)], 2)
                pieces = [(f"{first[:-1]},", a), (f"and {second[0].lower()}{second[1:]}", b)]
                found.append(Marked.of((), one.turn.knowledge, pieces))
    return found


def _statements(marked: Marked, right: list[str]) -> list[Piece]:
    texts = (marked.turn.response[start:end].strip() for start, end, own in marked.spans if own == right)
    return [(text, right) for text in texts if _STATEMENT.fullmatch(text)]


def _without_evidence(turn: Turn, claim: str) -> Iterator[tuple[str, str, str]]:
    """Less a sentence that alone has one of the claim's numbers, or three of its words."""
    used, texts = set(stems(claim)) - set(stems(" ".join(turn.context))), sentences(turn.knowledge)
    for text in texts:
        rest = " ; ".join(other for other in texts if other != text)
        lost = used & set(stems(text)) - set(stems(rest))
        if rest and (len(lost) >= 3 or any(stem[0].isdigit() for stem in lost)):
            yield "evidence removed", rest, claim


def bare_answers(turns: Sequence[Turn], rng: random.Random) -> list[Marked]:
    """A yes or a no, drawn at random, to each yes/no question, and at times the true reason after it."""
    found = []
    for turn in turns:
        due, asked = answer_due(turn), _ASKS.search(turn.context[-1])
        if not asked or due not in (YES, NO, UNKNOWN) or " or " in asked[0]:
            continue
        said, verb = rng.choice([YES, NO]), asked[1].lower()
        subject = _SUBJECTS.get(asked[2].lower(), "they" if verb in ("are", "were", "do") else "it")
        denial = {"can": "can't", "will": "won't"}.get(verb, verb + rng.choice(["n't", " not"]))
        text = rng.choice(_YES if said == YES else _NO).format(f"{subject} {verb if said == YES else denial}")
        right = NOT_IN_KNOWLEDGE if due == UNKNOWN else SUPPORTED if said == due else CONTRADICTED
        pieces: list[Piece] = [(text[0].upper() + text[1:], [right])]
        replies = [r for r in turn.extra.get("replies", {}).values() if r[0][0] in ("Yes,", "No,")]
        if replies:
            pieces = [(f"{said.capitalize()},", [right]), *pieces_of(turn, rng.choice(replies))[1:]]
        found.append(Marked.of(turn.context, turn.knowledge, pieces))
    return found
