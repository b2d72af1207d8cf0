"""The notation of the grammar file. The head of dutch.grammar explains it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.grammar.formalism.structures import FeatureStructure, Workspace

GRAMMAR_FILE = Path(__file__).with_name("dutch.grammar")
KINDS = ("template", "type", "word", "rule", "relation", "root")
_TOKEN = re.compile(r"[\[\],]|[^\s\[\],]+")


@dataclass(frozen=True)
class Definitions:
    """What a grammar file states. A name that is defined twice has two alternatives."""

    structures: Mapping[str, Mapping[str, list[FeatureStructure]]]  # by kind, then by name
    lists: Mapping[str, frozenset[str]]


def describe(text: str, templates: Mapping[str, list[FeatureStructure]] | None = None) -> FeatureStructure:
    """Reads one description, such as `[agr ?a [num sg], subject [agr ?a], case nom|acc]`."""
    tokens = _TOKEN.findall(text)[::-1]
    space = Workspace()
    variables: dict[str, int] = {}

    def description() -> int:
        if not tokens or tokens[-1] in ",]":
            raise SegueError("a value is missing")
        node = space.new({})
        while tokens and tokens[-1] not in ",]":
            token = tokens[-1]
            if not space.unify(node, term(tokens.pop())):
                raise SegueError(f"'{token}' contradicts what comes before it")
        return node

    def term(token: str) -> int:
        if token == "[":
            return matrix()
        if token.startswith("?"):
            return variables.setdefault(token, space.new({}))
        if token.startswith("@"):
            if not templates or token[1:] not in templates:
                raise SegueError(f"there is no template {token}")
            return space.add(templates[token[1:]][0])
        return space.new(frozenset(token.split("|")))

    def matrix() -> int:
        node = space.new({})
        while tokens:
            name = tokens.pop()
            if name == "]":
                return node
            if name != "," and not space.unify(space.at(node, name), description()):
                raise SegueError(f"'{name}' has two values that contradict each other")
        raise SegueError("a ']' is missing")

    root = description()
    if tokens:
        raise SegueError(f"unexpected '{tokens[-1]}'")
    return space.freeze(root)


def read_definitions(path: Path) -> Definitions:
    statements: list[tuple[int, str]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        line = line.partition("#")[0]
        if line[:1].isspace() and statements:
            statements[-1] = (statements[-1][0], statements[-1][1] + line)
        elif line.strip():
            statements.append((number, line))
    structures: dict[str, dict[str, list[FeatureStructure]]] = {kind: defaultdict(list) for kind in KINDS}
    lists = {}
    for number, statement in statements:
        left, _, right = statement.partition("=")
        kind, *names = left.split() or [""]
        try:
            if kind not in (*KINDS, "list") or not names:
                raise SegueError(f"expected 'KIND NAME = ...', where KIND is list, {', '.join(KINDS)}")
            for name in names:
                if kind == "list":
                    lists[name] = frozenset(right.split())
                else:
                    structures[kind][name].append(describe(right, structures["template"]))
        except SegueError as error:
            raise SegueError(f"{path}, line {number}: {error}") from None
    return Definitions({kind: dict(named) for kind, named in structures.items()}, lists)


@cache
def dutch_definitions() -> Definitions:
    return read_definitions(GRAMMAR_FILE)
