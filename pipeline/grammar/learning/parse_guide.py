"""The parser's guide: a few likely types, heads and relations for each word keep the chart small."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.grammar.charts.parser import Choices
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.logical_form import Word
from pipeline.grammar.formalism.tags import PART
from pipeline.grammar.formalism.text import Token
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.hashed import (
    Batch,
    Classifier,
    Codes,
    Scores,
    codes,
    conjoin,
    log_softmax,
    with_classes,
)
from pipeline.grammar.learning.induction import ROOT, attachments
from pipeline.grammar.learning.tagger import all_tags, fit_tagger, tag

ARGUMENTS = ("su", "obj1", "obj2", "predc")  # the guide leaves the choice among these to grammar and ranker
_MULTIWORD = "mwp"
_OTHER_TAGGINGS, _DOUBT = 2, 3.0
_LONGEST_UNIT = 7
_MOST_CHOICES = 5  # however unsure the guide is, so that no input makes the chart explode
_AUXILIARIES = ("zijn", "hebben", "worden", "zullen", "kunnen", "moeten", "willen", "mogen", "gaan", "laten")

# What is counted between the head and the dependent.
_BETWEEN = {
    "finite": ("fin",), "verbs": ("verb",), "openers": ("comp", "rel", "wh"), "conjs": ("conj",),
    "preps": ("prep",), "nouns": ("noun", "name", "pron"), "dets": ("det",), "tes": ("te",),
}  # fmt: skip
# Features combine these counts with properties of the head (h) and the dependent (d): w lemma, t type,
# p part of speech, s suffix, - and + the part of speech before and after, v the word before, c the
# punctuation before, o the next noun, k the verbs or complementisers around it.
_BY_SIDE = (
    "hp dp", "ht dt", "hw dt", "ht dw", "hw dw", "hw dp", "hp dw", "ht", "dt", "hw", "dw", "hs dp", "hp ds",
    "hp h+ d- dp", "h- hp d- dp", "hp h+ dp d+", "h- hp dp d+",
    "h- ht dt", "ht h+ dt", "ht d- dt", "ht dt d+",
    "hv hp dt", "ht dv dp", "ht dt hc dc", "hw dw do", "hp dw do", "ht dt hk", "ht dt dk", "hp dp hk dk",
    *(f"hp dp {name}" for name in (*_BETWEEN, "commas")),
    "ht dt finite verbs openers", "hp dp finite verbs openers conjs commas", "ht dt preps nouns",
    "finite verbs openers conjs commas", "hp dw commas finite", "hp dp d+ preps finite",
)  # fmt: skip
_BY_DISTANCE = ("hp dp", "ht dt", "hp dw", "hw dp", "hp", "dp", "hp d- dp", "hp dp d+")
_TEMPLATES = (*(f"{names} side" for names in _BY_SIDE), *(f"{names} far" for names in _BY_DISTANCE))


@dataclass(frozen=True)
class Width:
    """How far below a word's best type, head and relation, in log probability, the parser still looks."""

    tags: float
    heads: float
    relations: float
    beam: int


@dataclass(frozen=True)
class Advice:
    """The choices for the parser, and the log probabilities that the ranker may weigh."""

    choices: Choices
    tags: Mapping[Word, float]
    heads: list[list[float]]  # by dependent, then head; the last head is the root
    relations: Mapping[tuple[int, int, str], float]  # with all ARGUMENTS as one


