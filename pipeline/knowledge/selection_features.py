"""What the selector weighs: how each of a shortlist of passages bears on the conversation."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from pipeline.knowledge.documents.blocks import FIELD
from pipeline.knowledge.documents.passages import heading_of
from pipeline.knowledge.documents.tables import BETWEEN_FIELDS
from pipeline.knowledge.embeddings import Embeddings, Vectors
from pipeline.knowledge.findings import Passage
from pipeline.pretrained.classifier import Classifier
from pipeline.text.questions import asks
from pipeline.text.words import FUNCTION_WORDS, content_words, words

SHORTLIST = 12  # passages that the relevance model reads
ARTICLE = 17  # words a passage, on average; a list of answers or fields has fewer
NEIGHBOURS = 6  # the passages, itself among them, whose likeness to one shows that it is on the main subject
# There are only a hundred questions about articles to learn from, and more features than these overfit them.
_OF_AN_ARTICLE = ("relevance", "similarity without names", "has what is asked for")

Columns = dict[str, Any]

LEANS_BACK = re.compile(
    r"(It|Its|He|His|She|Her|They|Their|This|These|That|Those|Both|Such|Otherwise|After that|However|But)\b"
)
_PRONOUN = re.compile(r"^(It|Its|He|His|She|Her|They|Their)\b")
TITLE = re.compile(r"(?i)(title|name|moviename|film|movie|product|model|item|subject):[^;]*$")
DEFINITION = re.compile(r"^[^.]{1,120}? (is|are|was|were) (a|an|the|one) ")
_AFTER_SUBJECT = re.compile(r"[(,:;]| (?:is|are|was|were|or|has|have|refers) ")
_SMALL_TALK = re.compile(r"(?i)[.!] +\w|\byour?\b")
_MORE = re.compile(r"(?i)\b(tell me more|(what|anything) (else|more)|go on)\b")
_ELLIPSIS = re.compile(r"(?i)^\W*(ok\W+|okay\W+|thanks\W+)?(and|or|but|also|what about|how about)\b")
_REFERS = re.compile(r"(?i)\b(it|its|they|them|their|he|his|him|she|her|that|this|those|these|one|then)\b")
_WANTED = {  # what a question asks for, and how that looks
    re.compile(r"(?i)\b(when|what (time|year|day|date)|hours|how (early|late))\b"): re.compile(
        r"(?i)\b(1\d{3}|20\d\d|\d ?[ap]\.?m|\d+:\d\d|\d+[ap]m|noon|midnight|century|\w+days?)\b"
    ),
    re.compile(r"(?i)\b(how much|costs?|price|fee|charge)\b"): re.compile(
        r"(?i)[$£€]|\b(free|gbp|usd|eur)\b"
    ),
    re.compile(r"(?i)\bhow (many|long|old|big|far|tall|fast|heavy|high)\b"): re.compile(
        r"(?i)\d|\b(two|three|four|five|six|seven|eight|nine|ten)\b"
    ),
}


@lru_cache(maxsize=30_000)
def stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:5] for word in content_words(text))


def stands_alone(text: str) -> bool:
    """A row, or a question with its answer. Beside another of its kind, their details get mixed up."""
    return (BETWEEN_FIELDS in text and bool(FIELD.search(text))) or "? " in text


def in_full(passage: Passage) -> str:
    """A passage as the selector reads it: after its heading."""
    heading = heading_of(passage.place).replace(" ›", ",")
    return f"{heading}: {passage.text}" if stems(heading) - stems(passage.text) else passage.text


@dataclass(frozen=True)
class Query:
    latest: str
    earlier: str  # the user's words that it may lean on
    replies: tuple[str, ...]  # our last two, the latest first
    asks: bool  # for a detail; otherwise it chats, or asks for more
    follows: bool

    @classmethod
    def of(cls, context: Sequence[str]) -> "Query":
        """A follow-up is followed back to the last utterance that stands alone."""
        latest, *before = [" ".join(said.split()[-40:])[-600:] for said in context[::-1]] or [""]
        earlier: list[str] = []
        for said in before[1:6:2]:
            earlier.insert(0, said)
            if not _follows(said):
                break
        asking = (asks(latest) or asks(_ELLIPSIS.sub("", latest).strip())) and not _MORE.search(latest)
        return cls(latest, " ".join(earlier), tuple(before[:3:2]), asking, bool(before) and _follows(latest))

    @property
    def reply(self) -> str:
        return "".join(self.replies[:1])

    @property
    def whole(self) -> str:
        return (
            " ".join([*(self.earlier or self.reply).split()[-30:], self.latest])
            if self.follows
            else self.latest
        )


def _follows(said: str) -> bool:
    return bool(_ELLIPSIS.match(said) or _REFERS.search(said) or _MORE.search(said)) or len(said.split()) < 4


@dataclass(frozen=True)
class Weighed:
    features: dict[str, float]  # for choosing among passages
    fit: dict[str, float]  # for telling whether this one answers at all; empty where nothing is asked


def candidates(
    passages: Sequence[Passage], context: Sequence[str], embeddings: Embeddings, relevance: Classifier
) -> dict[int, Weighed]:
    """The shortlisted passages, by index."""
    query = Query.of(context)
    asked, said = stems(query.latest), stems(" ".join(utterance[-2000:] for utterance in context))
    history = f"{query.earlier} {query.reply}".strip()
    texts = [in_full(passage) for passage in passages]
    vectors, texts = embeddings.of(texts), _with_subject(texts, asked)
    own = [stems(text) for text in texts]

    def similarity(text: str) -> Vectors:
        return vectors @ embeddings.of([text])[0] if text else np.zeros(len(vectors), np.float32)

    shared, shared_before = _overlap(own, asked), _overlap(own, stems(history) - asked)
    similar, similar_before, similar_whole = map(similarity, (query.latest, history, query.whole))
    promise = similar + similar_whole + 0.6 * shared + (0.4 if query.follows else 0.1) * shared_before
    promise += 0.5 * similar_before * (not query.asks)
    promise[0] += 0.2  # an opening line often says what all the rest is about
    listed = np.argsort(-promise, kind="stable")[:SHORTLIST].tolist()
    texts, plain = [texts[i] for i in listed], [passages[i].text for i in listed]

    def relevant(asking: str) -> Vectors:
        pairs = [asking] * len(texts), [text[:600] for text in texts]
        return relevance.logits(*pairs)[:, 0].numpy() / 5 if asking else np.zeros(len(texts), np.float32)

    # Each feature is a column, with a value for each shortlisted passage.
    scores = relevant(query.latest)
    matching: Columns = {"relevance": scores, "similarity": similar[listed], "shared words": shared[listed]}
    if query.asks:
        names = _names(texts, query.latest)
        bare = embeddings.of([_without(names, text) for text in (query.latest, *texts)])
        matching["similarity without names"] = bare[1:] @ bare[0]
    forms = [_form(text, query, said) for text in plain]
    columns = matching | {
        "most relevant": scores == scores.max(),
        "shared word pairs": _overlap([_pairs(text) for text in texts], _pairs(query.latest)),
        "similarity to what came before": similar_before[listed],
        "shared words with what came before": shared_before[listed],
        **{name: [form[name] for form in forms] for name in forms[0]},
    }
    shares = _shares(query, plain, float(scores.max()))
    sets: dict[str, Columns] = {}
    if shares["question"]:
        sets["question"] = columns
    if shares["article"]:
        sets["article"] = {name: columns[name] for name in _OF_AN_ARTICLE} | {"opens": np.equal(listed, 0)}
    if shares["chat"]:
        repeating = np.max([similarity(reply)[listed] for reply in query.replies or [""]], 0)
        ours = stems(" ".join(query.replies))
        sets["chat"] = columns | {
            "similarity to the conversation": similarity(f"{history} {query.latest}".strip())[listed],
            "on the main subject": np.sort(vectors[listed] @ vectors.T)[:, -NEIGHBOURS:].mean(1),
            "like our replies": repeating,
            "much like our replies": np.maximum(repeating - 0.6, 0),
            "share that we said": [len(own[i] & ours) / max(len(own[i]), 1) for i in listed],
            "first defines the subject": [len(context) < 3 and _defines(text, said) for text in plain],
            "leans back": [bool(LEANS_BACK.match(text)) for text in plain],
        }
    if query.asks and query.follows:
        sets["follow-up"] = matching | {
            "relevance with what came before": relevant(query.whole),
            "similarity with what came before": similar_whole[listed],
            "shared words with what came before": shared_before[listed],
        }

    weighed = {}
    for n, i in enumerate(listed):
        features = {
            f"{kind}: {name}": shares[kind] * float(column[n])
            for kind, named in sets.items()
            for name, column in named.items()
        }
        fit = {name: float(column[n]) for name, column in matching.items()} | {
            "bias": 1.0,
            "follow-up": float(query.follows),
            "share of the asked words": len(asked & own[i]) / len(asked) if asked else 1.0,
            **{f"follow-up: {name}": float(column[n]) for name, column in sets.get("follow-up", {}).items()},
        }
        weighed[i] = Weighed(features, fit if query.asks else {})
    return weighed


def _shares(query: Query, texts: Sequence[str], most_relevant: float) -> dict[str, float]:
    """How far each set of weights applies. Beside an article, a question that comes with small talk, such as
    "I love cats. Do you have one?", is chat but for the probability that some sentence answers it."""
    article = np.mean([len(text.split()) for text in texts]) >= ARTICLE and sum(map(stands_alone, texts)) < 3
    asking = float(query.asks)
    if article and _SMALL_TALK.search(query.latest):
        asking /= 1 + math.exp(-5 * most_relevant)
    kind, other = ("article", "question") if article else ("question", "article")
    return {kind: asking, other: 0.0, "follow-up": asking, "chat": 1 - asking}


def _defines(text: str, said: frozenset[str]) -> bool:
    subject = stems(_AFTER_SUBJECT.split(text)[0])
    return bool(DEFINITION.match(text) and subject and subject <= said)


def _form(text: str, query: Query, said: frozenset[str]) -> dict[str, float]:
    field, asked = FIELD.match(text), stems(query.latest)
    labels = " ".join(label[1] for part in text.split(BETWEEN_FIELDS) if (label := FIELD.match(part)))
    stated = stems(text[field.end() :] if field else text)
    stated = stated - asked if query.asks else stated  # asking about a thing is not saying it
    heard = len(stated & said) / len(stated) if stated else 1.0
    return {
        "has what is asked for": any(q.search(query.latest) and a.search(text) for q, a in _WANTED.items()),
        "its label is asked about": bool(stems(labels) & asked),
        "share already said": heard,
        "nearly all already said": heard >= 0.75,
        "is a title": bool(TITLE.match(text)),
        "is a field": bool(field),
        "is a definition": bool(DEFINITION.match(text)),
        "length": math.log(min(len(text.split()), 40)),
    }


def _overlap(owned: Sequence[frozenset[str]], wanted: frozenset[str]) -> Vectors:
    """What each passage shares with `wanted`, each counting for less the more passages have it."""
    shared = [sorted(own & wanted) for own in owned]
    counts = Counter(item for own in shared for item in own)
    return np.log1p([sum(1 / counts[item] for item in own) for own in shared], dtype=np.float32)


def _pairs(text: str) -> frozenset[str]:
    """Such as "check in", which its one content word does not tell from "check out"."""
    return frozenset(" ".join(pair) for pair in pairwise(words(text)) if not FUNCTION_WORDS.issuperset(pair))


def _with_subject(texts: Sequence[str], asked: frozenset[str]) -> list[str]:
    """Where the question names what the text opens with, read a later "It" as that name.

    Otherwise the opening sentence wins by the name alone, whatever is asked.
    """
    subject = " ".join(word for word in texts[0].split()[:4] if stems(word) & asked)
    return [_PRONOUN.sub(lambda _: subject, text) if subject else text for text in texts]


def _names(texts: Sequence[str], question: str) -> frozenset[str]:
    """Capitalised words of several passages, such as the firm's name: they say nothing of the matter."""
    capitalised = (set(content_words(" ".join(re.findall(r"\b[A-Z]\w*", text)))) for text in texts)
    counts = Counter(word for own in capitalised for word in own)
    runs = re.findall(r"\b[A-Z]\w*(?:[ -][A-Z]\w*)+", " . ".join(texts))
    shared = {word for run in runs if run.lower() in question.lower() for word in content_words(run)}
    return frozenset(word for word, count in counts.items() if count > 1) | shared


def _without(names: frozenset[str], text: str) -> str:
    return (
        " ".join(re.sub(r"\w+", lambda word: word[0] * (word[0].lower() not in names), text).split()) or text
    )
