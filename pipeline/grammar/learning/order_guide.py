"""The generator's guide: how likely one member of a phrase is to come before another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pipeline.grammar.formalism.inflection import NEUTER
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.plans import Plan, plans
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.hashed import Batch, Classifier, Codes, codes, conjoin, log_softmax


class _Member(NamedTuple):
    relation: str
    tag: str
    lemma: str
    size: str
    inner: str  # the lemma of its determiner or object
    shape: str  # the relations within it


# The guide learned from spoken words. A word whose form is still open stands in as its usual type.
_USUAL = {"verb.present": "verb.present.3", "verb.past": "verb.past.sg", "det": "det.de", "rel": "rel.de"}
_COMMON_GENDER = {het: de for de, het in NEUTER.items()}

# Conjunctions of the properties of the first (a) and second (b) member and of the head (h), by initial;
# hr is the relation of the whole phrase.
_TEMPLATES = (
    "ar br", "ar at br bt", "ar al br", "ar br bl", "ar al br bl", "ar at br", "ar br bt", "ar al br bt",
    "ar at br bl", "ar az br bz", "ar at az br", "ar br bt bz", "ar al ai br", "ar br bl bi", "ar at ai br",
    "ar br bt bi", "ar at as br", "ar br bt bs", "ar br ht", "ar br hl", "ar at br bt ht", "ar at br bt hr",
    "ar br hr ht", "ar al br ht", "ar br bl ht", "ar al br hl", "ar br bl hl", "ar br hs", "ar at br bt hs",
    "ar al hr", "br bl hr", "ar at az hr", "br bt bz hr", "ar at ai br bt", "ar at br bt bi",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class OrderGuide:
    classifier: Classifier

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "OrderGuide":
        batches: list[Batch] = []
        for example in examples:
            pairs = []
            for plan, relation in _phrases(plans(example.tree)[0], "root" + example.tree.mood):
                starts = [plan.word.span, *(slot.options[0].word.span for slot in plan.slots)]
                first, second = np.array(
                    list(combinations(sorted(range(len(starts)), key=starts.__getitem__), 2))
                ).T
                features = _features(plan, relation)
                pairs.append(np.stack([features[first, second], features[second, first]], axis=1))
            if pairs:
                batches.append((np.concatenate(pairs), np.zeros(sum(map(len, pairs)), np.intp)))
        return cls(
            Classifier.fit(batches.__getitem__, len(batches), bits=20, epochs=5, rate=0.1, dropout=0.2)
        )

    def precedence(self, plan: Plan, relation: str) -> list[list[float]]:
        """log p(a comes before b), where member 0 is the head and the others are the plan's slots."""
        scores = self.classifier.scores(_features(plan, relation))
        return log_softmax(np.stack([scores, scores.T], axis=-1))[..., 0].tolist()


def _phrases(plan: Plan, relation: str) -> Iterator[tuple[Plan, str]]:
    if plan.slots:
        yield plan, relation
    for slot in plan.slots:
        yield from _phrases(slot.options[0], slot.relation)


def _lemma(word: Word) -> str:
    return _COMMON_GENDER.get(word.lemma, word.lemma) if word.pos in ("det", "rel") else word.lemma


def _member(plan: Plan, relation: str, is_head: bool) -> _Member:
    inner = [slot.options[0].word for slot in plan.slots if slot.relation in ("det", "obj1")]
    size = 1 if is_head else sum(1 for _ in plan.words())
    return _Member(
        relation,
        _USUAL.get(plan.word.tag, plan.word.tag),
        _lemma(plan.word),
        str(int(np.log2(size) * 1.5)),
        min((word.tag if word.pos in ("num", "name") else _lemma(word) for word in inner), default=""),
        " ".join(sorted({slot.relation for slot in plan.slots})),
    )


def _features(plan: Plan, relation: str) -> Codes:
    """(members, members, features)"""
    members = [_member(plan, "hd", True), *(_member(s.options[0], s.relation, False) for s in plan.slots)]
    parts = {}
    for name, values in zip("rtlzis", zip(*members, strict=True), strict=True):
        coded = codes(values)
        parts["a" + name], parts["b" + name], parts["h" + name] = coded[:, None], coded[None, :], coded[:1]
    parts["hr"] = codes([relation])
    return conjoin(parts, _TEMPLATES)
