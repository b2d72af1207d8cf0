"""Knowledge of any length, and the part of it that bears on a text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from pipeline.generator.models import Models
from pipeline.knowledge.embeddings import Vectors, embeddings
from pipeline.knowledge.entailment import Floats, tokenizer
from pipeline.knowledge.entailment_inputs import Pieces, joined
from pipeline.text.words import content_words, vocabulary

WINDOW = 150  # tokens of knowledge in one pass
SHORT_LEAD = 20  # tokens; an opening line this short is always read, since it names the subject
LEAD_IN_WEIGHT = 0.3
_PRONOUN = re.compile(r"(It|Its|He|His|She|Her|They|Their)\b")
_SUBJECT = re.compile(r"(?:[A-Z]\S* ){1,4}")


def stems(text: str) -> list[str]:
    """Of the content words. A number is kept whole."""
    return [w.replace(",", "") if w[0].isdigit() else w.removesuffix("s")[:5] for w in content_words(text)]


def _with_subjects(texts: Sequence[str]) -> Iterator[str]:
    """An opening pronoun as the name before it, or the sentence with the name would win by that alone."""
    subject = ""
    for text in texts:
        if pronoun := _PRONOUN.match(text):
            text = (subject or pronoun[0]) + text[pronoun.end() :]
        else:
            subject = named[0].strip() if (named := _SUBJECT.match(text)) and stems(named[0]) else ""
        yield text


class Source:
    """Every sentence is weighed against each text, by its words and by its meaning."""

    def __init__(
        self, knowledge: Sequence[str], pieces: Pieces, embed: Callable[[Sequence[str]], Vectors]
    ) -> None:
        self.pieces, self._embed = pieces, embed
        self.sentences: list[str] = []
        for text in knowledge:
            spans: list[tuple[int, int]] = []
            for start, end in pieces.sentences(text):
                asked = spans and text[spans[-1][1] - 1] == "?"  # a "No." means nothing without its question
                if asked and pieces.count(text[spans[-1][0] : end]) < WINDOW // 2:
                    start = spans.pop()[0]
                spans.append((start, end))
            self.sentences += [text[start:end] for start, end in spans]
        self.vocabulary = vocabulary(self.sentences)
        self._sizes = [pieces.count(sentence) + 1 for sentence in self.sentences]
        self.having: dict[str, list[int]] = defaultdict(list)  # for each stem, its sentences
        self._searched = list(_with_subjects(self.sentences))
        for i, sentence in enumerate(self._searched):
            for stem in dict.fromkeys(stems(sentence)):
                self.having[stem].append(i)

    def window(self, text: str, lead_in: str) -> list[int]:
        """The sentences to read, in their own order: all of them, or the closest that fit in a pass."""
        if sum(self._sizes) <= (room := min(self.pieces.room(lead_in, text), WINDOW)):
            return list(range(len(self.sentences)))
        closest = np.argsort(-self.closeness(text, lead_in), kind="stable")[:12].tolist()
        kept: list[int] = []
        for i in dict.fromkeys([*closest[:1], *([0] if self._sizes[0] <= SHORT_LEAD else []), *closest]):
            if sum(self._sizes[j] for j in (*kept, i)) <= room:
                kept.append(i)
        return sorted(kept)

    def text(self, window: Sequence[int]) -> str:
        return joined([self.sentences[i] for i in window])

    def closeness(self, text: str, lead_in: str, part: str | None = None) -> Floats:
        """Of each sentence to a text, or to `part` of it. What has no content word leans on the lead-in."""
        if len(self.sentences) == 1:
            return np.ones(1, np.float32)
        text = text if stems(text) else f"{lead_in} {text}"
        shared = self._shared(text if part is None else part) + LEAD_IN_WEIGHT * self._shared(lead_in)
        return shared + self._vectors @ self._embed([text])[0]

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embed(self._searched)

    def _shared(self, text: str) -> Floats:
        """The share of the text's words in each sentence. A word that many have counts for less."""
        found, own = np.zeros(len(self.sentences), np.float32), dict.fromkeys(stems(text))
        for rows in filter(None, map(self.having.get, own)):
            found[rows] += 2 / len(own) / len(rows) ** 0.5
        return found


def source(models: Models, knowledge: Sequence[str]) -> Source:
    """The latest few are kept, since many responses often share one."""

    def make(texts: tuple[str, ...]) -> Source:
        return Source(texts, tokenizer(models), lambda some: embeddings(models).of(some))

    return models.once("sources", lambda: lru_cache(32)(make))(tuple(knowledge))
