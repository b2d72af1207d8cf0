"""Lexical associations and frames, counted in the treebank: the slides' auxiliary distributions.

Each is a smoothed relative frequency, such as that of a verb's frame given the verb. Its logarithm, summed
over a derivation, is one feature of the ranker.
"""

import gzip
import json
import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import TypeAlias

from pipeline.errors import SegueError
from pipeline.grammar.charts.outline import HEAD, Member, Phrase
from pipeline.grammar.learning.ngrams import NGrams
from pipeline.store.files import write_whole

PARSING, GENERATION = "parsing", "generation"
FORMAT, VERSION = "segue-associations", 1
MIDDLE = ("middle-field", "after-finite-verb")
_FREE = ("mod", "mod^", "governor", "coordination", "cnj", "dlink", "tag", "sat", "dp", "app", HEAD)

# A feature, then the conditions from the first that is dropped to the last, and then the outcome.
Event: TypeAlias = tuple[str, tuple[str, ...]]


def head_of(phrase: Phrase) -> Member:
    return next(member for member in phrase if member.relation == HEAD)


def frame(phrase: Phrase) -> str:
    """A verb's complements, the gap among them; for any other word, all its relations."""
    head = head_of(phrase)
    if head.pos != "verb":
        return " ".join(sorted({member.relation for member in phrase} - {HEAD})) or "nothing"
    gap = head.rule.partition("/")[2]
    slots = [member.relation for member in phrase if member.relation not in _FREE]
    return " ".join(sorted([*slots, gap] if gap else slots)) or "nothing"


def helpers(phrase: Phrase) -> str:
    return " ".join(sorted(member.lemma for member in phrase if member.relation == "governor"))


def sort(member: Member) -> str:
    """What matters to a constituent's place: pronoun or not, definite or not."""
    if member.category == "noun":
        definite = member.inner_tag in ("det.de", "det.het", "det.possessive")
        return "definite" if definite else "indefinite" if member.inner else "bare"
    return member.category


def _shared(phrase: Phrase) -> Iterator[Event]:
    middle = [member for member in phrase if member.rule in MIDDLE]
    for pair in combinations(middle, 2):
        a, b = sorted(pair, key=lambda member: (member.relation, member.category, member.lemma))
        relations, sorts = f"{a.relation} {b.relation}", f"{sort(a)} {sort(b)}"
        outcome = "first" if a is pair[0] else "second"
        yield "middle field: order, by one word", (b.lemma, a.lemma, sorts, relations, outcome)
        yield "middle field: order, by the other word", (b.lemma, sorts, relations, outcome)


def _parsing(phrase: Phrase, head: Member) -> Iterator[Event]:
    if head.rule == "governor":
        return
    if head.pos == "verb":
        voice = (
            "passive" if "worden" in helpers(phrase) else "zijn" if "zijn" in helpers(phrase) else "active"
        )
        has_subject = "su" in frame(phrase).split()
        complements = " ".join(slot for slot in frame(phrase).split() if slot not in ("su", "nothing"))
        yield "frame: complements, given the verb", (head.lemma, voice, complements)
        yield (
            "frame: subject, given the clause",
            (helpers(phrase), head.rule, head.category, str(has_subject)),
        )
        yield "frame: auxiliaries, given the verb", (head.lemma, head.tag, helpers(phrase))
    else:
        yield "frame: dependents, given the word", (head.lemma, head.rule, head.tag, frame(phrase))
    for member in phrase:
        if member is not head:
            role = f"{head.pos} {member.relation.rstrip('^')}"
            if member.category == "name" and role in ("verb su", "verb obj1"):
                role = "verb argument"  # in newspapers a name is nearly always the subject, but not elsewhere
            yield "triple: role, given the word", (member.lemma, member.tag, member.category, role)
            yield (
                "triple: role, given the head",
                (head.lemma, head.tag, head.pos, f"{role} {member.category}"),
            )
            yield "triple: word, given the head", (head.lemma, role, member.category, member.lemma)
            if member.inner:
                yield (
                    "triple: role, given the inner word",
                    (member.inner, member.inner_tag, sort(member), role),
                )
            if member.category == "prep":
                yield (
                    "triple: role, given preposition and object",
                    (member.inner, member.inner_tag, member.lemma, role),
                )


def _generation(phrase: Phrase, head: Member) -> Iterator[Event]:
    for place, member in enumerate(phrase):
        if member is head:
            continue
        relation = member.relation.rstrip("^")
        if head.pos != "verb":
            side = "left" if place < phrase.index(head) else "right"
            kind = f"{relation} {member.category} {head.pos}"
            yield "word order: side, given the word", (member.lemma, member.tag, member.shape, kind, side)
        elif relation != "su":
            kind = f"{relation} {member.category} {head.category} {head.tag[:8]}"
            yield "word order: field, given the word", (member.inner, member.lemma, kind, member.rule)
    for member in phrase:
        if member.relation == "governor" and member.category != "sv1":
            yield (
                "word order: cluster, given the auxiliary",
                (member.form, member.lemma, head.tag, member.rule),
            )
    for first, second in pairwise(phrase):
        yield "word order: word before a member", (second.lemma, second.category, first.last)
        kind = f"{first.relation} {first.category}"
        yield (
            "word order: next member, given the word",
            (first.lemma, kind, f"{second.relation} {second.category}"),
        )


def _events(phrase: Phrase, *directions: str) -> Iterator[Event]:
    head = head_of(phrase)
    yield from _shared(phrase)
    for direction in directions:
        yield from (_parsing if direction == PARSING else _generation)(phrase, head)


class Associations:
    def __init__(self, models: Mapping[str, NGrams]) -> None:
        self.models = models
        self.scores = lru_cache(maxsize=20_000)(self._scores)
        self._score = lru_cache(maxsize=100_000)(self._log_probability)

    @classmethod
    def fit(cls, phrases: Iterable[Phrase]) -> "Associations":
        seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for phrase in phrases:
            for name, gram in _events(phrase, PARSING, GENERATION):
                seen[name][gram] += 1
        return cls({name: NGrams.of(grams) for name, grams in seen.items()})

    def _log_probability(self, name: str, gram: tuple[str, ...]) -> float:
        model = self.models[name]
        score = math.log(model.probability(gram))
        if name == "triple: word, given the head":  # as pointwise mutual information, as in Alpino
            score -= math.log(model.probability(gram[1:]))
        return score

    def _scores(self, phrase: Phrase, direction: str) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for name, gram in _events(phrase, direction):
            if name in self.models:
                scores[name] += self._score(name, gram)
        return scores

    def save(self, path: Path) -> None:
        models = {name: [model.order, model.counts] for name, model in self.models.items()}
        content = {"format": FORMAT, "version": VERSION, "models": models}
        text = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        write_whole(path, gzip.compress(text.encode(), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Associations":
        """A checkpoint may have none, and then its rankers have no weights for them."""
        if not path.exists():
            return cls({})
        try:
            content = json.loads(gzip.decompress(path.read_bytes()))
            if (content["format"], content["version"]) != (FORMAT, VERSION):
                raise SegueError(f"{path} holds version {content['version']}; expected {VERSION}")
            return cls({name: NGrams(*model) for name, model in content["models"].items()})
        except (OSError, ValueError, KeyError, TypeError, EOFError, zlib.error) as error:
            raise SegueError(f"{path} does not hold readable associations") from error
