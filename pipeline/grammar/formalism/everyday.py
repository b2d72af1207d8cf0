"""The list of everyday words: their forms for the lexicon, and their English for the page."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline.grammar.formalism import morphology
from pipeline.grammar.formalism.logical_form import Word


class Entry(NamedTuple):
    kind: str  # de, het, verb, adj, or a lexical type
    forms: list[str]
    english: list[str]

    def words(self) -> Iterator[Word]:
        lemma, *given = self.forms
        if self.kind in ("de", "het"):
            forms = {f"noun.sg.{self.kind}": lemma, "noun.pl": given[0]}
        elif self.kind == "verb":
            forms = morphology.conjugated(lemma, *given[3:])
            forms.update(zip(("verb.past.sg", "verb.past.pl", "verb.participle"), given, strict=False))
        elif self.kind == "adj":
            forms = {"adj": lemma, "adj.inflected": morphology.inflected(lemma)}
        else:
            forms = {self.kind: lemma}
        return (Word(form, lemma, tag) for tag, form in forms.items())


@cache
def entries() -> list[Entry]:
    text = re.sub("#.*", "", Path(__file__).with_name("everyday.words").read_text(encoding="utf-8"))
    return [
        Entry(kind, dutch.split(), english.split())
        for kind, body in re.findall(r"^(\S+) =(.*(?:\n .*)*)", text, re.MULTILINE)
        for dutch, _, english in (entry.partition(":") for entry in body.split(","))
    ]
