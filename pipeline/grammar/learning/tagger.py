"""The tagger: which lexical types each word of raw text may have, known or not."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from pipeline.grammar.formalism.lexicon import WELL_KNOWN, Lexicon
from pipeline.grammar.formalism.notation import dutch_definitions
from pipeline.grammar.formalism.tags import PART
from pipeline.grammar.formalism.text import Token
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.hashed import (
    Batch,
    Classifier,
    Codes,
    Scores,
    codes,
    log_softmax,
    with_classes,
)

_HOMONYMS = {
    "verb.infinitive": "verb.present.pl", "verb.present.pl": "verb.infinitive",
    "verb.present.1": "verb.imperative", "verb.imperative": "verb.present.1",
}  # fmt: skip
_FINITE = ("verb.present", "verb.past", "verb.imperative")
_ENDINGS = {  # what an unseen form must look like to have a type, so that agreement holds for it too
    "verb.present.3": r".*t", "verb.present.sg": r".*t", "verb.present.pl": r".*n", "verb.past.pl": r".*en",
    "verb.infinitive": r".*n", "verb.present.1": r".*(?<![^aeiou]en)(?<!t)", "verb.past.sg": r".*(?<!en)",
}  # fmt: skip
_VERB_BONUS = 5.0  # nearly every sentence has a finite verb, which a tagger of single words cannot know


@cache
def all_tags() -> tuple[str, ...]:
    return (PART, *sorted(dutch_definitions().structures["type"]))


def gold_tags(example: Example) -> list[str]:
    tags = [PART] * len(example.tokens)
    for node in example.tree.walk():
        if node.word.form:
            tags[node.word.span[0]] = node.word.tag
    return tags


def tag(tokens: Sequence[Token], lexicon: Lexicon, tagger: Classifier) -> Scores:
    """Log probabilities (words, types). What the lexicon knows for sure overrules the context."""
    scores = tagger.scores(with_classes(_features(tokens, lexicon, [""] * len(tokens)), len(all_tags())))
    finite = np.array([name.startswith(_FINITE[:2]) for name in all_tags()])
    as_verb = np.full_like(scores, -1e4)
    for row, hope, token in zip(scores, as_verb, tokens, strict=True):
        form, capital = token.text.lower(), token.text[0].isupper() and token is not tokens[0]
        seen = frozenset(lexicon.entries.get(form, {}))
        for name, ending in _ENDINGS.items():
            if name not in seen and not re.fullmatch(ending, form):
                row[all_tags().index(name)] = -1e4
        row[_excluded(seen, False, capital)] = -1e4
        if not capital and all(name.startswith(("noun", "name", "verb", "adj")) for name in seen):
            hope[finite] = row[finite]
        row[_excluded(seen, lexicon.count(form) >= WELL_KNOWN, capital)] = -1e4
    ends = [False, *(_may_end_unit(before, token, lexicon) for before, token in pairwise(tokens))]
    scores[[i == 0 or not any(ends[i : i + 3]) for i in range(len(tokens))], all_tags().index(PART)] = -1e4
    # Neither "Jan en Marie" nor "Femke groet Daan" is one name.
    for i, (before, token) in enumerate(pairwise(tokens), 1):
        joins_names = token.text == "en" and "name.sg.de" in lexicon.entries.get(before.text.lower(), {})
        is_second = i == 1 and token.text.islower() and token.text.endswith(("t", "de", "te"))
        verb_uses = lexicon.entries.get(token.text, {}).get("verb.present.3", ("", 0))[1]
        if joins_names or (is_second and (verb_uses or lexicon.count(token.text)) < WELL_KNOWN):
            scores[i, all_tags().index(PART)] = -1e4
    if not any(all_tags()[column].startswith(_FINITE) for column in scores.argmax(axis=1)):
        likeliest = (as_verb.max(axis=1) - scores.max(axis=1)).argmax()
        scores[likeliest] = np.maximum(scores[likeliest], as_verb[likeliest] + _VERB_BONUS)
    return log_softmax(scores)


def _may_end_unit(before: Token, token: Token, lexicon: Lexicon) -> bool:
    """A common word ends a multiword unit only as it did in the treebank: "Jan de man" is no name."""
    is_common = token.text.islower() and lexicon.count(token.text) >= WELL_KNOWN
    return (
        not is_common or before.text[0].isdigit() or (before.text.lower(), token.text) in lexicon.unit_endings
    )


@cache
def _excluded(seen: frozenset[str], sure: bool, capital: bool) -> list[int]:
    """A known noun or finite verb keeps its attributes, and a well-known word all of its types."""
    allowed = {PART, "conj", *seen, *(_HOMONYMS[tag] for tag in seen if tag in _HOMONYMS)}
    allowed |= {tag for tag in all_tags() if "multiword" in tag or (capital and tag.startswith("name"))}
    if any(tag.startswith("prep") for tag in seen):
        allowed |= {"prep", "prep.stranded", "particle"}
    is_noun = any(tag.startswith("noun.") and "multiword" not in tag for tag in seen)
    sure = sure or any(tag.startswith("pron.") for tag in seen)
    is_open = bool(seen) and all(tag.startswith(("noun", "name", "verb")) for tag in seen)
    is_finite = any(tag.startswith(_FINITE) for tag in seen)
    return [
        column
        for column, tag in enumerate(all_tags())
        if tag not in allowed
        and (
            sure
            or (is_open and not tag.startswith(("noun", "verb", "adj", "adv", "particle")))
            or (is_noun and tag.startswith("noun"))
            or (is_finite and tag.startswith(_FINITE))
        )
    ]


def fit_tagger(examples: Sequence[Example], lexicon: Lexicon) -> tuple[Classifier, list[list[str]]]:
    """The tagger, and its guesses for the examples while it still made the mistakes of unseen text."""
    gold = [gold_tags(example) for example in examples]
    features = [_features(e.tokens, lexicon, tags) for e, tags in zip(examples, gold, strict=True)]
    guesses: list[list[str]] = [[] for _ in examples]

    def batch(i: int) -> Batch:
        return with_classes(features[i], len(all_tags())), np.array([all_tags().index(t) for t in gold[i]])

    def watch(i: int, columns: Sequence[int]) -> None:
        guesses[i] = [all_tags()[column] for column in columns]

    return Classifier.fit(
        batch, len(examples), bits=19, epochs=4, rate=0.2, dropout=0.2, watch=watch
    ), guesses


def _known_as(form: str, lexicon: Lexicon, own: str) -> list[str]:
    """A word's types, commonest first. In training its own occurrence is left out, as if it were new text."""
    counts = {tag: count - (tag == own) for tag, (_, count) in lexicon.entries.get(form, {}).items()}
    least = max(sum(counts.values()) / 20, 1)
    return sorted((tag for tag in counts if counts[tag] >= least), key=lambda tag: -counts[tag])


