"""Feature structures and their unification.

A structure is a rooted graph. A node is either a set of atoms, any one of which may be its value, or a
mapping from attributes to nodes; the empty mapping says nothing yet. Two paths may lead to one node.
"""

from collections.abc import Iterator
from typing import TypeAlias

Path: TypeAlias = tuple[str, ...]
Frozen: TypeAlias = frozenset[str] | tuple[tuple[str, int], ...]


class FeatureStructure:
    """An immutable graph with node 0 as its root. Make one with `notation.describe` or a `Workspace`.

    Equal structures are one object, so comparing them and remembering their unifications costs nothing.
    """

    __slots__ = ("nodes",)

    def __init__(self, nodes: tuple[Frozen, ...]) -> None:
        self.nodes = nodes

    def unify(self, other: "FeatureStructure") -> "FeatureStructure | None":
        """The most general structure with the information of both, or None if they conflict."""
        space = Workspace()
        root = space.add(self)
        return space.freeze(root) if space.unify(root, space.add(other)) else None

    def atom(self, *path: str) -> str:
        """The value at a path, with alternatives joined by '|'; empty where there is no atom."""
        node = self.nodes[0]
        for attribute in path:
            if isinstance(node, frozenset) or attribute not in dict(node):
                return ""
            node = self.nodes[dict(node)[attribute]]
        return "|".join(sorted(node)) if isinstance(node, frozenset) else ""

    def paths(self, node: int = 0) -> Iterator[Path]:
        """The path to every node that has no attributes."""
        value = self.nodes[node]
        if isinstance(value, frozenset) or not value:
            yield ()
        else:
            yield from ((attribute, *rest) for attribute, child in value for rest in self.paths(child))

    def shared(self) -> dict[int, int]:
        """The nodes that several paths lead to, each with its number: the boxed tags of a matrix."""
        targets = [child for node in self.nodes if isinstance(node, tuple) for _, child in node]
        repeated = sorted({child for child in targets if targets.count(child) > 1})
        return {node: number for number, node in enumerate(repeated, 1)}

    def __repr__(self) -> str:
        """The structure in the notation of the grammar file."""
        tags, seen = self.shared(), set()

        def show(index: int) -> str:
            tag = f"?{tags[index]}" if index in tags else ""
            node = self.nodes[index]
            if index in seen or (tag and not node):
                return tag
            seen.add(index)
            if isinstance(node, frozenset):
                return f"{tag} {'|'.join(sorted(node))}".strip()
            return f"{tag} [{', '.join(f'{name} {show(child)}' for name, child in node)}]".strip()

        return show(0)


_INTERNED: dict[tuple[Frozen, ...], FeatureStructure] = {}


class Workspace:
    """Mutable copies of structures. Unifying two nodes makes one of them forward to the other."""

    def __init__(self) -> None:
        self.nodes: list[frozenset[str] | dict[str, int] | int] = []

    def new(self, value: frozenset[str] | dict[str, int]) -> int:
        self.nodes.append(value)
        return len(self.nodes) - 1

    def add(self, structure: FeatureStructure) -> int:
        root = len(self.nodes)
        self.nodes += [
            node if isinstance(node, frozenset) else {name: root + child for name, child in node}
            for node in structure.nodes
        ]
        return root

    def find(self, index: int) -> tuple[int, frozenset[str] | dict[str, int]]:
        while isinstance(node := self.nodes[index], int):
            index = node
        return index, node

    def attributes(self, index: int) -> dict[str, int]:
        node = self.find(index)[1]
        assert isinstance(node, dict), "an atom has no attributes"
        return node

    def at(self, index: int, *path: str) -> int:
        """The node at the end of a path, which is made if need be."""
        for name in path:
            attributes = self.attributes(index)
            if name not in attributes:
                attributes[name] = self.new({})
            index = attributes[name]
        return index

    def unify(self, first: int, second: int) -> bool:
        pending = [(first, second)]
        while pending:
            first, second = pending.pop()
            (first, kept), (second, merged) = self.find(first), self.find(second)
            if first == second:
                continue
            self.nodes[second] = first
            if not kept:
                self.nodes[first] = merged
            elif isinstance(kept, dict) and isinstance(merged, dict):
                for name, child in merged.items():
                    if kept.setdefault(name, child) != child:
                        pending.append((kept[name], child))
            elif isinstance(kept, frozenset) and isinstance(merged, frozenset) and kept & merged:
                self.nodes[first] = kept & merged
            elif merged:
                return False
        return True

    def replaced(self, index: int, path: Path, value: int) -> int:
        """A copy of a node with another value at one path. The original stays as it is."""
        if not path:
            return value
        child = self.replaced(self.at(index, path[0]), path[1:], value)
        return self.new({**self.attributes(index), path[0]: child})

    def freeze(self, root: int) -> FeatureStructure:
        numbers: dict[int, int] = {}
        frozen: list[Frozen] = []

        def visit(index: int) -> int:
            index, node = self.find(index)
            if index not in numbers:
                number = numbers[index] = len(frozen)
                frozen.append(())
                frozen[number] = (
                    node
                    if isinstance(node, frozenset)
                    else tuple([(name, visit(node[name])) for name in sorted(node)])
                )
            return numbers[index]

        visit(root)
        nodes = tuple(frozen)
        return _INTERNED.setdefault(nodes, FeatureStructure(nodes))
