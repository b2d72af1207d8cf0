"""From the treebank's part-of-speech tags to the grammar's lexical types.

A type never says where a word stands: the treebank's marks for that (prenominal, initial, final) are
dropped, so that a logical form can carry the type without giving the word order away.
"""

from collections.abc import Collection

from pipeline.grammar.formalism.notation import dutch_definitions

PART = "part"  # the tagger's mark for the second and later words of a multiword unit
_SAME_IN_ALL_PERSONS = ("is", "kan", "zal", "mag", "wil")


def word_tag(postag: str, form: str, role: str, relations: Collection[str]) -> str:
    """The type of a word that has `role` in its phrase, beside sisters with the given relations."""
    pos, _, rest = postag.rstrip(")").partition("(")
    marks = set(rest.split(","))
    if role == "cmp":
        return "te" if form == "te" else "comp"
    if role == "crd":
        return "conj"
    if role in ("rhd", "whd"):
        if role == "rhd" and form in ("die", "dat"):
            return "rel.de" if form == "die" else "rel.het"
        if pos == "VNW" and "adv-pron" not in marks:
            return "wh"
        return "rel.adverb" if role == "rhd" else "wh.adverb"
    match pos:
        case "N":
            return _noun(marks, form)
        case "WW":
            return _verb(marks, form, role, relations)
        case "ADJ":
            return _adjective(marks)
        case "LID":
            return _determiner(marks, form)
        case "VNW":
            return _pronoun(marks, form, role)
        case "VZ":
            return "prep" if role == "hd" and "obj1" in relations else "particle"
        case "TW":
            return "adj.inflected" if "rang" in marks else "num"
        case "BW":
            if role == "hd" and "obj1" in relations:
                return "prep"
            return "adv.pronominal" if form.startswith(("er", "daar", "hier")) and len(form) > 3 else "adv"
        case "VG":
            return "conj" if "neven" in marks else "adv"
        case "SPEC":
            if role == "hd" and "obj1" in relations:
                return "prep"
            return "name.sg" if "deeleigen" in marks else "adv" if role == "mod" else "noun"
    return "other"


def multiword_tag(postags: Collection[str], role: str, relations: Collection[str]) -> str:
    if role == "hd" and "obj1" in relations:
        return "prep.multiword"
    if role == "crd":
        return "conj"
    if role == "cmp":
        return "comp.multiword"
    if any("eigen" in postag for postag in postags):
        return "name.multiword"
    if role == "svp":
        return "particle.multiword"
    if role == "det":
        return "num.multiword"
    nominal = role in ("su", "obj1", "obj2", "app", "cnj") or (role == "hd" and "det" in relations)
    return "noun.multiword" if nominal else "adv.multiword"


def _noun(marks: set[str], form: str) -> str:
    kind = "name" if "eigen" in marks else "noun"
    if form in dutch_definitions().lists["collective"]:
        return "noun"
    if "mv" in marks:
        return f"{kind}.pl"
    return f"{kind}.sg.de" if "zijd" in marks else f"{kind}.sg.het" if "onz" in marks else f"{kind}.sg"


def _verb(marks: set[str], form: str, role: str, relations: Collection[str]) -> str:
    if "pv" in marks:
        if "verl" in marks:
            return "verb.past.pl" if "mv" in marks else "verb.past.sg"
        if "mv" in marks:
            return "verb.present.pl"
        if "met-t" in marks:
            return "verb.present.3"
        if "su" not in relations and form not in _SAME_IN_ALL_PERSONS:
            return "verb.imperative"
        any_person = form in _SAME_IN_ALL_PERSONS or form.endswith("t") or "conj" in marks
        return "verb.present.sg" if any_person else "verb.present.1"
    if "nom" in marks:
        return "noun.sg.het" if "inf" in marks else "noun.pl" if "mv-n" in marks else "noun.sg"
    if "inf" in marks:
        return "verb.infinitive"
    if "met-e" in marks:
        return "adj.inflected"
    return "verb.participle" if "vd" in marks and "prenom" not in marks else "adj.participle"


def _adjective(marks: set[str]) -> str:
    if "mv-n" in marks:
        return "noun.pl"
    return "adj.inflected" if "met-e" in marks else "adj.comparative" if "comp" in marks else "adj"


def _determiner(marks: set[str], form: str) -> str:
    if marks & {"gen", "dat"}:
        return "det.genitive"
    if form in ("de", "deze", "die", "onze", "elke", "iedere", "welke"):
        return "det.de"
    if form in ("het", "'t", "dit", "dat", "ons", "elk", "ieder", "welk"):
        return "det.het"
    return "det.possessive" if "bez" in marks else "det.indefinite" if "onbep" in marks else "det"


def _pronoun(marks: set[str], form: str, role: str) -> str:
    if "adv-pron" in marks:
        return "there"
    if "grad" in marks:
        return "adj.comparative" if "comp" in marks else "adj"
    if marks & {"prenom", "gen"}:
        return _determiner(marks, form)
    if marks & {"refl", "recip"}:
        return "pron.reflexive"
    if form in ("u", "je", "jullie", "ze"):
        return "pron"
    if "nomin" in marks:
        if form == "zij":
            return "pron.nom.3"
        if "mv" in marks:
            return "pron.nom.pl"
        return "pron.nom.1.sg" if "1" in marks else "pron.nom.2" if marks & {"2", "2v"} else "pron.nom.3.sg"
    if "obl" in marks:
        return "pron.acc"
    if form in ("het", "'t", "dat", "dit"):
        return "pron.neuter"
    return "pron.sg" if "ev" in marks and role != "det" else "pron"
