"""The ranker's features. A name is `family: detail`, and the family says which directions it serves."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, pairwise

from pipeline.grammar.charts.outline import Member, Outline, Phrase
from pipeline.grammar.learning.associations import (
    GENERATION,
    MIDDLE,
    PARSING,
    Associations,
    frame,
    head_of,
    helpers,
    sort,
)
from pipeline.grammar.learning.ngrams import grams

SHARED = "shared"
FRONTING = "fronting"
SUBJECT_FRONTING = "fronted: subject"
OTHER_FRONTING = "fronted: not the subject"
FAMILIES = {
    SHARED: ("rule", "fronted", "middle field", "order"),
    PARSING: ("triple", "frame", "punctuation", "attachment", "guide"),
    GENERATION: ("words", "tags", "word order"),
}


def kind(feature: str) -> str:
    """SHARED, PARSING or GENERATION."""
    family = feature.partition(":")[0]
    return next(name for name, families in FAMILIES.items() if family in families)


def is_guides(feature: str) -> bool:
    """Whether a feature's value is a score from one of the guides."""
    return feature.startswith(("guide:", "word order: guide,"))


def features(outline: Outline, direction: str, associations: Associations) -> dict[str, float]:
    names = chain.from_iterable(_phrase_features(phrase, direction) for phrase in outline.phrases)
    counts = Counter(names)
    if direction == GENERATION:
        counts.update("words: " + " ".join(gram) for gram in grams(outline.words, 2))
        counts.update("tags: " + " ".join(gram) for gram in grams(outline.tags, 2))
    values: dict[str, float] = {**counts, **outline.scores}
    for phrase in outline.phrases:
        for name, score in associations.scores(phrase, direction).items():
            values[name] = values.get(name, 0.0) + score
    return values


@lru_cache(maxsize=20_000)
def _phrase_features(phrase: Phrase, direction: str) -> tuple[str, ...]:
    head = head_of(phrase)
    own = (
        chain(_parsing(phrase, head), _attachment(phrase, head))
        if direction == PARSING
        else _word_order(phrase, head)
    )
    return (*_rules(phrase, head), *_fronting(phrase), *_order(phrase, head), *own)


def _length(member: Member) -> str:
    return ("1 word", "2-3 words", "4-7 words", "long")[min(member.size.bit_length(), 4) - 1]


def _rules(phrase: Phrase, head: Member) -> Iterator[str]:
    if head.rule == "root":
        yield f"rule: sentence is {head.category}"
    for member in phrase:
        if member is not head and member.rule != FRONTING:
            yield f"rule: {member.rule}, {member.relation} {member.category} of {head.category}"
            if member.rule in ("extraposition", "middle-field"):
                yield f"rule: {member.rule}, {member.category} of {_length(member)}"


def _fronting(phrase: Phrase) -> Iterator[str]:
    """Subject fronting has a single feature, so that its one weight holds the whole preference."""
    for member in phrase:
        if member.rule == FRONTING and member.relation == "su":
            yield SUBJECT_FRONTING
        elif member.rule == FRONTING:
            yield OTHER_FRONTING
            yield f"fronted: {member.relation}"
            yield f"fronted: {member.relation} {sort(member)}"
            yield f"fronted: {member.relation} of {_length(member)}"
            for subject in (other for other in phrase if other.relation == "su"):
                yield f"fronted: {member.relation}, while su is {sort(subject)}"


def _order(phrase: Phrase, head: Member) -> Iterator[str]:
    for first, second in combinations([member for member in phrase if member.rule in MIDDLE], 2):
        yield f"middle field: {first.relation} before {second.relation}"
        yield f"middle field: {first.relation} {sort(first)} before {second.relation} {sort(second)}"
    if not head.tag.startswith("verb"):
        for first, second in pairwise(phrase):
            yield f"order: {first.relation} {first.category}, then {second.relation} {second.category}"


