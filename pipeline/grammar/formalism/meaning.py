"""A logical form holds lemmas and attributes. This takes the word forms out of a tree, and edits the result.

A word keeps its spelling where the lexicon could not make that from the lemma, so every reading can be said
again as it was typed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from pipeline.errors import SegueError
from pipeline.grammar.formalism import morphology
from pipeline.grammar.formalism.inflection import NEUTER, Inflector
from pipeline.grammar.formalism.logical_form import Node, Word, unordered

SINGULAR, PLURAL, PRESENT, PAST = "singular", "plural", "present", "past"
_GENDERS = {"noun.sg.de": "de", "noun.pl": "de", "noun.sg.het": "het"}
_INDEFINITE = Word("een", "een", "det.indefinite")
_HIJ, _WIJ = Word("hij", "hij", "pron.nom.3.sg"), Word("wij", "wij", "pron.nom.pl")
_IK, _JULLIE = Word("ik", "ik", "pron.nom.1.sg"), Word("jullie", "jullie", "pron")
_SUBJECTS = (  # each pronoun in the singular and in the plural
    (_IK, _WIJ), (_IK, Word("we", "we", _WIJ.tag)),
    (Word("jij", "jij", "pron.nom.2"), _JULLIE), (Word("je", "je", "pron"), _JULLIE),
    *((Word(form, form, _HIJ.tag), Word(form, form, _WIJ.tag)) for form in ("zij", "ze")),
    (_HIJ, Word("zij", "zij", _WIJ.tag)),
)  # fmt: skip


def logical_form(tree: Node, inflector: Inflector) -> Node:
    return unordered(_abstracted(unordered(tree), "", None, "", inflector))


def _number(node: Node) -> str:
    """sg or pl where the word's own sign says so."""
    word = node.word
    if word.tag.endswith(".pl") and word.pos != "name" or word.form == "jullie":
        return "pl"
    if word.form == "en":
        return "pl" if all(c.word.pos in ("noun", "name", "pron") for c in node.get("cnj")) else ""
    return "sg" if ".sg" in word.tag or word.form in ("jij", "je", "u") else ""


def _abstracted(node: Node, relation: str, above: Node | None, handed: str, inflector: Inflector) -> Node:
    """`handed` is the number of a subject that stands higher: an antecedent, or one that conjuncts share."""
    word, verbs = node.word, [n.word for n in (node, *node.get("cnj")) if n.word.finite]
    if verbs:  # zij and ze are she or they, and only the verb showed which
        tag = _WIJ.tag if verbs[0].tag.endswith("pl") else _HIJ.tag
        dependents = [
            (
                r,
                replace(n, word=n.word._replace(tag=tag))
                if r == "su" and n.word.form in ("zij", "ze")
                else n,
            )
            for r, n in node.dependents
        ]
        node = replace(node, dependents=tuple(dependents))
    number = next(map(_number, node.get("su")), handed)
    gender = _GENDERS.get(above.word.tag, "") if above else ""
    lemmas, tag = [word.lemma], ""
    if word.tag.startswith(("verb.present", "verb.past")):
        own = "pl" if word.tag.endswith("pl") else "sg"
        tag = ".".join(word.tag.split(".")[:2]) + ("" if number == own else f".{own}")
    elif word.tag in ("verb.participle", "verb.infinitive"):
        tag = word.tag
    elif word.tag.startswith("noun.sg"):
        lemmas, tag = [word.form], word.tag
    elif word.tag == "noun.pl":
        lemmas, tag = [word.lemma, *morphology.singulars(word.form)], word.tag
    elif (word.tag, relation) in ((f"det.{gender}", "det"), (f"rel.{gender}", "mod")):
        lemmas, tag = [de for de, het in NEUTER.items() if word.form in (de, het)], word.pos
    elif above and gender and relation == "mod" and word.tag == _adjective_type(word.lemma, above):
        tag = word.tag
    for lemma in lemmas if tag else ():
        if word.form in [form.form for form in inflector.forms(Word("", lemma, tag))]:
            word = Word("", lemma, "adj" if word.pos == "adj" else tag)
            break

    def below(name: str, dependent: Node) -> Node:
        if above and word.tag == "rel" and dependent.gap == "su":
            return _abstracted(dependent, name, node, _number(above), inflector)
        return _abstracted(dependent, name, node, number if name == "cnj" else "", inflector)

    return replace(node, word=word, dependents=tuple((r, below(r, n)) for r, n in node.dependents))


