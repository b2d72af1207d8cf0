"""The ranker's features. A name is `family: detail`, and the family says which directions it serves."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations

from pipeline.grammar.charts.outline import HEAD, Member, Outline, Phrase
from pipeline.grammar.learning.ngrams import grams

PARSING, GENERATION, SHARED = "parsing", "generation", "shared"
SUBJECT_FRONTING = "fronted: subject"
OTHER_FRONTING = "fronted: not the subject"
FAMILIES = {
    SHARED: ("rule", "fronted", "middle field", "order"),
    PARSING: ("triple", "frame", "punctuation", "guide"),
    GENERATION: ("words", "tags", "word order"),
}
_FRONTING, _MIDDLE = "fronting", ("middle-field", "after-finite-verb")
_FREE = ("mod", "mod^", "governor", "coordination", "cnj", "dlink", "tag", "sat", "dp", "app", HEAD)


def kind(feature: str) -> str:
    """SHARED, PARSING or GENERATION."""
    family = feature.partition(":")[0]
    return next(name for name, families in FAMILIES.items() if family in families)


def features(outline: Outline, direction: str) -> dict[str, float]:
    names = chain.from_iterable(_phrase_features(phrase, direction) for phrase in outline.phrases)
    counts = Counter(names)
    if direction == GENERATION:
        counts.update("words: " + " ".join(gram) for gram in grams(outline.words, 2))
        counts.update("tags: " + " ".join(gram) for gram in grams(outline.tags, 2))
    return {**counts, **outline.scores}


@lru_cache(maxsize=20_000)
def _phrase_features(phrase: Phrase, direction: str) -> tuple[str, ...]:
    head = next(member for member in phrase if member.relation == HEAD)
    own = _parsing(phrase, head) if direction == PARSING else _word_order(phrase, head)
    return (*_rules(phrase, head), *_fronting(phrase), *_order(phrase, head), *own)


def _class(member: Member) -> str:
    """What matters to a constituent's place: pronoun or not, definite or not."""
    if member.category == "noun":
        return (
            "definite" if member.inner in ("de", "het", "deze", "die", "dit", "dat", "zijn") else "indefinite"
        )
    return member.category


def _length(member: Member) -> str:
    return (
        "1 word"
        if member.size == 1
        else "2-3 words"
        if member.size < 4
        else "4-7 words"
        if member.size < 8
        else "long"
    )


def _rules(phrase: Phrase, head: Member) -> Iterator[str]:
    if head.rule == "root":
        yield f"rule: sentence is {head.category}"
    for member in phrase:
        if member is not head and member.rule != _FRONTING:
            yield f"rule: {member.rule}, {member.relation} {member.category} of {head.category}"
            if member.rule in ("extraposition", "middle-field"):
                yield f"rule: {member.rule}, {member.category} of {_length(member)}"


def _fronting(phrase: Phrase) -> Iterator[str]:
    """Subject fronting has a single feature, so that its one weight holds the whole preference."""
    for member in phrase:
        if member.rule == _FRONTING and member.relation == "su":
            yield SUBJECT_FRONTING
        elif member.rule == _FRONTING:
            yield OTHER_FRONTING
            yield f"fronted: {member.relation}"
            yield f"fronted: {member.relation} {_class(member)}"
            yield f"fronted: {member.relation} of {_length(member)}"
            for subject in (other for other in phrase if other.relation == "su"):
                yield f"fronted: {member.relation}, while su is {_class(subject)}"


def _order(phrase: Phrase, head: Member) -> Iterator[str]:
    for first, second in combinations([member for member in phrase if member.rule in _MIDDLE], 2):
        yield f"middle field: {first.relation} before {second.relation}"
        yield f"middle field: {first.relation} {_class(first)} before {second.relation} {_class(second)}"
    if not head.tag.startswith("verb"):
        for first, second in zip(phrase, phrase[1:], strict=False):
            yield f"order: {first.relation} {first.category}, then {second.relation} {second.category}"


def _parsing(phrase: Phrase, head: Member) -> Iterator[str]:
    pos = head.tag.partition(".")[0]
    if pos == "verb":
        slots = sorted(member.relation for member in phrase if member.relation not in _FREE)
        gap = head.rule.partition("/")[2]
        frame = " ".join(sorted([*slots, gap]) if gap else slots) or "nothing"
        helpers = " ".join(sorted(member.lemma for member in phrase if member.relation == "governor"))
        yield f"frame: {head.lemma} with {frame}"
        yield f"frame: {head.tag if helpers else 'verb'} with {frame}" + (
            f", under {helpers}" if helpers else ""
        )
    elif head.rule != "governor":
        relations = " ".join(sorted({member.relation for member in phrase} - {HEAD}))
        yield f"frame: {head.tag} as {head.rule} with {relations or 'nothing'}"
    for member in phrase:
        if member is not head:
            relation = member.relation
            yield f"triple: {pos} {relation} {member.tag}"
            yield f"triple: {head.lemma} {relation} {member.category}"
            yield f"triple: {pos} {relation} '{member.lemma}'"
            yield f"triple: {head.lemma} {relation} '{member.lemma}'"
            if member.category in ("prep", "noun") and member.inner:
                yield f"triple: {pos} {relation} {member.category} with '{member.inner}'"
            if member.marks or member.rule.endswith("periphery") or relation in ("app", "cnj"):
                yield f"punctuation: {member.marks or 'none'} before {relation} {member.category} of {pos}"


def _word_order(phrase: Phrase, head: Member) -> Iterator[str]:
    """N-grams over a phrase's members: the words that like to stand first, last or side by side."""
    for member in phrase:
        if (
            member is not head
            and member.rule in (_FRONTING, "extraposition", *_MIDDLE)
            and member.relation != "su"
        ):
            yield f"word order: '{member.lemma}' in {member.rule}"
            if member.inner:
                yield f"word order: {member.category} with '{member.inner}' in {member.rule}"
    conjuncts = [member for member in phrase if member.relation == "coordination"]
    for last in conjuncts:
        yield f"word order: last conjunct of {_length(last)}, first of {min(len(phrase) - 1, 4)} parts"
    for first, second in combinations([member for member in phrase if member.rule in _MIDDLE], 2):
        yield f"word order: '{first.lemma}' before {second.relation} {second.category}"
        yield f"word order: {first.relation} {first.category} before '{second.lemma}'"
