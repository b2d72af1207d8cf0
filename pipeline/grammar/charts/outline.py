"""What the ranker sees of a derivation: its phrases, each a head among its dependents in spoken order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.logical_form import NO_WORD
from pipeline.grammar.formalism.rules import LEFT, category
from pipeline.grammar.formalism.text import Token

HEAD = "hd"


class Member(NamedTuple):
    relation: str
    rule: str  # for the head: the relation of the whole phrase
    category: str  # for the head: of the whole phrase
    tag: str
    lemma: str
    size: int  # in words
    inner: str  # the lemma of its object, determiner or conjunct
    marks: str  # in parsing, the punctuation before it
    form: str
    inner_tag: str
    shape: str  # the relations within it
    first: str  # the types of its first and last word
    last: str

    @property
    def pos(self) -> str:
        return self.tag.partition(".")[0]


Phrase = tuple[Member, ...]


@dataclass(frozen=True)
class Outline:
    phrases: Sequence[Phrase]
    scores: Mapping[str, float]  # features with real values, from the guides and the n-gram models
    words: Sequence[str] = ()  # with rare ones replaced by their type
    tags: Sequence[str] = ()


class Outliner:
    """Finds the phrases of one context's derivations, which share most of their parts."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.tokens = tokens
        self.done: dict[tuple[Derivation, str], list[Phrase]] = {}
        self.member = cache(self._member)

    def phrases(self, derivation: Derivation, relation: str = "root") -> list[Phrase]:
        if (derivation, relation) not in self.done:
            members = [self._member(Derivation(derivation.word, derivation.sign), HEAD, relation)]
            below = []
            for step in derivation.steps:
                member = self.member(step.dependent, step.rule.relation, step.rule.name)
                members.insert(0 if step.rule.side == LEFT else len(members), member)
                below += self.phrases(step.dependent, step.rule.relation)
            self.done[derivation, relation] = [tuple(members), *below]
        return self.done[derivation, relation]

    def _member(self, phrase: Derivation, relation: str, rule: str) -> Member:
        inner = [s.dependent.word for s in phrase.steps if s.rule.relation in ("obj1", "det", "cnj")]
        word, words, last = phrase.word, phrase.words, inner[-1] if inner else NO_WORD
        marks = self.tokens[words[0].span[0]].before.strip('"')[-1:] if self.tokens else ""
        shape = " ".join(sorted({step.rule.relation for step in phrase.steps}))
        return Member(
            relation, rule, category(phrase.sign), word.tag, word.lemma, len(words), last.lemma, marks,
            word.form, last.tag, shape, words[0].tag, words[-1].tag,
        )  # fmt: skip
