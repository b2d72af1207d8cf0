"""The dialogue ranker's examples of what a good reply is.

They are the generator's own samples with model-labelled grades, and the corpus's replies set against the
worst of those samples and against corrupted copies of themselves.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from pipeline.generator.models import Models
from pipeline.maxent import Context, Derivation
from pipeline.ranking.writing.evidence import examine_texts
from pipeline.ranking.writing.features import Written, candidate_features
from pipeline.store import cache
from pipeline.store.paths import SHIPPED
from pipeline.text.words import NUMBER
from pipeline.training import answers, questions
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example
from pipeline.training.grades import BEST, RANKER, Pieces, Pool, Sample, graded, quality, worn_phrases

FEWEST_FACTS = 3
_OPPOSITES = {"Yes": "No", "No": "Yes", " not ": " ", " no ": " a ", "n't ": " ", " is ": " is not "}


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


def writing_contexts(corpora: Corpora, models: Models) -> list[list[Context]]:
    """For each pool, all its replies, and then each pair whose qualities differ."""
    worn = worn_phrases(pools := graded(*RANKER))
    pools += list(against_the_corpus(pools, random.Random(corpora.seed)))
    featured = []
    for number, pool in enumerate(pools, 1):
        featured.append(candidate_features(_examined(models, pool), pool.brief))
        corpora.progress("Examining replies", number, len(pools))
    rare, found = _rare_additions(pools, featured), []
    for pool, features in zip(pools, featured, strict=True):
        derivations = [
            Derivation(
                {name: own[name] for name in own if name not in rare}, quality(pool.samples[i], pool, worn)
            )
            for i, own in features.items()
        ]
        pairs = [Context(pair) for pair in combinations(derivations, 2) if pair[0].quality != pair[1].quality]
        found += [[Context(derivations), *pairs]] if pairs else []
    return found


def _rare_additions(pools: Sequence[Pool], featured: Sequence[dict[int, dict[str, float]]]) -> set[str]:
    """A word that is added to few facts would only learn those facts' grades."""
    seen = {
        (name, pool.knowledge)
        for pool, features in zip(pools, featured, strict=True)
        for own in features.values()
        for name in own
        if name.startswith("adds")
    }
    return {name for name, facts in Counter(name for name, _ in seen).items() if facts < FEWEST_FACTS}


def _examined(models: Models, pool: Pool) -> list[Written]:
    """What the checker and the style's judge make of its replies. Grading them again does not ask again."""
    examples = [Example.joined(pool.brief.turn, sample.pieces) for sample in pool.samples]
    texts = [
        (e.turn.response, e.segments, s.log_probabilities)
        for e, s in zip(examples, pool.samples, strict=True)
    ]
    weights = [*sorted(SHIPPED.glob("*/weights.safetensors")), *sorted(SHIPPED.glob("*/styles/*/weights.*"))]
    place = cache.entry("evidence", texts, pool.brief, pool.style, *weights)
    return cache.cached_json(
        place, lambda: examine_texts(models, texts, pool.brief, [pool.style]), list[Written]
    )