@dataclass(frozen=True, eq=False)
class ParseGuide:
    tagger: Classifier
    attacher: Classifier
    labeller: Classifier
    relations: Sequence[str]

    @classmethod
    def fit(cls, examples: Sequence[Example], lexicon: Lexicon) -> "ParseGuide":
        tagger, guesses = fit_tagger(examples, lexicon)
        arcs: list[Batch] = []
        labelled: list[tuple[Codes, list[str]]] = []
        for example, tags in zip(examples, guesses, strict=True):
            heads, labels = np.full(len(tags), ROOT), ["root"] * len(tags)
            for attachment in attachments(example):
                start, end = attachment.word.span
                heads[start], labels[start] = attachment.head, attachment.relation
                heads[start + 1 : end], labels[start + 1 : end] = start, [_MULTIWORD] * (end - start - 1)
            features = _features(example.tokens, tags, lexicon)
            arcs.append((features, heads))
            labelled.append((features[np.arange(len(tags)), heads], labels))
        relations = sorted({label for _, labels in labelled for label in labels})

        def label_batch(i: int) -> Batch:
            features, labels = labelled[i]
            return with_classes(features, len(relations)), np.array([relations.index(x) for x in labels])

        attacher = Classifier.fit(arcs.__getitem__, len(arcs), bits=21, epochs=4, rate=0.1, dropout=0.2)
        labeller = Classifier.fit(label_batch, len(arcs), bits=20, epochs=3, rate=0.1, dropout=0.2)
        return cls(tagger, attacher, labeller, relations)

    def advise(self, tokens: Sequence[Token], lexicon: Lexicon, width: Width) -> Advice:
        count = len(tokens)
        tags = tag(tokens, lexicon, self.tagger)
        taggings, weights = _taggings(tags)
        features = np.stack([_features(tokens, tagging, lexicon) for tagging in taggings])
        scores = self.attacher.scores(features)  # (taggings, dependents, heads and the root)
        scores[:, np.arange(count), np.arange(count)] = -1e4
        joint = log_softmax(scores) + weights[:, None, None]
        heads = np.logaddexp.reduce(joint)
        dependent, head = np.nonzero((heads >= _floor(heads, width.heads))[:, :count])
        by_tagging = [with_classes(rows[dependent, head], len(self.relations)) for rows in features]
        labels = log_softmax(self.labeller.scores(np.stack(by_tagging)))
        labels = np.logaddexp.reduce(labels + (joint - heads)[:, dependent, head, None])
        merged = labels.copy()
        arguments = [column for column, relation in enumerate(self.relations) if relation in ARGUMENTS]
        merged[:, arguments] = np.logaddexp.reduce(labels[:, arguments], axis=1, keepdims=True)
        # Subject and object are tried wherever any argument is likely, however sure the guide is of one.
        hopes = np.where([relation in ("su", "obj1") for relation in self.relations], merged, labels)
        likely = hopes >= _floor(labels, width.relations)
        head_scores = heads.tolist()
        arcs: dict[tuple[int, int], list[tuple[str, float]]] = {}
        relations = {}
        for row, column in zip(*np.nonzero(likely), strict=True):
            h, d, relation = int(head[row]), int(dependent[row]), self.relations[column]
            if _lacks_comma(h, d, relation, tokens, taggings[0]):
                continue
            arcs.setdefault((h, d), []).append((relation, head_scores[d][h] + float(labels[row, column])))
            relations[h, d, relation] = float(merged[row, column])
        roots = [max(row[-1], -width.heads - 2) for row in head_scores]
        words = _words(tokens, tags, lexicon, width)
        entries = [
            (word, sign, score + sum(head_scores[part][word.span[0]] for part in range(*word.span)[1:]))
            for word, score in words.items()
            for sign in lexicon.signs(word)
        ]
        return Advice(Choices(entries, arcs, roots), words, head_scores, relations)


def _lacks_comma(
    head: int, dependent: int, relation: str, tokens: Sequence[Token], tags: Sequence[str]
) -> bool:
    """Punctuation sets off what is outside a clause (but ja and nee), an aside, and a second noun phrase."""
    between = range(min(head, dependent) + 1, max(head, dependent) + 1)
    if relation not in ("app", "mod"):
        needs = relation in ("tag", "sat") and tags[dependent] != "other"
    elif tags[dependent].startswith("verb"):
        needs = any(tags[i].startswith(("verb.pres", "verb.past")) for i in {*between, dependent} - {head})
    else:
        two_nouns = tags[head].startswith(("noun", "name")) and tags[dependent].startswith("noun")
        needs = head < dependent and two_nouns and any(tags[i].startswith("det") for i in between)
    return needs and not any(tokens[i].before for i in between)


def _taggings(tags: Scores) -> tuple[list[list[str]], Scores]:
    """The best types, and the same with a doubtful word as another part of speech; each with its weight."""
    best = [all_tags()[column] for column in tags.argmax(axis=1)]
    gaps = tags.max(axis=1, keepdims=True) - tags
    doubts = sorted(
        (float(gaps[i, column]), i, all_tags()[column])
        for i, column in np.argwhere(gaps < _DOUBT).tolist()
        if _kind(all_tags()[column]) != _kind(best[i])
    )[:_OTHER_TAGGINGS]
    others = [[*best[:i], name, *best[i + 1 :]] for _, i, name in doubts]
    return [best, *others], log_softmax(np.array([0, *(-gap for gap, _, _ in doubts)], np.float32))


def _kind(tag: str) -> str:
    return tag[:8] if tag.startswith("verb") else tag.partition(".")[0]


