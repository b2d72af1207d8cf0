"""Reading Alpino's XML trees."""

import lzma
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from pipeline.errors import SegueError
from pipeline.grammar.formalism.logical_form import (
    NO_WORD,
    QUESTION,
    QUESTION_CATEGORIES,
    Node,
    Span,
    Triple,
    Word,
)
from pipeline.grammar.formalism.tags import multiword_tag, word_tag
from pipeline.grammar.formalism.text import Token, is_word, tokenise

_HEADS = ("hd", "cmp", "crd", "rhd", "whd", "nucl")
MAX_TREE_BYTES = 1_000_000


@dataclass(frozen=True)
class Example:
    """A sentence with its gold analysis. Spans count the words that `tokenise` finds in `text`."""

    name: str
    text: str
    tokens: list[Token]
    tree: Node
    triples: frozenset[Triple]  # straight from the XML, co-indexed dependents included
    verb_final: frozenset[Span]  # the finite verbs of subordinate clauses


def read_treebank(path: Path) -> list[Example]:
    """Reads a tar archive or a folder of XML trees, or one tree. Trees of only punctuation are skipped."""
    examples = [example for name, xml in sorted(_files(path)) if (example := read_tree(xml, name))]
    if not examples:
        raise SegueError(f"{path} holds no Alpino trees (.xml files)")
    return examples


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir() or path.suffix == ".xml":
        for file in path.rglob("*.xml") if path.is_dir() else [path]:
            yield str(file), file.read_bytes()
        return
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                wanted = member.isfile() and member.name.endswith(".xml")
                if wanted and not Path(member.name).name.startswith("._"):
                    content = archive.extractfile(member)
                    assert content is not None
                    yield member.name, content.read(MAX_TREE_BYTES + 1)
    except (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError) as error:
        raise SegueError(f"{path} is not a readable tar archive of Alpino trees") from error


def read_tree(xml: bytes, name: str) -> Example | None:
    try:
        if len(xml) > MAX_TREE_BYTES:
            raise ValueError("it is larger than 1 MB")
        top = fromstring(xml).find("node")
        if top is None:
            raise ValueError("it has no <node>")
        return _Reader(top).example(name)
    except KeyError as error:
        raise SegueError(f"{name} is not an Alpino tree: a node lacks {error}") from None
    except RecursionError:
        raise SegueError(f"{name} is not an Alpino tree: it is circular or too deep") from None
    except (ParseError, ValueError, LookupError) as error:
        raise SegueError(f"{name} is not an Alpino tree: {error}") from None


