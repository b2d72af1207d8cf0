"""Near-copies that are false: one detail that a claim shares with its knowledge is changed in one of them."""

import random
import re
from collections.abc import Iterator

from pipeline.text.words import FUNCTION_WORDS, NUMBER, content_words, words

# Any word of a group rules out the others.
_GROUPS = """
rose fell|risen fallen|rising falling|rises falls|grew shrank|increased decreased|raised cut
increase decrease|higher lower|larger smaller|north south
rise fall|males females|highest lowest|more less|most least|before after|over under|above below
open closed|opens closes|opened closed|won lost|win lose|wins loses|first last|largest smallest
longest shortest|longer shorter|oldest youngest|older younger|faster slower|fastest slowest|hot cold
east west|northern southern|indoors outdoors|indoor outdoor|inside outside|allowed banned|allowed forbidden
included excluded|with without|always never|required optional|minimum maximum|profit loss|passed failed
accepted refused|approved rejected|available unavailable|adults children|male female|early late
starts ends|began ended|arrives leaves|weekdays weekends|morning evening|summer winter|am pm|left right
safe unsafe|doubled halved|cheaper dearer|died survived|bought sold|front back|upstairs downstairs|wet dry
seconds minutes hours days weeks months years|minute hour day week month year|daily weekly monthly yearly
km miles metres cm|kg g tonnes|litres ml|million billion thousand|red blue green black white yellow
two three four five six seven eight nine ten twelve|second third fourth fifth|gold silver bronze
monday tuesday wednesday thursday friday saturday sunday|mondays tuesdays fridays saturdays sundays
january february april june july august september october november december|mother father sister brother
"""
GROUPS = [group.split() for group in re.split(r"[|\n]", _GROUPS.strip())]
_VERBS = "is are was were does do did has have had could would should must"
_DENIALS = {f"{verb}{tail}": verb for verb in _VERBS.split() for tail in ("n't", " not")} | {
    "can't": "can", "cannot": "can", "won't": "will", "will not": "will", "may not": "may", "has no": "has",
    "have no": "have", "is no": "is a", "are no": "are", "'s no": "'s a", "'s not": "'s", "never": "always",
}  # fmt: skip
_DENIAL = re.compile(rf"\b({'|'.join(sorted(_DENIALS, key=len, reverse=True))})\b")
_NEGATION = re.compile(r"(?i)n't|\b(no|not|never|cannot|without|none|only|nothing)\b")
_ASSERTION = re.compile(r"\b(is|are|was|were|can|will)\b")
_NAME = re.compile(r"(?<=[\w,:] )[A-Z][a-z]{2,}\b")
_FIELD = re.compile(r"([A-Z][\w /-]+): (yes|no)\b")

Change = tuple[str, str, str]  # its sort, and the knowledge and the claim after it


def changes(knowledge: str, claim: str, names: list[str], rng: random.Random) -> Iterator[Change]:
    """Half are made in the knowledge, so that a false claim cannot be told by how it reads."""

    def swap(sort: str, old: str, new: str, either: bool = True) -> Iterator[Change]:
        found = re.compile(rf"(?i)(?<![\w.,:']){re.escape(old)}(?![\w']|[.,:]\d)")
        if old != new and len(found.findall(knowledge)) == 1 == len(found.findall(claim)):
            in_knowledge = either and rng.random() < 0.5
            text = found.sub(
                lambda m: new.capitalize() if m[0].istitle() else new, (claim, knowledge)[in_knowledge]
            )
            yield (sort, text, claim) if in_knowledge else (sort, knowledge, text)

    known, said = words(knowledge), words(claim)
    for number in NUMBER.findall(claim):
        yield from swap("number", number, _other_number(number, rng))
        if others := [n for n in NUMBER.findall(knowledge) if n not in said]:
            yield from swap("another detail's number", number, rng.choice(others), either=False)
    for group in GROUPS:
        for word in (word for word in group if word in said):
            others = [other for other in group if other not in said] or [word]
            new = rng.choice([other for other in others if other in known] or others)
            yield from swap("opposite" if len(group) == 2 else "unit or day", word, new, new not in known)
    for name in names_in(claim):
        yield from swap("name", name, rng.choice(names), either=False)
    for field in _FIELD.finditer(knowledge):
        if set(content_words(field[1])) & set(said):
            flipped = f"{field[1]}: {'no' if field[2] == 'yes' else 'yes'}"
            yield "field", knowledge.replace(field[0], flipped), claim
    for changed in _negated(claim, known):
        yield "negation", knowledge, changed
    for changed in _negated(knowledge, said):
        yield "negation", changed, claim


def names_in(text: str) -> list[str]:
    closed = FUNCTION_WORDS.union(*GROUPS)
    return [name for name in _NAME.findall(text) if name.lower() not in closed]


def _other_number(number: str, rng: random.Random) -> str:
    at = rng.choice([i for i, digit in enumerate(number) if digit.isdigit()])
    return (
        number[:at] + rng.choice([digit for digit in "123456789" if digit != number[at]]) + number[at + 1 :]
    )


def _negated(text: str, others: list[str]) -> Iterator[str]:
    """With a denial dropped or added, where what it denies is among the other text's words."""
    denied = bool(_NEGATION.search(text))
    for match in (_DENIAL if denied else _ASSERTION).finditer(text):
        following = content_words(re.split(r"[,.;]", text[match.end() :])[0])[:2]
        if following and set(following) <= set(others):
            new = _DENIALS[match[0]] if denied else {"can": "cannot"}.get(match[0], f"{match[0]} not")
            yield text[: match.start()] + new + text[match.end() :]