def _features(tokens: Sequence[Token], lexicon: Lexicon, own: Sequence[str]) -> Codes:
    forms = [token.text.lower() for token in tokens]
    known = [_known_as(form, lexicon, tag) for form, tag in zip(forms, own, strict=True)]
    shapes = [re.sub(r"(.)\1+", r"\1", token.text.translate(_SHAPES))[:4] for token in tokens]
    pad = ["#", "#"]  # also reached by negative indices
    word = [
        form if tags else "?" + shape for form, tags, shape in zip(forms, known, shapes, strict=True)
    ] + pad
    kind = [
        tags[0] if tags else "?" + s[0] + f[-2:] for f, tags, s in zip(forms, known, shapes, strict=True)
    ] + pad
    shape = shapes + pad
    rows, clause, verb = [], "#", "#"
    for i, (token, form) in enumerate(zip(tokens, forms, strict=True)):
        types = "|".join(sorted(known[i]))
        # The last part of a compound gives its gender; the first gives the stem of an inflected form.
        last = next(
            (t for cut in range(2, len(form) - 2) if (t := _known_as(form[cut:], lexicon, ""))), [""]
        )[0]
        stem = next(
            (f"{form[-cut:]} {t[0]}" for cut in (1, 2, 3) if (t := _known_as(form[:-cut], lexicon, ""))), ""
        )
        before, after, end = token.before[-1:], token.after[:1], form[-2:]
        is_new = "" if types else shape[i][0]
        values = (
            "", word[i], types, kind[i], f"{shape[i]} {i == 0} {not types}",
            f"{form[-1:]} {is_new}", f"{end} {is_new}", form[-3:], form[-4:], form[-5:], form[:2], form[:3],
            f"{form[:2]} {form[-1:]} {'ge' in form[1:-3]}", f"{last} {is_new}", f"{stem} {is_new}",
            word[i - 1], word[i + 1], word[i - 2], word[i + 2],
            kind[i - 1], kind[i + 1], kind[i - 2], kind[i + 2],
            f"{word[i - 1]} {before} {word[i]}", f"{word[i]} {after} {word[i + 1]}",
            f"{word[i]} {after} {kind[i + 1]}", f"{kind[i - 1]} {before} {word[i]}",
            f"{types} {after} {kind[i + 1]}", f"{kind[i - 1]} {before} {types}",
            f"{kind[i - 1]} {kind[i + 1]}", f"{kind[i - 2]} {kind[i - 1]}",
            f"{word[i]} {kind[i + 1][:4]} {kind[i + 2][:4]}",
            f"{shape[i - 1]} {before} {shape[i]} {i == 1}", f"{shape[i]} {after} {shape[i + 1]}",
            f"{shape[i - 1][0]} {before} {shape[i][0]} {after} {shape[i + 1][0]} {not types}",
            f"{types} {after} {i == len(forms) - 1}", f"{types or end} {clause}", f"{types or end} {verb}",
            f"{word[i - 1]} {word[i]} {word[i + 1]}", f"{word[i - 2]} {word[i - 1]} {word[i]}",
        )  # fmt: skip
        rows.append(codes(f"{number} {value}" for number, value in enumerate(values)))
        if kind[i].startswith(("verb.pres", "verb.past", "comp", "rel", "wh", "te")):
            clause = kind[i][:6]
            verb = word[i]
    return np.array(rows)


_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzáéèëïóöüABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "a" * 34 + "A" * 26 + "9" * 10
)