class _Reader:
    def __init__(self, top: Element) -> None:
        self.top = top
        self.parent = {child: node for node in top.iter("node") for child in node}
        leaves = sorted(
            (n for n in top.iter("node") if "word" in n.attrib), key=lambda n: int(n.attrib["begin"])
        )
        if not leaves:
            raise ValueError("it has no words")
        self.text = " ".join(leaf.attrib["word"] for leaf in leaves)
        self.tokens = tokenise(self.text)
        self.spans: dict[Element, Span] = {}
        start = 0
        for leaf in leaves:
            end = start + len(leaf.attrib["word"])
            inside = [i for i, token in enumerate(self.tokens) if start <= token.start < end]
            if inside and is_word(leaf.attrib["word"]):
                self.spans[leaf] = (inside[0], inside[-1] + 1)
            start = end + 1
        self.uses: dict[str, list[Element]] = defaultdict(list)
        for node in top.iter("node"):
            if "index" in node.attrib:
                self.uses[node.attrib["index"]].append(node)
        self.gaps: dict[Element, str] = {}
        self.shared: dict[Element, list[Element]] = defaultdict(list)
        self.silent: set[Element] = set()
        for uses in self.uses.values():
            self.place(uses)

    def example(self, name: str) -> Example | None:
        if not self.spans:
            return None
        tree = self.tree(self.top)
        clause = self.top
        while clause.get("cat") in ("top", "du", "conj") and self.children(clause):
            parts = [child for child in self.children(clause) if child.get("rel") in ("nucl", "cnj", "--")]
            clause = parts[0] if parts else Element("node")
        verb_final = [self.anchor(node) for node in self.top.iter("node") if node.get("cat") == "ssub"]
        tree = replace(tree, mood=QUESTION if clause.get("cat") in QUESTION_CATEGORIES else "")
        return Example(name, self.text, self.tokens, tree, frozenset(self.triples()), frozenset(verb_final))

    def content(self, node: Element) -> Element:
        """The node itself, or the one that it is co-indexed with."""
        for use in [node, *self.uses.get(node.get("index", ""), [])]:
            if len(use) or "word" in use.attrib:
                return use
        raise ValueError(f"node {node.get('id', '')} has no word, no children and no antecedent")

    def children(self, node: Element) -> list[Element]:
        return [child for child in node.findall("node") if self.words(self.content(child))]

    def words(self, node: Element) -> list[Element]:
        return sorted((leaf for leaf in node.iter() if leaf in self.spans), key=self.spans.__getitem__)

    def ancestors(self, node: Element) -> list[Element]:
        return [self.parent[node], *self.ancestors(self.parent[node])] if node in self.parent else []

    def place(self, uses: list[Element]) -> None:
        """Gives a co-indexed phrase one place in the tree: the highest, or the coordination sharing it."""
        home, *others = sorted(uses, key=lambda use: len(self.ancestors(use)))
        self.silent.update(others)
        outside = [use for use in others if self.parent[home] not in self.ancestors(use)]
        if home.get("rel") in ("rhd", "whd") and others:
            in_pp = self.parent[others[0]].get("cat") == "pp"
            self.gaps[self.parent[home]] = "stranded" if in_pp else others[0].attrib["rel"]
        elif outside and home.get("rel") not in _HEADS:
            common = next(node for node in self.ancestors(home) if node in self.ancestors(outside[0]))
            if common.get("cat") == "conj" and home.get("rel") != "cnj":
                self.silent.add(home)
                self.shared[common].append(home)

    def head(self, children: list[Element]) -> Element | None:
        return next((c for rel in _HEADS for c in reversed(children) if c.attrib["rel"] == rel), None)

    def is_unit(self, node: Element) -> bool:
        return "word" in node.attrib or node.get("cat") == "mwu"

    def anchor(self, node: Element) -> Span:
        node = self.content(node)
        if self.is_unit(node):
            words = self.words(node)
            return self.spans[words[0]][0], self.spans[words[-1]][1]
        children = self.children(node)
        head = self.head(children)
        return self.anchor(head) if head is not None else min(map(self.anchor, children))

    def triples(self) -> Iterator[Triple]:
        for node in self.top.iter("node"):
            if not self.is_unit(node) and (children := self.children(node)):
                head = self.anchor(node)
                for child in children:
                    if self.anchor(child) != head:
                        yield head, child.attrib["rel"].replace("--", "dp"), self.anchor(child)

    def tree(self, use: Element) -> Node:
        node = self.content(use)
        if self.is_unit(node):
            return Node(self.word(use))
        children = [child for child in self.children(node) if child not in self.silent] + self.shared[node]
        head = self.head(children)
        dependents = []
        for child in children:
            if child is not head and (tree := self.tree(child)) != Node(NO_WORD):
                gap = self.gaps.get(node, "") if child.get("rel") == "body" else ""
                dependents.append((child.attrib["rel"].replace("--", "dp"), replace(tree, gap=gap)))
        if head is None:
            return dependents[0][1] if len(dependents) == 1 else Node(NO_WORD, tuple(dependents))
        result = self.tree(head).adding(*dependents)
        objects = [dependent.word.tag for dependent in result.get("obj1")]
        if result.word.tag == "prep" and objects in ([], ["there"]):
            return replace(result, word=result.word._replace(tag="prep.stranded"))
        return result

    def word(self, use: Element) -> Word:
        leaves, (start, end) = self.words(self.content(use)), self.anchor(use)
        form = " ".join(token.text for token in self.tokens[start:end])
        role, relations = use.attrib["rel"], [sister.get("rel", "") for sister in self.parent[use]]
        if end - start > 1:
            tag = multiword_tag([leaf.attrib["postag"] for leaf in leaves], role, relations)
            lemma = form.lower()
        else:
            tag = word_tag(leaves[0].attrib["postag"], form.lower(), role, relations)
            lemma = leaves[0].attrib["lemma"].lower()
            # The treebank joins a separate particle to its verb's lemma; here it is a word of its own.
            lemma = (
                lemma.rpartition("_")[2] if "svp" in relations and role == "hd" else lemma.replace("_", "")
            )
        if tag.startswith("name"):
            return Word(form, form, tag, (start, end))
        return Word(form.lower(), lemma, tag, (start, end))
