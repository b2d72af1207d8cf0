"""The experiments behind the Results page and docs/results.md, on the test files."""

import hashlib
from collections.abc import Callable, Iterator

from pipeline.decoding.replies import Reply
from pipeline.evaluation import reading, writing
from pipeline.evaluation.laboratory import CANDIDATES, CMU, SEEN, SENTIMENTS, UNSEEN, Laboratory
from pipeline.evaluation.tables import Row, Table
from pipeline.evaluation.variants import variants
from pipeline.inspection.segmenting import segment
from pipeline.maxent import Ranker
from pipeline.ranking import directions
from pipeline.store.paths import SHIPPED
from pipeline.training.reading import ReadingData
from pipeline.turns import DEFAULT_STRUCTURE, PLAIN

PEOPLE = "people"
PLANS = (
    ("context", "plain"),
    ("context", "positive", "negative"),
    ("negative", "plain", "context", "positive"),
)


def plain(lab: Laboratory) -> Iterator[Row]:
    """The app's plain replies, greedy and ranked, beside the floors."""
    sets = (
        (SEEN, 700, DEFAULT_STRUCTURE),
        (UNSEEN, 150, DEFAULT_STRUCTURE),
        (CANDIDATES, 168, DEFAULT_STRUCTURE),
    )
    for data, size, tuned in (*sets, (CMU, 300, "casual")):
        turns = lab.turns(data, size, with_knowledge=False)
        yield from lab.rows(data, turns, [PLAIN], structure=tuned, decoding="greedy")
        yield from lab.rows(data, turns, [PLAIN], structure=tuned)
        replies = lab.replies(turns, [PLAIN], structure=tuned)[PLAIN]
        for name, figures in writing.floors(turns, replies).items():
            yield Row(name, data, len(turns), figures)


def sentiment(lab: Laboratory) -> Iterator[Row]:
    """The paper's Table 3. Plain replies are judged too, to show what the judge says unprompted."""
    for data, size, structure in (
        (SEEN, 300, DEFAULT_STRUCTURE),
        (UNSEEN, 300, DEFAULT_STRUCTURE),
        (CMU, 80, "casual"),
    ):
        turns = lab.turns(data, size)
        for decoding in ("ranked", "greedy"):
            yield from lab.rows(data, turns, SENTIMENTS, structure=structure, decoding=decoding)
    turns = lab.turns(SEEN, 120)
    for decoding in ("ranked", "greedy"):
        yield from lab.rows(SEEN, turns, ["surprised"], decoding=decoding)
    texts = [reply.text for reply in lab.replies(turns, [PLAIN])[PLAIN]]
    for style in (*SENTIMENTS, "surprised"):
        figures = writing.score_texts(turns, texts, lab.judges.of(style))
        yield Row(DEFAULT_STRUCTURE, SEEN, len(turns), figures, PLAIN, "ranked", f"judged as {style}")


def structures(lab: Laboratory) -> Iterator[Row]:
    """The paper's Figure 3, and every style under every structure."""
    for data, tuned in ((SEEN, ("encyclopedic", "casual")), (CMU, ("casual",))):
        turns = lab.turns(data, 60)
        for structure in ("general", *tuned):
            styles = [PLAIN, *SENTIMENTS] if data == SEEN else [PLAIN]
            yield from lab.rows(data, turns, styles, structure=structure)
        read = segment(lab.models, directions.load(), turns)
        yield Row(PEOPLE, data, len(turns), writing.score_shares([result.shares for result in read]))


def controls(lab: Laboratory) -> Iterator[Row]:
    turns = lab.turns(SEEN, 30)
    for strength in (0, 0.3, 0.6, 1.0, 1.5):
        yield from lab.rows(SEEN, turns, SENTIMENTS, f"strength {strength:g}", strength=strength)
    for bias in (-4, -2, 0, 2, 4):
        yield from lab.rows(SEEN, turns, [PLAIN], f"knowledge bias {bias:g}", knowledge_bias=bias)
    for plan in PLANS:
        yield from lab.rows(SEEN, lab.turns(SEEN, 20), [PLAIN], f"plan {', '.join(plan)}", plan=plan)


def rankers(lab: Laboratory) -> Iterator[Row]:
    """The reversible ranker and the two directional ones, choosing among the same candidates."""
    turns = lab.turns(SEEN, 300)
    replies = lab.replies(turns, SENTIMENTS) | lab.replies(turns, [PLAIN])
    gum = ReadingData(lab.corpora.data, lab.models, lab.corpora.progress)
    for model in directions.FILES:
        ranker = directions.load(model)
        scores = reading.boundary_scores(ranker, gum)
        yield Row(model, "gum/test", scores.sentences, {"boundary_f1": writing.rounded(scores.ranker)})
        for style, own in replies.items():
            texts = [_first_choice(ranker, reply) for reply in own]
            yield Row(
                model,
                SEEN,
                len(turns),
                writing.score_texts(turns, texts, lab.judges.of(style)),
                style,
                "ranked",
            )


def _first_choice(ranker: Ranker, reply: Reply) -> str:
    return max(reply.candidates, key=lambda candidate: ranker.score(candidate.features)).text


def precision(lab: Laboratory) -> Iterator[Row]:
    """int8 against float32, greedy, so that any difference is the arithmetic's."""
    slow = Laboratory(lab.corpora, lab.scale, False, lab.judges)
    for name, own in (("int8", lab), ("float32", slow)):
        yield from own.rows(
            SEEN, lab.turns(SEEN, 300, with_knowledge=False), [PLAIN], name, decoding="greedy"
        )
        yield from own.rows(SEEN, lab.turns(SEEN, 100), SENTIMENTS, name, decoding="greedy")


EXPERIMENTS: dict[str, Callable[[Laboratory], Iterator[Row]]] = {
    experiment.__name__: experiment
    for experiment in (plain, sentiment, rankers, structures, controls, precision, variants)
}


def weights_in_use() -> dict[str, str]:
    files = sorted(file for file in SHIPPED.rglob("weights.*") if "dutch" not in file.parts)
    return {
        file.parent.relative_to(SHIPPED).as_posix(): hashlib.sha1(file.read_bytes()).hexdigest()[:10]
        for file in files
    }


def run(name: str, lab: Laboratory) -> Table:
    command = f"segue results {name} --data DATA --out checkpoints/results --scale {lab.scale:g}"
    return Table(name, command, weights_in_use(), tuple(EXPERIMENTS[name](lab)))
