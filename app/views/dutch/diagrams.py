"""Trees, matrices and glossed sentences as HTML. ranker.css draws their lines and brackets."""

from collections.abc import Collection, Iterable, Sequence

from app.views import escape
from app.views.dutch import english
from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.logical_form import Node, Word
from pipeline.grammar.formalism.rules import FRAGMENT, LEFT, category
from pipeline.grammar.formalism.structures import FeatureStructure

_ROLES = {"su": "subject", "obj1": "object", "dp": "fragment"}  # these have a colour as well as their name
_FIRST = ("head", "dependent", "cat", "level", "case", "agr", "subcat", "needs")
Triple = tuple[str, str, str]


def _word(word: Word, capital: bool = False) -> str:
    form = word.form[:1].upper() + word.form[1:] if capital else word.form
    gloss = english.gloss(word)
    return f'<span class="rk-word"><b lang="nl">{escape.html(form)}</b><i>{escape.html(gloss)}</i></span>'


def sentence(derivation: Derivation) -> str:
    """The words with their glosses, bracketed into the head's dependents."""
    groups: list[tuple[str, Sequence[Word]]] = [("", [derivation.word])]
    for step in derivation.steps:
        if (
            step.rule.name == FRAGMENT
            and step.rule.relation == "dp"
            and all(name != "dp" for name, _ in groups)
        ):
            groups = [("dp", step.head.words)]
        name = "" if step.rule.relation == "governor" else step.rule.relation
        groups.insert(0 if step.rule.side == LEFT else len(groups), (name, step.dependent.words))
    parts = []
    for i, (name, words) in enumerate(groups):
        inner = "".join(_word(word, capital=i == j == 0) for j, word in enumerate(words))
        kind = f"rk-role rk-{_ROLES.get(name, 'other')}" if name else ""
        label = escape.html(english.relation(name)) if name else "&nbsp;"
        parts.append(f'<span class="rk-group {kind}"><span>{inner}</span><small>{label}</small></span>')
    return f'<div class="rk-sentence">{"".join(parts)}</div>'


def candidate(derivation: Derivation, probability: float, notes: Iterable[str] = ()) -> str:
    """One row of a ranking."""
    share = (
        "&lt;0.1%"
        if probability < 0.001
        else "&gt;99.9%"
        if 0.999 < probability < 1
        else f"{probability:.1%}"
    )
    note = " · ".join(escape.html(text) for text in notes if text)
    return (
        f'<div class="rk-row"><div class="rk-share"><b>{share}</b>'
        f'<span><span style="width:{probability:.1%}"></span></span></div>'
        f'<div>{sentence(derivation)}<div class="rk-note">{note}</div></div></div>'
    )


def differences(triples: Sequence[Triple], others: Collection[Triple]) -> str:
    """What a reading says that its rival does not."""
    own = [
        f"{word}: {english.relation(name)} of {head}"
        for head, name, word in triples
        if (head, name, word) not in others
    ]
    return "; ".join(own[:3]) + (f"; {len(own) - 3} more" if len(own) > 3 else "")


def _branch(label: str, children: Sequence[str], kind: str = "") -> str:
    below = f"<ul>{''.join(children)}</ul>" if children else ""
    return f'<li><div class="rk-node {kind}">{label}</div>{below}</li>'


def _tree(root: str) -> str:
    return f'<div class="rk-tree" tabindex="0"><ul>{root}</ul></div>'


def _attributes(tag: str) -> str:
    return " ".join({"sg": "singular", "pl": "plural"}.get(part, part) for part in tag.split("."))


def logical_form(tree: Node) -> str:
    def draw(node: Node, name: str) -> str:
        word = node.word
        gap = node.gap and f"lacks its {english.relation(node.gap)}"
        attributes = "<br>".join(map(escape.html, filter(None, (_attributes(word.tag), gap, node.mood))))
        gloss = english.gloss(word) if word.pos != "name" else ""
        form = f"“{escape.html(word.form)}”<br>" if word.form not in ("", word.lemma) else ""
        label = (
            (f"<small>{escape.html(english.relation(name))} ({escape.html(name)})</small>" if name else "")
            + f'<b lang="nl">{escape.html(word.lemma or "•")}</b>'
            + (f"<i>{escape.html(gloss)}</i>" if gloss else "")
            + f"<small>{form}{attributes}</small>"
        )
        children = [draw(dependent, relation) for relation, dependent in node.dependents]
        return _branch(label, children, f"rk-boxed rk-{_ROLES.get(name, 'other')}")

    return _tree(draw(tree, ""))


def derivation_tree(derivation: Derivation, marked: Derivation) -> str:
    def draw(node: Derivation) -> str:
        kind = "rk-marked" if node is marked else ""
        label = f"<b>{escape.html(category(node.sign))}</b>"
        if not node.step:
            return _branch(f"<small>{escape.html(category(node.sign))}</small>{_word(node.word)}", [], kind)
        rule = node.step.rule
        daughters = [draw(node.step.head), draw(node.step.dependent)]
        label += f"<small>{escape.html(rule.name)}, {escape.html(rule.relation)}</small>"
        return _branch(label, daughters[::-1] if rule.side == LEFT else daughters, kind)

    return _tree(draw(derivation))


def matrix(structure: FeatureStructure, hidden: Collection[str] = ()) -> str:
    """An attribute-value matrix. A boxed number marks a value that several paths share."""
    tags, seen = structure.shared(), set()

    def draw(index: int) -> str:
        node = structure.nodes[index]
        tag = f'<span class="rk-tag">{tags[index]}</span>' if index in tags else ""
        if index in seen or not node:
            return tag
        seen.add(index)
        if isinstance(node, frozenset):
            return f"{tag}<i>{escape.html(' | '.join(sorted(node)))}</i>"
        ordered = sorted(node, key=lambda pair: (*_FIRST, pair[0]).index(pair[0]))
        values = [(name, value) for name, child in ordered if name not in hidden and (value := draw(child))]
        rows = "".join(f"<span>{escape.html(name)}</span><div>{value}</div>" for name, value in values)
        return f'{tag}<div class="rk-matrix">{rows}</div>' if rows else tag

    return f'<div class="rk-avm">{draw(0)}</div>'
