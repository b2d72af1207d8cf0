"""The shipped grammar, and a tiny treebank of model-written sentences in Alpino's format."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from pipeline.grammar import Dutch

WORDS = {
    "Jan": ("Jan", "N(eigen,ev,basis,zijd,stan)"), "Marie": ("Marie", "N(eigen,ev,basis,zijd,stan)"),
    "de": ("de", "LID(bep,stan,rest)"), "het": ("het", "LID(bep,stan,evon)"), "en": ("en", "VG(neven)"),
    "man": ("man", "N(soort,ev,basis,zijd,stan)"), "vrouw": ("vrouw", "N(soort,ev,basis,zijd,stan)"),
    "boek": ("boek", "N(soort,ev,basis,onz,stan)"), "zag": ("zien", "WW(pv,verl,ev)"),
    "kwam": ("komen", "WW(pv,verl,ev)"), "heeft": ("hebben", "WW(pv,tgw,met-t)"),
    "werd": ("worden", "WW(pv,verl,ev)"), "gezien": ("zien", "WW(vd,vrij,zonder)"),
    "gisteren": ("gisteren", "BW()"), "die": ("die", "VNW(betr,pron,stan,vol,persoon,getal)"),
    "dacht": ("denken", "WW(pv,verl,ev)"), "er": ("er", "VNW(aanw,adv-pron,stan,red,3,getal)"),
    "aan": ("aan", "VZ(fin)"), "dat": ("dat", "VG(onder)"), ".": (".", "LET()"),
}  # fmt: skip
# (relation/category ...) is a phrase and relation:word a leaf; #n co-indexes, and a leaf may be only that.
TREES = {
    "Jan zag de man .": "(--/smain su:Jan hd:zag (obj1/np det:de hd:man)) --:.",
    "De man zag Jan": "(--/smain su:Jan hd:zag (obj1/np det:de hd:man))",
    "Gisteren heeft Marie het boek gezien": "(--/smain su:Marie#1 hd:heeft"
    " (vc/ppart su:#1 mod:gisteren (obj1/np det:het hd:boek) hd:gezien))",
    "Het boek werd gezien": "(--/smain (su/np#1 det:het hd:boek) hd:werd (vc/ppart obj1:#1 hd:gezien))",
    "De vrouw die Jan zag kwam": "(--/smain hd:kwam"
    " (su/np det:de hd:vrouw (mod/rel rhd:die#1 (body/ssub obj1:#1 su:Jan hd:zag))))",
    "Jan kwam en zag Marie": "(--/conj (cnj/smain su:Jan#1 hd:kwam) crd:en"
    " (cnj/smain su:#1 hd:zag obj1:Marie))",
    "Jan dacht er gisteren aan": "(--/smain su:Jan hd:dacht mod:gisteren (pc/pp obj1:er hd:aan))",
    "Marie dacht dat Jan de man gezien heeft": "(--/smain su:Marie hd:dacht (vc/cp cmp:dat"
    " (body/ssub su:Jan#1 hd:heeft (vc/ppart su:#1 (obj1/np det:de hd:man) hd:gezien))))",
}  # fmt: skip


def _xml(sentence, brackets):
    root = Element("alpino_ds")
    open_nodes = [SubElement(root, "node", rel="top", cat="top")]
    for token in re.findall(r"\)|[^\s)]+", brackets):
        token, _, index = token.partition("#")
        attributes = {"index": index} if index else {}
        if token == ")":
            open_nodes.pop()
        elif token.startswith("("):
            relation, category = token[1:].split("/")
            open_nodes.append(SubElement(open_nodes[-1], "node", attributes, rel=relation, cat=category))
        else:
            relation, word = token.split(":")
            if word:
                begin = sentence.lower().split().index(word.lower())
                lemma, postag = WORDS[word]
                attributes |= {
                    "word": sentence.split()[begin],
                    "begin": str(begin),
                    "lemma": lemma,
                    "postag": postag,
                }
            SubElement(open_nodes[-1], "node", attributes, rel=relation)
    return tostring(root)


@pytest.fixture(scope="session")
def trees():
    return {sentence: _xml(sentence, brackets) for sentence, brackets in TREES.items()}


@pytest.fixture(scope="session")
def treebank(trees, tmp_path_factory):
    """A folder with each tree three times."""
    folder = tmp_path_factory.mktemp("treebank")
    for number, xml in enumerate(xml for xml in trees.values() for _ in range(3)):
        (folder / f"{number:02}.xml").write_bytes(xml)
    return folder


@pytest.fixture(scope="session")
def dutch():
    return Dutch.load()
