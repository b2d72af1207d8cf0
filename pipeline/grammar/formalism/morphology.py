"""The regular forms of Dutch words, by the rules of spelling. The lexicon knows the irregular ones."""

import re

_PREFIX = re.compile(r"^(be|ge|ver|ont|her)(?=.*[aeiou][^aeiou]*$)(?![aeiou])")
_LONG = re.compile(r"([aeou])\1([^aeiou])$")
_SINGLE = re.compile(r"(?<![aeiou])([aeiou])([^aeiouwjxy])$")
_VOICED = {"f": "v", "s": "z"}
_VOICELESS = ("t", "k", "f", "s", "ch", "p", "x")  # 't kofschip: these take -te, and the others -de


def _is_unstressed(word: str) -> bool:
    """Whether the last syllable is weak, as in wandel and rustig but not in vertel."""
    syllables = len(re.findall("[aeiouy]+", _PREFIX.sub("", word)))
    return syllables > 1 and bool(re.search(r"[^aeiou](e[lmnr]|ig)$", word))


def _voiced(word: str) -> str:
    is_soft = re.search(r"([aeiou]{2}|ij)[fs]$|[lr]f$", word)
    return word[:-1] + _VOICED[word[-1]] if is_soft else word


def _opened(word: str) -> str:
    """The spelling before an e: groot becomes grot-, wit witt-, and lief liev-."""
    if _SINGLE.search(word) and not _is_unstressed(word):
        return word + word[-1]
    return _LONG.sub(r"\1\2", _voiced(word))


def plural(noun: str) -> str:
    if noun.endswith("heid"):
        return noun[:-4] + "heden"
    if re.search(r"[^aeiou][aiouy]$", noun):
        return noun + "'s"
    if noun.endswith("ee"):
        return noun + "ën"
    takes_s = noun.endswith(("e", "é", "eur", "aar")) or (_is_unstressed(noun) and noun[-1] != "g")
    return noun + "s" if takes_s else _opened(noun) + "en"


def singulars(noun: str) -> list[str]:
    """What a plural may be the plural of, likeliest first."""
    guesses = [noun[:-5] + "heid", noun.removesuffix("s").removesuffix("'"), _stem(noun), noun[:-2]]
    return [guess for guess in guesses if guess and plural(guess) == noun]


def inflected(adjective: str) -> str:
    if adjective.endswith(("a", "e", "o", "é")) or (adjective.endswith("en") and _is_unstressed(adjective)):
        return adjective
    return _opened(adjective) + "e"


def _stem(infinitive: str) -> str:
    stem = re.sub(r"([^aeiou])\1$", r"\1", base := infinitive.removesuffix("en"))
    is_loan = re.search(r"(?<![aeiou])[aiou][^aeiou]er$|([aeiou]+[^aeiou]+){2}er$", _PREFIX.sub("", stem))
    if stem == base and (is_loan or not _is_unstressed(stem)) and not stem.endswith(("ig", "ik")):
        stem = _SINGLE.sub(r"\1\1\2", stem)
    return re.sub("v$", "f", re.sub("z$", "s", stem))


def conjugated(infinitive: str, first: str = "", third: str = "") -> dict[str, str]:
    """The forms of a weak verb by type. `first` and `third` are those for ik and hij, where known."""
    stem = first or _stem(infinitive)
    third = third or stem.removesuffix("t") + "t"
    dental = "t" if infinitive.removesuffix("en").endswith(_VOICELESS) else "d"
    participle = ("" if _PREFIX.match(stem) else "ge") + stem.removesuffix(dental) + dental
    singular = "verb.present.3" if third != stem and third.endswith("t") else "verb.present.sg"
    return {
        **({"verb.present.1": stem} if stem != third else {}),
        singular: third,
        "verb.present.pl": infinitive,
        "verb.infinitive": infinitive,
        "verb.past.sg": f"{stem}{dental}e",
        "verb.past.pl": f"{stem}{dental}en",
        "verb.participle": participle,
    }


def past_plural(singular: str) -> str:
    """A strong verb's a grows long: brak and braken, but trok and trokken."""
    if singular.endswith("e"):
        return singular + "n"
    return _opened(_SINGLE.sub(lambda end: ("aa" if end[1] == "a" else end[1]) + end[2], singular)) + "en"


def infinitives(form: str, tag: str) -> list[str]:
    """The weak verbs that have this form, likeliest first."""
    if tag in ("verb.present.pl", "verb.infinitive"):
        return [form]
    bare = form.removeprefix("ge") if tag == "verb.participle" else form
    stems = [word[: len(word) - cut] for word in (bare, form) for cut in (1, 2, 3, 0) if len(word) > cut + 1]
    guesses = [base + "en" for stem in stems for base in (_opened(stem), _LONG.sub(r"\1\2", stem))]
    wanted = "verb.present.1" if tag == "verb.imperative" else tag
    return [guess for guess in guesses if conjugated(guess).get(wanted) == form]
