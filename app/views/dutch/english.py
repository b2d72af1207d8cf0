"""English for an audience that does not read Dutch. The glosses are model-written, for common words only."""

import re
from functools import cache

from pipeline.grammar.formalism import everyday
from pipeline.grammar.formalism.logical_form import Node, Word

_PAIRS = """
de the, het the, een a, deze this, dit this, dat that, die who, geen no, mijn my, onze our, hun their,
en and, of or, maar but, omdat because, als if, want for, te to, niet not, ook also, al already, nog still,
nu now, gisteren yesterday, vandaag today, morgen tomorrow, vaak often, altijd always, nooit never,
hier here, daar there, er there, zeer very, ik I, jij you, je you, u you, hij he, zij she/they, ze she/they,
wij we, we we, mij me, me me, jou you, hem him, haar her, ons us, hen them, zich -self, men one, wie who,
wat what, waar where, in in, op on, met with, van of, voor for, naar to, aan to, bij at, uit from,
over about, door by, tegen against, onder under, achter behind, zonder without, na after, om around,
jullie you, jouw your, uw your, iemand someone, niemand nobody, iedereen everyone, iets something,
niets nothing, alles everything, alle all, elke every, elk every, veel much, twee two, drie three, vier four,
heel very, erg very, graag gladly, soms sometimes, misschien perhaps, dan then, daarna afterwards, toen then,
thuis at-home, buiten outside, samen together, waarom why, hoe how, wanneer when, welke which, welk which,
is is, zijn are, ben am, bent are, was was, waren were, heeft has, word am, wordt is, worden are,
werden were, zal will, kan can, mag may, moet must
"""
GLOSSES = dict(pair.split() for pair in _PAIRS.split(","))
RELATIONS = {
    "su": "subject", "obj1": "object", "obj2": "indirect object", "det": "determiner", "mod": "modifier",
    "vc": "verbal complement", "body": "clause", "predc": "predicate", "pc": "prepositional object",
    "ld": "place", "svp": "particle", "app": "apposition", "cnj": "conjunct", "crd": "conjunction",
    "se": "reflexive", "me": "measure", "predm": "secondary predicate", "sup": "provisional subject",
    "pobj1": "provisional object", "obcomp": "comparison", "hdf": "postposition", "dlink": "link",
    "tag": "aside", "sat": "satellite", "dp": "fragment", "governor": "auxiliary", "hd": "head",
    "coordination": "conjunction", "stranded": "object of a preposition",
}  # fmt: skip
_ENGLISH_ORDER = ("dlink", "su", "det", "premodifier", "hd", "vc", "obj2", "obj1", "predc", "body")


def _with_s(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + ("es" if word.endswith(("s", "ch", "sh", "o")) else "s")


def _english(tag: str, base: str, *irregular: str) -> str:
    if tag == "noun.pl":
        return irregular[0] if irregular else base + "s" if base.endswith("o") else _with_s(base)
    if tag.startswith("verb.past") or tag == "verb.participle":
        regular = re.sub(r"(?<=[^aeiou])y$", "i", base).removesuffix("e") + "ed"
        return irregular[tag == "verb.participle"] if irregular else regular
    return _with_s(base) if tag in ("verb.present.3", "verb.present.sg") else base


@cache
def _everyday() -> dict[tuple[str, str], str]:
    """By form and type, and by form and part of speech."""
    found: dict[tuple[str, str], str] = {}
    for entry in everyday.entries():
        for word in entry.words() if entry.english else ():
            for kind in (word.tag, word.pos):
                found.setdefault((word.form, kind), _english(word.tag, *entry.english))
    return found


def gloss(word: Word) -> str:
    """Empty for a word that the lists lack. A word of a logical form is glossed by its lemma."""
    form = (word.form or word.lemma).lower()
    if word.pos == "name":
        return word.form
    if (form, word.pos) == ("zijn", "det"):
        return "his"
    if not word.form or word.tag == "verb.infinitive":
        return _everyday().get((form, "verb.infinitive" if word.pos == "verb" else word.pos)) or GLOSSES.get(
            form, ""
        )
    return GLOSSES.get(form) or _everyday().get((form, word.tag)) or _everyday().get((form, word.pos), "")


def relation(name: str) -> str:
    """Also for the grammar's own variants, such as `mod^` and `body/su`."""
    base, _, gap = name.rstrip("^").partition("/")
    return RELATIONS.get(base, base) + (
        f" lacking its {RELATIONS.get(gap, gap)}" if gap and base != "obj1" else ""
    )


def feature(name: str) -> str:
    """A feature's name with the core relations spelled out."""
    return re.sub(r"(?<![\w'])(su|obj1|obj2|predc)(?![\w'])", lambda match: RELATIONS[match[0]], name)


def paraphrase(tree: Node) -> str:
    """The glosses in English order, so that it shows who does what. A word without one is in brackets.

    Empty for fragments, and where most words have no gloss.
    """
    nodes = [node for node in tree.walk() if node.word.form]
    if not tree.word.form or 2 * sum(bool(gloss(node.word)) for node in nodes) < len(nodes):
        return ""
    text = re.sub(r"\ba (?=[aeio])", "an ", _in_english_order(tree))
    return text[0].upper() + text[1:]


def _in_english_order(node: Node) -> str:
    word = node.word
    is_own = any(subject.word.form.lower() in ("ik", "jij", "je", "u") for subject in node.get("su"))
    if is_own and word.tag.startswith("verb.present") and word.form not in GLOSSES:  # I eat, you see
        word = Word(word.lemma, word.lemma, "verb.infinitive")
    parts = [("hd", gloss(word) or (node.word.form and f"[{node.word.form}]"))]
    for name, dependent in sorted(node.dependents, key=lambda pair: pair[1].anchor):
        text = _in_english_order(dependent)
        if name == "mod" and node.word.pos != "verb":
            name = "premodifier" if dependent.anchor < node.anchor else name
        elif name == "mod" and dependent.word.pos == "prep":
            text = f"({text})"
        parts.append(("su" if name == "cnj" and dependent.anchor < node.anchor else name, text))
    parts.sort(key=lambda part: (*_ENGLISH_ORDER, part[0]).index(part[0]))
    return " ".join(text for _, text in parts if text)
