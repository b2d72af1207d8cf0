"""The generator's own samples, with model-labelled grades. docs/ranking.md says what each grade means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from pipeline.ranking.writing.features import Brief, added_phrases
from pipeline.training import answers
from pipeline.turns import PLAIN, Turn

FOLDER = answers.FOLDER / "graded"
ROUNDS = ("round1", "round2", "round3", "round4")  # each was sampled after learning from the one before
RANKER = ("varied", "round4")  # the checker has learned from neither, or the ranker would overrate it
BEST, GOOD = 3, 2  # grades run from 0; from GOOD on, a reply is true and makes sense
WORN = 0.08  # a phrase is worn if this share of a style's pools have it
Pieces = Sequence[tuple[str, str]]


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


def graded(*names: str) -> list[Pool]:
    lines = (line for name in names for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines())
    return list(map(TypeAdapter(Pool).validate_json, lines))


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
    return sample.grade - 0.5 * bool(sample.grade >= GOOD and worn & added_phrases(sample.text, pool.brief))
