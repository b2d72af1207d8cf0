"""Words, content words and numbers, as every measure and feature counts them."""

import re
from collections.abc import Iterable

WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

_FUNCTION_WORDS = """
a about above actually after again against ah all also although always am among an and another any anyone
anything are aren around as at be because been before being below between both but by can cannot could couldn
d did didn do does doesn doing don dont down during each either even ever every few for from further get got
had hadn haha has hasn have haven having he hello her here hers herself hey hi him himself his how however i
if im in into is isn it its itself just know like ll lol m many may me might more most much must my myself
neither never no nor not now of off oh ok okay on once one only onto or other others our ours ourselves out
over own quite re really s same shall she should shouldn since so some something such sure t than that thats
the their theirs them themselves then there these they think this those though through to too under until up
upon us ve very was wasn we well were weren what when where whether which while who whom whose why will with
within without would wouldn wow yeah yes yet you your yours yourself yourselves
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_CLOSERS = "\"'”’)]"
_ABBREVIATION = re.compile(r"\W*(?:(?:[A-Za-z]\.)+|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|vs)\.)")


def words(text: str) -> list[str]:
    """Lower-case words and numbers, in order. "1.2" is one word."""
    return WORD.findall(text.lower())


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FUNCTION_WORDS]


def vocabulary(texts: Iterable[str]) -> frozenset[str]:
    """The content words of all the texts."""
    return frozenset(word for text in texts for word in content_words(text))


def similarity(text: str, known: frozenset[str]) -> float:
    """The share of the text's content words that are in `known`; 0 when it has none."""
    found = content_words(text)
    return sum(word in known for word in found) / len(found) if found else 0.0


def numbers(text: str) -> set[str]:
    """The numbers written in digits, without thousands separators."""
    return {number.replace(",", "") for number in NUMBER.findall(text)}


def unsupported(text: str, sources: Iterable[str]) -> list[tuple[int, int]]:
    """Where the text has a number or a name that is in none of the sources.

    A name is a capitalised content word that does not open a sentence.
    """
    source = " ".join(sources)
    known_numbers, known_words = numbers(source), {word.removesuffix("s") for word in words(source)}
    spans = []
    for match in WORD.finditer(text):
        word = match[0]
        if word[0].isdigit():
            missing = word.replace(",", "") not in known_numbers
        else:
            is_name = word[0].isupper() and word.lower() not in FUNCTION_WORDS and len(word) > 1
            opens_sentence = text[: match.start()].rstrip(" \"'(“")[-1:] in ("", ".", "!", "?")
            missing = is_name and not opens_sentence and word.lower().removesuffix("s") not in known_words
        if missing:
            spans.append(match.span())
    return spans


def ends_sentence(word: str) -> bool:
    return word.rstrip(_CLOSERS).endswith((".", "!", "?")) and not _ABBREVIATION.fullmatch(word)