def _adjective_type(lemma: str, noun: Node) -> str:
    """An adjective takes -e, except with an indefinite het-word: het oude huis, een oud huis."""
    definite = any(
        d.word.pos == "name" or d.word.tag == "det.possessive" or (d.word.form or d.word.lemma) in _DEFINITE
        for d in noun.get("det")
    )
    bare = (noun.word.tag == "noun.sg.het" and not definite) or morphology.inflected(lemma) == lemma
    return "adj" if bare else "adj.inflected"


_DEFINITE = ("de", "het", "'t", "deze", "dit", "die", "dat", "onze", "ons", "hetzelfde")


def with_endings(node: Node) -> Node:
    """Gives each open adjective the type that its noun phrase asks for."""
    dependents = []
    for relation, below in node.dependents:
        if below.word.tag == "adj" and not below.word.form:
            below = replace(below, word=below.word._replace(tag=_adjective_type(below.word.lemma, node)))
        dependents.append((relation, with_endings(below)))
    return replace(node, dependents=tuple(dependents))


@dataclass(frozen=True)
class Attribute:
    """A noun's or a subject pronoun's number, or a verb's tense."""

    place: int  # of its word in `Node.walk`
    lemma: str
    value: str
    options: tuple[str, str]


def attributes(meaning: Node) -> list[Attribute]:
    """What can be changed in a logical form."""
    return list(_attributes(meaning))


def _attributes(meaning: Node) -> Iterator[Attribute]:
    subjects = [subject for node in meaning.walk() for subject in node.get("su")]
    for place, node in enumerate(meaning.walk()):
        word = node.word
        # Twee boeken and elk boek have no other number.
        is_free = all(
            d.word.tag == "det.possessive"
            or d.word.lemma in ("de", "deze", "die", "onze", "welke", "een", "geen")
            for d in node.get("det")
        )
        is_pronoun = any(word in pair for pair in _SUBJECTS) and any(node is s for s in subjects)
        if is_pronoun or (word.tag in _GENDERS and not word.form and is_free):
            yield Attribute(
                place, word.lemma, PLURAL if _number(node) == "pl" else SINGULAR, (SINGULAR, PLURAL)
            )
        elif word.finite and not word.form:
            yield Attribute(place, word.lemma, word.tag.split(".")[1], (PRESENT, PAST))


def edited(meaning: Node, changes: Mapping[int | str, str], inflector: Inflector) -> Node:
    """`changes` gives a new value by an attribute's `place`, or for all the words with one lemma."""
    known = attributes(meaning)
    wanted: dict[int, str] = {}
    for key, value in changes.items():
        matches = [a for a in known if key in (a.place, a.lemma) and value in a.options]
        if not matches:
            offer = ", ".join(f"{a.lemma} ({' or '.join(a.options)})" for a in known) or "nothing"
            raise SegueError(f"'{key}' cannot be made {value}; this logical form can change {offer}")
        wanted |= {a.place: value for a in matches if a.value != value}
    places = count()

    def visit(node: Node) -> Node:
        value, word = wanted.get(next(places)), node.word
        dependents = [(relation, visit(below)) for relation, below in node.dependents]
        is_tensed = word.tag.startswith(("verb.present", "verb.past"))
        if is_tensed and any(
            r == "su" and n.word not in [s.word for s in node.get(r)] for r, n in dependents
        ):
            word = Word("", word.lemma, ".".join(word.tag.split(".")[:2]))  # even if it had kept its spelling
        if value in (PRESENT, PAST):
            word = word._replace(tag=".".join(["verb", value, *word.tag.split(".")[2:]]))
        elif value and word.pos == "pron":
            word = next(pair for pair in _SUBJECTS if word in pair)[value == PLURAL]
        elif value == PLURAL:  # een has no plural
            word = word._replace(tag="noun.pl")
            dependents = [(r, n) for r, n in dependents if (r, n.word.lemma) != ("det", "een")]
        elif value == SINGULAR:
            word = word._replace(tag=f"noun.sg.{inflector.gender(word.lemma)}")
            dependents += [] if node.get("det") else [("det", Node(_INDEFINITE))]
        return replace(node, word=word, dependents=tuple(dependents))

    return visit(meaning)
