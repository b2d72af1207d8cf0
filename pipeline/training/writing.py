"""The dialogue ranker's examples of what a good reply is.

They are the generator's own samples with model-labelled grades, and the corpus's replies set against the
worst of those samples and against corrupted copies of themselves.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from pydantic import TypeAdapter

from pipeline.generator.models import Models
from pipeline.maxent import Context, Derivation
from pipeline.ranking.writing.evidence import examine_texts
from pipeline.ranking.writing.features import Brief, Written, added_phrases, candidate_features
from pipeline.store import cache
from pipeline.store.paths import SHIPPED
from pipeline.text.words import NUMBER
from pipeline.training import answers, questions
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example
from pipeline.turns import PLAIN, Turn

GRADED = answers.FOLDER / "graded.jsonl"
BEST = 3  # grades run from 0
WORN = 0.08  # a phrase is worn if this share of a style's pools have it
Pieces = Sequence[tuple[str, str]]
_OPPOSITES = {"Yes": "No", "No": "Yes", " not ": " ", " no ": " a ", "n't ": " ", " is ": " is not "}


@dataclass(frozen=True)
class Sample:
    pieces: Pieces
    grade: int
    log_probabilities: tuple[float, ...] = (0.0,)

    @property
    def text(self) -> str:
        return " ".join(text for text, _ in self.pieces)


@dataclass(frozen=True)
class Pool:
    """Replies to one turn in one style."""

    knowledge: tuple[str, ...]
    context: tuple[str, ...]
    answer: str | None
    style: str
    samples: tuple[Sample, ...]
    plain: str = ""

    @property
    def brief(self) -> Brief:
        return Brief(Turn(self.context, self.knowledge), self.answer, self.plain)


def graded(file: Path = GRADED) -> list[Pool]:
    return list(map(TypeAdapter(Pool).validate_json, file.read_bytes().splitlines()))


def corrupted(pieces: Pieces, rng: random.Random) -> Iterator[Pieces]:
    """With a number changed, with the sense reversed, with a part said twice, and cut short."""
    at = rng.randrange(len(pieces))
    (text, module), before, after = pieces[at], pieces[:at], pieces[at + 1 :]
    flips = [text.replace(word, opposite, 1) for word, opposite in _OPPOSITES.items() if word in text]
    for changed in (NUMBER.sub(lambda number: f"{number[0]}0", text, 1), *flips[:1]):
        if changed != text:
            yield [*before, (changed, module), *after]
    yield [*pieces, pieces[-1]]
    yield [*pieces[:-1], (re.sub(r"( \S+){1,2}$", "", pieces[-1][0]), pieces[-1][1])]


def against_the_corpus(pools: Sequence[Pool], rng: random.Random) -> Iterator[Pool]:
    """A written reply has no log-probability to compare, so here no reply has one."""
    sampled = {(pool.knowledge, pool.context, pool.style): pool for pool in pools}
    for example in questions.written(answers.turns("dev")):
        if pool := sampled.get((example.turn.knowledge, example.turn.context, example.style)):
            worst = [sample.pieces for sample in pool.samples if not sample.grade][:1]
            bad = [*worst, rng.choice(list(corrupted(example.pieces, rng)))]
            yield replace(pool, samples=(Sample(example.pieces, BEST), *(Sample(own, 0) for own in bad)))


def worn_phrases(pools: Sequence[Pool]) -> set[str]:
    """Those that a style falls back on, whatever the fact. One pool's grades cannot show that."""
    styled = [pool for pool in pools if pool.style != PLAIN]
    sizes = Counter(pool.style for pool in styled)
    counts = Counter(
        (pool.style, phrase)
        for pool in styled
        for phrase in set().union(*(added_phrases(sample.text, pool.brief) for sample in pool.samples))
    )
    return {phrase for (style, phrase), count in counts.items() if count >= WORN * sizes[style]}


def quality(sample: Sample, pool: Pool, worn: set[str]) -> float:
    """Of two good replies with one grade, that without a worn phrase is the better."""
    return sample.grade - 0.5 * bool(sample.grade >= 2 and worn & added_phrases(sample.text, pool.brief))


def writing_contexts(corpora: Corpora, models: Models) -> list[list[Context]]:
    """For each pool, all its replies, and then each pair whose qualities differ."""
    worn = worn_phrases(pools := graded())
    pools += list(against_the_corpus(pools, random.Random(corpora.seed)))
    weights = [*sorted(SHIPPED.glob("*/weights.safetensors")), *sorted(SHIPPED.glob("*/styles/*/weights.*"))]
    found = []
    for number, pool in enumerate(pools, 1):
        place = cache.entry("evidence", pool, *weights)
        written = cache.cached_json(place, lambda pool=pool: _examined(models, pool), list[Written])  # type: ignore[misc]
        features = candidate_features(written, pool.brief)
        derivations = [Derivation(own, quality(pool.samples[i], pool, worn)) for i, own in features.items()]
        pairs = [Context(pair) for pair in combinations(derivations, 2) if pair[0].quality != pair[1].quality]
        found += [[Context(derivations), *pairs]] if pairs else []
        corpora.progress("Examining replies", number, len(pools))
    return found


def _examined(models: Models, pool: Pool) -> list[Written]:
    examples = [Example.joined(pool.brief.turn, sample.pieces) for sample in pool.samples]
    texts = [
        (e.turn.response, e.segments, s.log_probabilities)
        for e, s in zip(examples, pool.samples, strict=True)
    ]
    return examine_texts(models, texts, pool.brief, [pool.style])