def _floor(scores: Scores, margin: float) -> Scores:
    """For each row, the lowest score within the margin of the best and among the `_MOST_CHOICES` best."""
    ordered = np.sort(scores, axis=1)[:, -_MOST_CHOICES:]
    return np.maximum(ordered[:, -1:] - margin, ordered[:, :1])


def _words(tokens: Sequence[Token], tags: Scores, lexicon: Lexicon, width: Width) -> dict[Word, float]:
    """The likely lexical entries: at least one for each word by itself, and multiword units."""
    words = {}
    floors = (tags.max(axis=1) - width.tags).tolist()
    as_part = tags[:, all_tags().index(PART)].tolist()
    for start, row in enumerate(tags.tolist()):
        scored = sorted(zip(row, all_tags(), strict=True), reverse=True)
        single = [(score, name) for score, name in scored if name != PART and "multiword" not in name]
        for score, name in [single[0], *(entry for entry in single[1:4] if entry[0] >= floors[start])]:
            words[lexicon.word(tokens[start].text, name, (start, start + 1))] = score
        for score, name in (
            entry for entry in scored if "multiword" in entry[1] and entry[0] >= floors[start]
        ):
            for last in range(start + 1, min(start + _LONGEST_UNIT, len(tokens))):
                if as_part[last] < floors[last]:
                    break
                score += as_part[last]
                text = " ".join(token.text for token in tokens[start : last + 1])
                if _may_be_unit(tokens[start : last + 1], lexicon) or lexicon.count(text):
                    words[lexicon.word(text, name, (start, last + 1))] = score
    return words


def _may_be_unit(tokens: Sequence[Token], lexicon: Lexicon) -> bool:
    """A new multiword unit starts with a preposition, or has an unknown word, a digit or a later capital."""
    return (
        "prep" in lexicon.entries.get(tokens[0].text.lower(), {})
        or any(not token.text.isalpha() or not lexicon.count(token.text) for token in tokens)
        or any(not token.text.islower() for token in tokens[1:])
    )


def _features(tokens: Sequence[Token], tags: Sequence[str], lexicon: Lexicon) -> Codes:
    """The features of every attachment: (dependents, heads and the root, features)."""
    count = len(tokens)
    words = [lexicon.word(token.text, tag) for token, tag in zip(tokens, tags, strict=True)]
    lemmas = [word.lemma for word in words]
    pos = ["fin" if word.finite else word.tag[:8] if word.pos == "verb" else word.pos for word in words]
    types = [  # an auxiliary attaches otherwise than a main verb does
        f"{p} {w.lemma}" if w.pos == "verb" and w.lemma in _AUXILIARIES else p if w.pos == "verb" else w.tag
        for w, p in zip(words, pos, strict=True)
    ]
    nouns = [
        next((w.lemma for w in words[i + 1 : i + 5] if w.pos in ("noun", "name")), "") for i in range(count)
    ]
    signposts = [i for i in range(count) if pos[i].startswith(("fin", "verb", "comp", "rel", "wh"))]
    earlier = [next((types[j] for j in signposts[::-1] if j < i), "") for i in range(count)]
    later = [next((pos[j] for j in signposts if j > i), "") for i in range(count)]
    clauses = [" ".join(around) for around in zip(earlier, later, strict=True)]
    columns = {
        "w": lemmas, "t": types, "p": pos, "s": [word.form[-3:] for word in words], "o": nouns, "k": clauses,
        "-": ["#", *pos[:-1]], "+": [*pos[1:], "#"], "v": ["#", *lemmas[:-1]],
        "c": [token.before[-1:] for token in tokens],
    }  # fmt: skip
    parts = {}
    for name, values in columns.items():
        coded = codes([*values, "<root>"])
        parts["h" + name], parts["d" + name] = coded[None, :], coded[:count, None]

    dependent, head = np.arange(count)[:, None], np.append(np.arange(count), ROOT)[None, :]
    low, high = np.minimum(dependent, head) + 1, np.maximum(dependent, head)
    side = (dependent > head).astype(np.uint32)
    distance = np.digitize(high - low, [1, 2, 3, 4, 6, 9, 14]).astype(np.uint32) * 2 + side

    def between(marks: Sequence[bool], end: int = 0) -> Codes:
        totals = np.cumsum([0, *marks, 0])
        return np.clip(totals[high + end] - totals[low], 0, 2).astype(np.uint32)

    for name, kinds in _BETWEEN.items():
        parts[name] = between([p.startswith(kinds) for p in pos])
    parts["commas"] = between([bool(token.before.strip("\"'")) for token in tokens], end=1)
    return conjoin({**parts, "side": side, "far": distance}, _TEMPLATES)
