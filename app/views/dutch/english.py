"""English for an audience that does not read Dutch. The glosses are model-written, for common words only."""

import re

from pipeline.grammar.formalism.logical_form import Node

_PAIRS = """
de the, het the, een a, deze this, dit this, dat that, die who, geen no, mijn my, onze our, hun their,
en and, of or, maar but, omdat because, als if, want for, te to, niet not, ook also, al already, nog still,
nu now, gisteren yesterday, vandaag today, morgen tomorrow, vaak often, altijd always, nooit never,
hier here, daar there, er there, zeer very, ik I, jij you, je you, u you, hij he, zij she/they, ze she/they,
wij we, we we, mij me, me me, jou you, hem him, haar her, ons us, hen them, zich -self, men one, wie who,
wat what, waar where, in in, op on, met with, van of, voor for, naar to, aan to, bij at, uit from,
over about, door by, tegen against, man man, mannen men, vrouw woman, vrouwen women, kind child,
kinderen children, jongen boy, meisje girl, mensen people, minister minister, regering government,
politie police, boek book, boeken books, brief letter, huis house, auto car, stad city, school school,
krant newspaper, hond dog, kat cat, tuin garden, water water, geld money, werk work, dag day, jaar year,
plan plan, oude old, nieuwe new, grote big, kleine small, goed good, is is, zijn are/be, ben am, was was,
waren were, heeft has, hebben have, heb have, had had, wordt is, werd was, zal will, zou would, kan can,
kunnen can, moet must, wil wants, willen wanted-to, zie see, ziet sees, zien see, zag saw, zagen saw,
gezien seen, lees read, leest reads, las read, lezen read, gelezen read, denk think, denkt thinks,
kent knows, kennen know, schrijft writes, schreef wrote, geschreven written, geeft gives, gaf gave,
gegeven given, komt comes, kwam came, gaat goes, ging went, zegt says, zei said, slaapt sleeps, koopt buys,
kocht bought, gekocht bought, maakt makes, weet knows, vindt finds, woont lives, werkt works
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


def gloss(form: str, is_name: bool = False) -> str:
    """Empty for a word that the list lacks."""
    return form if is_name else GLOSSES.get(form.lower(), "")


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
    """The glosses in English order, so that it shows who does what; empty if a word has no gloss."""
    nodes = [node for node in tree.walk() if node.word.form]
    if not tree.word.form or not all(gloss(node.word.form, node.word.pos == "name") for node in nodes):
        return ""
    text = _in_english_order(tree)
    return text[0].upper() + text[1:]


def _in_english_order(node: Node) -> str:
    parts = [("hd", gloss(node.word.form, node.word.pos == "name"))]
    for name, dependent in sorted(node.dependents, key=lambda pair: pair[1].anchor):
        text = _in_english_order(dependent)
        if name == "mod" and node.word.pos != "verb":
            name = "premodifier" if dependent.anchor < node.anchor else name
        elif name == "mod" and dependent.word.pos == "prep":
            text = f"({text})"
        parts.append(("su" if name == "cnj" and dependent.anchor < node.anchor else name, text))
    parts.sort(key=lambda part: (*_ENGLISH_ORDER, part[0]).index(part[0]))
    return " ".join(text for _, text in parts if text)
