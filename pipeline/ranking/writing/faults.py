"""The ways in which a reply goes wrong, counted from its text and its turn alone."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.text.measures import copied, ngrams
from pipeline.text.words import FUNCTION_WORDS, content_words, ends_sentence, words
from pipeline.turns import Turn

_AMOUNT = re.compile(r"[$£€]?\d+(?:[.,/:]\d+)*%?")
_VERB = "is|are|was|were|am|do|does|did|have|has|had|can|cannot|could|will|would"
_YES_OR_NO = re.compile(r"(?i)(yes|yeah|yep|no|nope|i agree)\b(?! \w+ing)")
_ECHO = re.compile(rf"(?i)\b((i|it|they|he|she|we|you) ({_VERB})(n't| not)?( too)?|me too)([.,!]| but)")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +")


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


def is_unfinished(text: str, knowledge: Sequence[str]) -> bool:
    unbalanced = text.count('"') % 2 or text.count("(") != text.count(")")
    closed = text.endswith(".") or ends_sentence(text.rpartition(" ")[2])
    return bool(unbalanced) or not closed or stops_before_the_verb(text, knowledge)


def is_asked(turn: Turn) -> bool:
    return "?" in " ".join(turn.context[-1:])


def misfits(text: str, turn: Turn) -> int:
    """Answers that nothing backs or that fit no question: a yes or a no to one, and echoes like "It is."."""
    echoes = len(_ECHO.findall(text)) - len(_ECHO.findall(" ".join(turn.knowledge)))
    return (is_asked(turn) and bool(_YES_OR_NO.match(text))) + max(echoes, 0)


def stops_before_the_verb(text: str, knowledge: Sequence[str]) -> bool:
    """Whether a sentence ends before the knowledge reaches its verb: "I love that Oslo, in Norway"."""
    heads = [re.split(rf"\b(?:{_VERB})\b", sentence, maxsplit=1) for sentence in knowledge]
    subjects = [words(head) for head, *rest in heads if rest and head.endswith(", ")]
    return any(words(own)[-3:] == subject[-3:] for own in _SENTENCE_END.split(text) for subject in subjects)


def added_articles(text: str, knowledge: Sequence[str]) -> int:
    """How often "the" is put before the word that opens a sentence of the knowledge, as in "the Lisbon"."""
    firsts = {word for sentence in knowledge if ": " not in sentence[:30] for word in words(sentence)[:1]}
    added = set(ngrams(words(text), 2)) - set(ngrams(words(" ".join(knowledge)), 2))
    return sum(("the", word) in added for word in firsts)
