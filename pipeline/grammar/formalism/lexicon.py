"""The lexicon: each word's types and lemma, each verb's slots, and guesses for unknown words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from os.path import commonprefix

from pipeline.grammar.formalism import everyday, morphology
from pipeline.grammar.formalism.inflection import Inflector
from pipeline.grammar.formalism.logical_form import Span, Word, governed
from pipeline.grammar.formalism.notation import describe, dutch_definitions
from pipeline.grammar.formalism.structures import FeatureStructure
from pipeline.grammar.formalism.treebank import Example

SLOTS = ("obj1", "obj2", "predc", "vc", "pc", "ld", "se")
_CATEGORIES = {"verb.infinitive": "inf", "verb.participle": "ppart", "te": "ti"}
WELL_KNOWN = 8  # from this many uses on, a word has only the types that it was seen with
_WELL_KNOWN_VERB = 25  # from this many uses on, a verb has only the slots that it was seen with
_LONGEST_SUFFIX = 4
_OPEN_SYLLABLE = re.compile(r"([aeou])\1([^aeiou]en)$")  # has one vowel letter: slaap, but slapen


@dataclass(frozen=True)
class Lexicon:
    entries: Mapping[str, Mapping[str, tuple[str, int]]]  # form, then type: lemma and count
    slots: Mapping[str, list[str]]  # of well-known verbs
    governs: Mapping[str, list[str]]  # the categories that an auxiliary clusters with
    perfect_with_zijn: list[str]  # "is gekomen" is a perfect, "is gezien" a passive
    endings: Mapping[str, tuple[int, str]]  # "type suffix": letters to drop and to add to get the lemma

    @classmethod
    def induce(cls, examples: Iterable[Example]) -> "Lexicon":
        seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        uses: Counter[str] = Counter()
        slots: dict[str, set[str]] = defaultdict(set)
        governs: dict[str, set[str]] = defaultdict(set)
        perfects: Counter[str] = Counter()
        for example in examples:
            relations: dict[Span, set[str]] = defaultdict(set)
            for head, relation, _ in example.triples:
                relations[head].add(relation)
            for node in example.tree.walk():
                word = node.word
                seen[word.form.lower(), word.tag][word.lemma] += 1
                if word.pos == "verb":
                    uses[word.lemma] += 1
                    slots[word.lemma] |= relations[word.span] & set(SLOTS)
                if word.pos == "verb" and (below := governed(node)):
                    governs[word.lemma].add(_CATEGORIES[below.word.tag])
                    if word.lemma == "zijn" and below.word.tag == "verb.participle":
                        perfects[below.word.lemma] += 1 if "su" in relations[below.word.span] else -1
        for entry in everyday.entries():
            for word in entry.words():
                uses_worth = WELL_KNOWN if word.tag.startswith("noun.sg") else 2
                seen[word.form.lower(), word.tag][word.lemma] += uses_worth
        entries: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
        edits: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for (form, tag), lemmas in sorted(seen.items()):
            if form:
                lemma = lemmas.most_common(1)[0][0]
                entries[form][tag] = (lemma, lemmas.total())
                stem = len(commonprefix([form, lemma]))
                for size in range(max(len(form) - stem, 1), min(_LONGEST_SUFFIX, len(form) - 1) + 1):
                    edits[f"{tag} {form[-size:]}"][len(form) - stem, lemma[stem:]] += 1
        return cls(
            dict(entries),
            {lemma: sorted(slots[lemma]) for lemma in sorted(uses) if uses[lemma] >= _WELL_KNOWN_VERB},
            {lemma: sorted(categories) for lemma, categories in sorted(governs.items())},
            sorted(lemma for lemma, balance in perfects.items() if balance > 0),
            {key: counts.most_common(1)[0][0] for key, counts in edits.items() if counts.total() >= 3},
        )

    def word(self, text: str, tag: str, span: Span = (0, 0)) -> Word:
        """A word of the given type. A capital stays, unless it may be only the sentence's."""
        if tag.startswith("name"):
            return Word(text, text, tag, span)
        form = text.lower()
        known = self.entries.get(form, {})
        related = [entry for other, entry in known.items() if other[:4] == tag[:4]]
        if tag in known or related:
            lemma = (known.get(tag) or related[0])[0]
        else:
            lemma = self._guessed_lemma(form, tag)
        is_bare = tag.startswith("noun.sg") or tag in ("noun", "pron", "pron.sg", "other")
        may_be_name = is_bare and all(other.startswith("name") for other in known)
        return Word(text if span[0] or may_be_name else form, lemma, tag, span)

    def _guessed_lemma(self, form: str, tag: str) -> str:
        """By undoing a regular ending, or else from the words that end alike."""
        guesses = morphology.singulars(form) if tag == "noun.pl" else []
        guesses = morphology.infinitives(form, tag) if tag.startswith("verb") else guesses
        if guesses:
            return max(guesses, key=lambda guess: guess in self.inflector.known)
        keys = (f"{tag} {form[-size:]}" for size in range(_LONGEST_SUFFIX, 0, -1) if size < len(form))
        drop, add = next((self.endings[key] for key in keys if key in self.endings), (0, ""))
        lemma = form[: len(form) - drop] + add
        return _OPEN_SYLLABLE.sub(r"\1\2", lemma) if tag.startswith("verb") else lemma

    @cached_property
    def inflector(self) -> Inflector:
        return Inflector(self.entries)

    def count(self, text: str) -> int:
        return sum(count for _, count in self.entries.get(text.lower(), {}).values())

    @cached_property
    def unit_endings(self) -> frozenset[tuple[str, ...]]:
        """The last two words of each multiword unit, such as "plaats van"."""
        return frozenset(tuple(form.split()[-2:]) for form in self.entries if " " in form)

    def signs(self, word: Word) -> tuple[FeatureStructure, ...]:
        """The word's type, unified with what the grammar file and the treebank say of this word."""
        form = word.form.lower()
        is_abbreviation = word.tag == "adv" and not form.isalpha()  # or a score: de z.g. | 1-0 | zege
        focus = is_abbreviation or form.replace(" ", "_") in dutch_definitions().lists["focus"]
        facts = f"focus {'+' if focus else '-'}" + ("" if word.tag == "pron.neuter" else ", presents -")
        if word.pos == "verb":
            allowed = self.slots.get(word.lemma, SLOTS)
            slots = ", ".join(f"{slot} {'open' if slot in allowed else 'closed'}" for slot in SLOTS)
            governs = "|".join(self.governs.get(word.lemma, ["nothing"]))
            passive = "+" if word.lemma in dutch_definitions().lists["passive"] else "-"
            copula = "+" if word.lemma in dutch_definitions().lists["copula"] else "-"
            naming = "+" if word.lemma in dutch_definitions().lists["naming"] else copula
            facts = f"subcat [{slots}], aux [governs {governs}, passive {passive}], presents -"
            facts += f", copula {copula}, naming {naming}"
        special = form if form in dutch_definitions().structures["word"] else ""
        return _signs(word.tag, special, facts)


@cache
def _signs(tag: str, form: str, facts: str) -> tuple[FeatureStructure, ...]:
    definitions = dutch_definitions().structures
    general = [sign.unify(describe(f"[{facts}]")) or sign for sign in definitions["type"][tag]]
    special = [sign.unify(extra) for sign in general for extra in definitions["word"].get(form, ())]
    return tuple(filter(None, special)) or tuple(general)
