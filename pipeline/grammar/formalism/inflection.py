"""From a lemma and its attributes to word forms: those that the lexicon knows, and else the regular ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from pipeline.grammar.formalism import morphology
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.notation import dutch_definitions

# Each form that goes with de, and the one that goes with het.
NEUTER = {
    "de": "het", "deze": "dit", "die": "dat", "onze": "ons", "elke": "elk",
    "iedere": "ieder", "welke": "welk",
}  # fmt: skip
_PREFIXES = ("be", "ver", "ont", "her", "er")


class Inflector:
    def __init__(self, entries: Mapping[str, Mapping[str, tuple[str, int]]]) -> None:
        self.entries = entries
        self.known: dict[str, dict[str, list[str]]] = defaultdict(dict)  # by lemma and type, commonest first
        found = [(-n, form, tag, lemma) for form in entries for tag, (lemma, n) in entries[form].items()]
        for _, form, tag, lemma in sorted(found):
            is_diminutive = form.endswith(("je", "jes")) and not lemma.endswith("je")
            if tag.startswith(("verb", "noun.", "adj.inflected")) and not is_diminutive:
                self.known[lemma].setdefault(tag, []).append(form)
        self.known = dict(self.known)

    def forms(self, word: Word) -> list[Word]:
        """Every form that a word of a logical form may take. Unification chooses among them."""
        lemma, tag = word.lemma, word.tag
        if word.form:
            return [word]
        if tag in ("det", "rel"):
            return [Word(lemma, lemma, f"{tag}.de"), Word(NEUTER[lemma], NEUTER[lemma], f"{tag}.het")]
        if word.pos == "verb":
            return self._verbs(lemma, tag)
        if tag == "noun.pl":
            return [Word(self._known(lemma, tag) or morphology.plural(lemma), lemma, tag)]
        if tag == "adj.inflected":
            known = [form for form in self.known.get(lemma, {}).get(tag, []) if len(form) <= len(lemma) + 2]
            return [Word(known[0] if known else morphology.inflected(lemma), lemma, tag)]
        return [Word(lemma, lemma, tag)]

    def gender(self, noun: str) -> str:
        """A compound has that of its last part. Diminutives take het, and most other nouns de."""
        for _, last in self._splits(noun, verb=False):
            for tag in self.known.get(last, {}):
                if tag in ("noun.sg.de", "noun.sg.het"):
                    return tag.rpartition(".")[2]
        return "het" if noun.endswith(("je", "isme", "ment", "um", "sel")) else "de"

    def _splits(self, lemma: str, verb: bool) -> Iterator[tuple[str, str]]:
        yield "", lemma
        for cut in range(2, len(lemma) - 3):
            first = lemma[:cut]
            if (first in _PREFIXES or "particle" in self.entries.get(first, {})) if verb else cut > 2:
                yield first, lemma[cut:]

    def _known(self, lemma: str, tag: str) -> str:
        """The commonest form of the word, or of the word that it ends in."""
        for first, last in self._splits(lemma, verb=tag.startswith("verb")):
            if forms := self.known.get(last, {}).get(tag):
                drops_ge = tag == "verb.participle" and first in _PREFIXES
                return first + (forms[0].removeprefix("ge") if drops_ge else forms[0])
        return ""

    def _verbs(self, lemma: str, wanted: str) -> list[Word]:
        """`wanted` may leave the number open, as in verb.past. Where it says singular, that is for hij."""
        any_person = self._known(lemma, "verb.present.sg")
        third = any_person if any_person[-1:] not in ("", "e") else self._known(lemma, "verb.present.3")
        first = self._known(lemma, "verb.present.1")
        if third == any_person != "" and (third.endswith("t") or not first):
            first = third
        elif not first:
            first = third[:-1]
        forms = morphology.conjugated(lemma, first, third)
        forms["verb.past.sg"] = self._known(lemma, "verb.past.sg") or forms["verb.past.sg"]
        for tag, regular in (
            ("verb.past.pl", morphology.past_plural(forms["verb.past.sg"])),
            ("verb.participle", forms["verb.participle"]),
        ):
            forms[tag] = self._known(lemma, tag) or regular
        if wanted == "verb.present.sg":
            return [Word(forms[t], lemma, t) for t in (wanted, "verb.present.3") if t in forms]
        words = [Word(form, lemma, tag) for tag, form in forms.items() if tag.startswith(wanted)]
        if wanted == "verb.present":  # hebt and bent, which the grammar file gives their person
            stated = dutch_definitions().structures["word"]
            more = self.known.get(lemma, {}).get("verb.present.3", [])
            words += [
                Word(form, lemma, "verb.present.3") for form in more if form in stated and form != third
            ]
        return words
