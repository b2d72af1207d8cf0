"""What a dependency parse tells about a sentence. Only the shipped weights' recipe needs spaCy."""

import os
import re
from functools import cache
from typing import Any

from pipeline.errors import SegueError
from pipeline.text.words import content_words, similarity

COPIED_PHRASE = 0.9
_CLAUSES = {"conj", "advcl", "parataxis", "relcl", "ccomp"}
_SUBJECTS = {"nsubj", "nsubjpass", "expl", "csubj"}
_BRACKETS = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\])")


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


def without_brackets(sentence: str) -> str:
    return _BRACKETS.sub("", _BRACKETS.sub("", sentence))


def main_clause(doc: Any, longest: int = 24) -> str | None:
    """A sentence's statement, as it would stand mid-sentence, cut at a clause break if it is long.

    None where the parse shows no plain statement.
    """
    root = next(token for token in doc if token.dep_ == "ROOT")
    subjects = [child for child in root.lefts if child.dep_ in _SUBJECTS]
    if not subjects or root.pos_ not in ("VERB", "AUX") or len(list(doc.sents)) > 1 or "?" in doc.text:
        return None
    first = subjects[0].left_edge.i
    if doc[0].pos_ in ("ADP", "SCONJ"):  # "In 1990, ..." and "If ..., ..." are part of the fact
        first = 0
    elif first and doc[0].pos_ not in ("ADV", "CCONJ") or doc[first].lower_ == "itself":
        return None
    ends = [len(doc)]
    for token in doc[root.i + 3 :]:
        edge = token.left_edge.i
        optional = token.dep_ in ("relcl", "advcl", "appos", "acl", "prep") and doc[edge - 1].text == ","
        if token.text == ";":
            ends = [end for end in ends if end < token.i] + [token.i]
            break
        if optional or (token.dep_ == "cc" and token.head == root):
            ends.append(edge)
    fitting = [end for end in ends if end - first <= longest and end > root.i + 2]
    if not fitting:
        return None
    clause = doc[first : max(fitting)].text.rstrip(" .,;:!")
    return None if clause.count('"') % 2 else _mid_sentence(doc[first], clause)


def topic(doc: Any, context_words: frozenset[str]) -> str | None:
    """What one could have an opinion of: the sentence's subject, if short, concrete and under discussion."""
    for chunk in doc.noun_chunks:
        if chunk.root.dep_ in _SUBJECTS and chunk.root.head.dep_ == "ROOT":
            complete = chunk.end == len(doc) or doc[chunk.end].dep_ not in ("prep", "cc")
            bare = chunk[0].pos_ in ("NOUN", "PROPN", "ADJ") or chunk[0].lower_ == "the"
            named = chunk.root.pos_ == "PROPN" or (
                chunk.root.lower_ in context_words and chunk[0].pos_ != "DET"
            )
            if complete and bare and named and chunk.start == 0 and len(chunk) <= 4 and '"' not in chunk.text:
                return _mid_sentence(chunk[0], chunk.text)
    return None


def _mid_sentence(first: Any, text: str) -> str:
    keeps_capital = first.pos_ == "PROPN" or not first.text[1:].islower() and first.text != "A"
    return text if keeps_capital else text[0].lower() + text[1:]