def _parsing(phrase: Phrase, head: Member) -> Iterator[str]:
    pos = head.pos
    if pos == "verb":
        yield f"frame: {head.lemma} with {frame(phrase)}"
        if under := helpers(phrase):
            yield f"frame: {head.tag} with {frame(phrase)}, under {under}"
        else:
            yield f"frame: verb with {frame(phrase)}"
    elif head.rule != "governor":
        yield f"frame: {head.tag} as {head.rule} with {frame(phrase)}"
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


def _attachment(phrase: Phrase, head: Member) -> Iterator[str]:
    """How far a dependent stands from its head, what it passes on the way, and how alike conjuncts are."""
    at = phrase.index(head)
    for place, member in enumerate(phrase):
        if member is head or member.relation in ("su", "obj1"):  # the shared features place these
            continue
        side, between = ("left", phrase[place + 1 : at]) if place < at else ("right", phrase[at + 1 : place])
        role = f"{member.relation} {member.category} {side} of {head.pos}"
        yield f"attachment: {role}, at distance {sum(other.size for other in between).bit_length()}"
        yield f"attachment: {member.relation} {member.category} with {member.shape or 'nothing'}"
        if place:
            before = phrase[place - 1]
            yield f"attachment: {role}, after a word of type {before.last.partition('.')[0]}"
            if member.category == "prep":
                yield f"attachment: '{member.lemma}' to {head.pos}, after {before.relation} {sort(before)}"
        if member.relation in ("coordination", "cnj"):
            other = member.inner_tag if member.relation == "coordination" else member.tag
            yield f"attachment: conjuncts {head.tag[:8]} and {other[:8]}"
            yield f"attachment: conjuncts of {'one type' if other == head.tag else 'two types'}"
            first = sum(other.size for other in phrase[:place])
            yield f"attachment: conjuncts differ in size by {abs(first - member.size + 1).bit_length()}"


def _word_order(phrase: Phrase, head: Member) -> Iterator[str]:
    """N-grams over a phrase's members: the words that like to stand first, last or side by side."""
    for member in phrase:
        if (
            member is not head
            and member.rule in (FRONTING, "extraposition", *MIDDLE)
            and member.relation != "su"
        ):
            yield f"word order: '{member.lemma}' in {member.rule}"
            if member.inner:
                yield f"word order: {member.category} with '{member.inner}' in {member.rule}"
    for place, member in enumerate(phrase):
        relation = member.relation
        if relation in ("coordination", "dp"):
            longer = member.size - (relation != "dp") - sum(other.size for other in phrase[:place])
            yield f"word order: last {relation} is longer by {max(-2, min(longer, 2))}"
            yield f"word order: {relation} starts with {phrase[0].first}"
            yield f"word order: {relation} starts with '{phrase[0].lemma}'"
            yield f"word order: {relation} {member.category} after {head.category}"
        if member.rule == FRONTING and relation != "su":
            yield f"word order: {relation} is fronted before '{head.lemma}'"
            yield f"word order: {relation} is fronted, among {len(phrase)} members"
            for subject in (other for other in phrase if other.relation == "su"):
                yield f"word order: {relation} is fronted, with su of {_length(subject)}"
                yield f"word order: {relation} is fronted, with su '{subject.inner or subject.lemma}'"
    if verbs := [m for m in phrase if m.relation == "governor" and m.category != "sv1"]:
        cluster = [m.lemma if m is not head else head.tag for m in phrase if m is head or m in verbs]
        yield f"word order: cluster {' '.join(cluster)}"
    for first, second in pairwise(m for m in phrase if (m.rule, m.relation) != (FRONTING, "su")):
        before = f"{first.relation} {first.category} of {_length(first)}"
        yield f"word order: {before}, then {second.relation} {second.category}"
        if first.relation == second.relation:
            yield f"word order: {first.relation} '{first.lemma}', then '{second.lemma}'"
            yield f"word order: {first.relation} of {_length(first)}, then of {_length(second)}"
    for first, second in combinations([member for member in phrase if member.rule in MIDDLE], 2):
        yield f"word order: '{first.lemma}' before {second.relation} {second.category}"
        yield f"word order: {first.relation} {first.category} before '{second.lemma}'"
