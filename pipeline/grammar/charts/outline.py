"""What the ranker sees of a derivation: its phrases, each a head among its dependents in spoken order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.grammar.formalism.derivation import Derivation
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


Phrase = tuple[Member, ...]


@dataclass(frozen=True)
class Outline:
    phrases: Sequence[Phrase]
    scores: Mapping[str, float]  # features with real values, from the guides and the n-gram models
    words: Sequence[str] = ()  # in generation: the words, with rare ones replaced by their type
    tags: Sequence[str] = ()


class Outliner:
    """Finds the phrases of one context's derivations, which share most of their parts."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.tokens = tokens
        self.done: dict[tuple[Derivation, str], list[Phrase]] = {}

    def phrases(self, derivation: Derivation, relation: str = "root") -> list[Phrase]:
        if (derivation, relation) not in self.done:
            word = derivation.word
            members = [Member(HEAD, relation, category(derivation.sign), word.tag, word.lemma, 1, "", "")]
            below = []
            for step in derivation.steps:
                member = self.member(step.dependent, step.rule.relation, step.rule.name)
                members.insert(0 if step.rule.side == LEFT else len(members), member)
                below += self.phrases(step.dependent, step.rule.relation)
            self.done[derivation, relation] = [tuple(members), *below]
        return self.done[derivation, relation]

    def member(self, phrase: Derivation, relation: str, rule: str) -> Member:
        inner = [s.dependent.word.lemma for s in phrase.steps if s.rule.relation in ("obj1", "det", "cnj")]
        marks = self.tokens[phrase.words[0].span[0]].before.strip('"')[-1:] if self.tokens else ""
        word, kind = phrase.word, category(phrase.sign)
        return Member(
            relation, rule, kind, word.tag, word.lemma, len(phrase.words), "".join(inner[-1:]), marks
        )
