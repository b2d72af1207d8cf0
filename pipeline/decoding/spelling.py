"""What a source shows about how its words are spelt. All the writers of one source share it."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from pipeline.generator.tokens import Source, Tokens
from pipeline.text.words import FUNCTION_WORDS, ends_sentence

LONGEST_WORD = 8  # tokens; a word that changes case is spelt out, which must not outrun the reply
DOUBT = 2.3  # nats: a sentence's first word loses its capital if lower case is a tenth as likely


@lru_cache(maxsize=32)
def unbroken_pairs(tokens: Tokens, source: Source) -> frozenset[tuple[int, ...]]:
    """Pairs of tokens that the source follows with more of the same word, as in "1.2"."""
    ids = source.ids
    return frozenset(
        ids[i : i + 2]
        for i in range(len(ids) - 2)
        if not tokens.opens_word[ids[i + 1]] and tokens.text(ids[i + 2 : i + 3])[:1].isalnum()
    )


@lru_cache(maxsize=32)
def recasings(tokens: Tokens, source: Source) -> dict[int, tuple[list[int], float]]:
    """How the source's capitalised words are better spelt inside a sentence.

    By a word's first token, if no other word has it: its tokens in the other case, and by how many nats less
    likely the first of those may be and still win.
    """
    openers, names, lower = _cases(map(tokens.text, (source.ids[: source.split], source.ids[source.split :])))
    spelt = {word: tokens.ids(word) for word in openers | names | lower}
    found = {}
    for word in sorted(openers | names):
        capital, small = spelt[word], tokens.ids(word.lower())
        common = word.lower() in lower or len(small) < len(capital)  # a commoner spelling takes fewer tokens
        wrong, right, doubt = (
            (small, capital, 0.0) if word in names else (capital, small, math.inf if common else DOUBT)
        )
        if len(right) <= LONGEST_WORD and all(ids[0] != wrong[0] or ids == wrong for ids in spelt.values()):
            found[wrong[0]] = right, doubt
    return found


def _cases(texts: Iterable[str]) -> tuple[set[str], set[str], set[str]]:
    """The words that have a capital as they open a sentence, that have one elsewhere, and that have none."""
    openers: set[str] = set()
    names: set[str] = set()
    lower: set[str] = set()
    for line in "\n".join(texts).splitlines():
        own = line.split()
        for before, word, after in zip([".", *own], own, [*own[1:], ""], strict=False):
            letters = "".join(takewhile(str.isalpha, word))
            begins_name = after[:1].isupper() and word == letters and word.lower() not in FUNCTION_WORDS
            if letters.islower():
                lower.add(letters)
            elif letters.istitle() and letters != "I":
                (openers if ends_sentence(before) and not begins_name else names).add(letters)
    return openers, names, lower
