"""Inside a reading: its logical form, its derivation and the matrices of each step; and the grammar file."""

import streamlit as st

from app import frame
from app.views import escape
from app.views.dutch import diagrams, english
from pipeline.grammar import Dutch, Reading
from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.lexicon import SLOTS
from pipeline.grammar.formalism.logical_form import Node
from pipeline.grammar.formalism.notation import GRAMMAR_FILE
from pipeline.grammar.formalism.rules import FRAGMENT, instantiate

_MINOR = {
    *SLOTS, "article", "aux", "clause", "copula", "focus", "fronted", "host", "imperative", "modifies",
    "naming", "needs", "personal", "presents", "shares", "voice",
} - {"obj1"}  # fmt: skip


def _nodes(derivation: Derivation) -> list[Derivation]:
    step = derivation.step
    return [derivation, *_nodes(step.head), *_nodes(step.dependent)] if step else [derivation]


def show_reading(reading: Reading, meaning: Node) -> None:
    nodes = _nodes(reading.derivation)
    labels = [f"{i}. {' '.join(word.form for word in node.words)}" for i, node in enumerate(nodes, 1)]
    side_by_side = len(reading.derivation.words) <= 6
    left, right = st.columns(2, gap="large") if side_by_side else (st.container(), st.container())
    left.markdown("**The derivation** of the picked reading: each step adds one dependent to a head.")
    right.markdown("**Its logical form** has lemmas and attributes, in no order. The generator gets no more.")
    right.html(diagrams.logical_form(meaning))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        chosen = st.selectbox("Matrices of", labels, key="ranker.node", persist_state="session", width=520)
        everything = st.toggle("All attributes", key="ranker.attributes", persist_state="session")
    node = nodes[labels.index(chosen)]
    hidden = set() if everything else _MINOR - {node.step.rule.relation if node.step else ""}
    left.html(diagrams.derivation_tree(reading.derivation, marked=node))

    left, right = st.columns(2, gap="large")
    left.markdown("**Its sign**")
    left.html(diagrams.matrix(node.sign, hidden))
    if node.step and node.step.rule.name != FRAGMENT:
        rule = node.step.rule
        right.markdown(
            f"**Its daughters, unified** by the rule *{rule.name}*; the dependent is the "
            f"{escape.markdown(english.relation(rule.relation))}. A boxed number is one shared value."
        )
        if daughters := instantiate(rule, node.step.head.sign, node.step.dependent.sign):
            right.html(diagrams.matrix(daughters, hidden))
    if not frame.presenting():
        columns = dict(
            zip(("Head", "Relation", "Dependent"), zip(*reading.triples, strict=True), strict=False)
        )
        st.expander("Its dependency triples").dataframe(columns, hide_index=True)


def show_grammar(dutch: Dutch) -> None:
    counts = dutch.model.grammar.counts or {}
    st.markdown(
        f"The parser and the generator share these constraints. The Alpino treebank (van der Beek and "
        f"others, 2002) gave {len(counts):,} instances of the rules and {len(dutch.model.lexicon.entries):,} "
        "word forms."
    )
    st.code(GRAMMAR_FILE.read_text(encoding="utf-8"), language="bash", height=560)
    rules = sorted(counts, key=lambda rule: -counts[rule])
    rows = [{**rule._asdict(), "count": counts[rule]} for rule in rules]
    st.expander("The rules that the treebank attests").dataframe(rows, hide_index=True)
