"""What a dependency parse tells about a sentence. Only the shipped weights' recipe needs spaCy."""

import os
from functools import cache
from typing import Any

from pipeline.errors import SegueError
from pipeline.text.words import content_words, similarity

COPIED_PHRASE = 0.9
_CLAUSES = {"conj", "advcl", "parataxis", "relcl", "ccomp"}
_SUBJECTS = {"nsubj", "nsubjpass", "expl", "csubj"}


@cache
def parser() -> Any:
    """spaCy's `en_core_web_sm`, or the model folder that SEGUE_SPACY_MODEL names."""
    try:
        import spacy

        return spacy.load(
            os.environ.get("SEGUE_SPACY_MODEL", "en_core_web_sm"), exclude=["ner", "lemmatizer"]
        )
    except (ImportError, OSError) as error:
        raise SegueError(
            "labelling needs spaCy and its en_core_web_sm model: see docs/training.md"
        ) from error


def segment_starts(doc: Any, known: frozenset[str]) -> list[int]:
    """Weak boundaries: each sentence and free clause, and each reported clause that copies the knowledge."""
    firsts = {sentence.start for sentence in doc.sents}
    for token in doc:
        if token.dep_ in _CLAUSES and token.pos_ in ("VERB", "AUX"):
            firsts.update(_clause_edges(token, known))
    starts = [0]
    for start in sorted(doc[i].idx for i in firsts if i < len(doc)):
        before, after = doc.text[starts[-1] : start], doc.text[start:]
        whole = len(before.split()) > 1 or before.rstrip().endswith((".", "!", "?"))
        if start and doc.text[start - 1] == " " and whole and len(after.split()) > 1:
            starts.append(start)
    return starts


def _clause_edges(verb: Any, known: frozenset[str]) -> list[int]:
    doc, first, after = verb.doc, verb.left_edge.i, verb.right_edge.i + 1
    has_subject = any(child.dep_ in _SUBJECTS for child in verb.children)
    if verb.i < verb.head.i:  # the clause comes first, and a comma closes it
        after += after < len(doc) and doc[after].text == ","
        return [after] if has_subject and doc[after - 1].text in ",;" else []
    while first and doc[first - 1].dep_ == "cc":
        first -= 1
    after_comma = first > 0 and doc[first - 1].text in ",;"
    if verb.dep_ == "ccomp":
        clause = doc[first:after].text
        copies = len(content_words(clause)) >= 3 and similarity(clause, known) > COPIED_PHRASE
        return [first] if has_subject and (copies or after_comma) else []
    if verb.dep_ == "relcl":
        return [first] if after_comma else []
    return [first] if has_subject or (verb.dep_ == "conj" and verb.head.dep_ == "ROOT") else []
