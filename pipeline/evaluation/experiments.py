"""The experiments behind the Results page and docs/results.md, on the test files."""

from collections.abc import Callable, Iterator

from pipeline.decoding.replies import Reply
from pipeline.evaluation import reading, writing
from pipeline.evaluation.baseline import baseline
from pipeline.evaluation.dependencies import PROBE, RANKER, READER, canaries, digests, generator_parts
from pipeline.evaluation.laboratory import ANSWERS, CANDIDATES, CMU, SEEN, SENTIMENTS, UNSEEN, Laboratory
from pipeline.evaluation.selection import selection
from pipeline.evaluation.support import auc_with_people, written_pairs
from pipeline.evaluation.tables import Row, Table
from pipeline.evaluation.variants import variants
from pipeline.inspection.segmenting import segment
from pipeline.maxent import Ranker
from pipeline.ranking import directions
from pipeline.ranking.reading.evidence import STRUCTURE, Witnesses
from pipeline.training.reading import ReadingData
from pipeline.training.recipes import STYLES
from pipeline.turns import DEFAULT_STRUCTURE, PLAIN

PEOPLE = "people"
PLANS = (
    ("context", "plain"),
    ("context", "positive", "negative"),
    ("negative", "plain", "context", "positive"),
)


def answers(lab: Laboratory) -> Iterator[Row]:
    """Whether the reply that is due is given, by the rules of answering.py. A style gets one turn a fact."""
    turns = lab.turns(ANSWERS, 180)
    yield from lab.rows(ANSWERS, turns, [PLAIN])
    yield from lab.rows(ANSWERS, list({turn.knowledge: turn for turn in turns}.values()), list(STYLES))
    for data, size in (("faq/test", 200), ("boolq/test", 100)):
        yield from lab.rows(data, lab.turns(data, size), [PLAIN])


def support(lab: Laboratory) -> Iterator[Row]:
    """The checker against people's labels and on written pairs, beside content-word overlap alone."""
    lab.used.add(READER)
    found = {
        (data, "auc"): auc_with_people(lab.models, lab.turns(data, size))
        for data, size in (("begin/test", 1000), ("mtrag/test", 70))
    }
    for (data, measure), own in (found | {("written pairs", "accuracy"): written_pairs(lab.models)}).items():
        for system, interval in (("checker", own.checker), ("word overlap", own.overlap)):
            yield Row(system, data, own.responses, {measure: writing.rounded(interval)})


def plain(lab: Laboratory) -> Iterator[Row]:
    """The app's plain replies, greedy and ranked, beside the floors."""
    sets = (
        (SEEN, 200, DEFAULT_STRUCTURE),
        (UNSEEN, 100, DEFAULT_STRUCTURE),
        (CANDIDATES, 168, DEFAULT_STRUCTURE),
    )
    for data, size, tuned in (*sets, (CMU, 200, "casual")):
        turns = lab.turns(data, size, with_knowledge=False)
        yield from lab.rows(data, turns, [PLAIN], structure=tuned, decoding="greedy")
        yield from lab.rows(data, turns, [PLAIN], structure=tuned)
        replies = lab.replies(turns, [PLAIN], structure=tuned)[PLAIN]
        for name, figures in writing.floors(turns, replies).items():
            yield Row(name, data, len(turns), figures)


def sentiment(lab: Laboratory) -> Iterator[Row]:
    """The paper's Table 3. Plain replies are judged too, to show what the judge says unprompted."""
    for data, size, structure in ((SEEN, 60, DEFAULT_STRUCTURE), (CMU, 40, "casual")):
        turns = lab.turns(data, size)
        for decoding in ("ranked", "greedy"):
            yield from lab.rows(data, turns, SENTIMENTS, structure=structure, decoding=decoding)
    turns = lab.turns(SEEN, 60)
    texts = [reply.text for reply in lab.replies(turns, [PLAIN])[PLAIN]]
    for style in SENTIMENTS:
        figures = writing.score_texts(turns, texts, lab.judge(style))
        yield Row(DEFAULT_STRUCTURE, SEEN, len(turns), figures, PLAIN, "ranked", f"judged as {style}")


def structures(lab: Laboratory) -> Iterator[Row]:
    """The paper's Figure 3."""
    lab.used |= _behind_reading(lab)
    for data, tuned in ((SEEN, ("encyclopedic", "casual")), (CMU, ("casual",))):
        turns = lab.turns(data, 50)
        for structure in ("general", *tuned):
            yield from lab.rows(data, turns, [PLAIN], structure=structure)
        read = segment(lab.models, directions.load(), turns)
        yield Row(PEOPLE, data, len(turns), writing.score_shares([result.shares for result in read]))


def controls(lab: Laboratory) -> Iterator[Row]:
    turns = lab.turns(SEEN, 20)
    for strength in (0, 0.5, 1.0, 1.5):
        yield from lab.rows(SEEN, turns, SENTIMENTS, f"strength {strength:g}", strength=strength)
    for bias in (-4, 0, 4):
        yield from lab.rows(SEEN, turns, [PLAIN], f"knowledge bias {bias:g}", knowledge_bias=bias)
    for plan in PLANS:
        yield from lab.rows(SEEN, lab.turns(SEEN, 15), [PLAIN], f"plan {', '.join(plan)}", plan=plan)


def rankers(lab: Laboratory) -> Iterator[Row]:
    """The reversible ranker and the two directional ones, choosing among the same candidates."""
    lab.used |= _behind_reading(lab)
    turns = lab.turns(SEEN, 60)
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
                writing.score_texts(turns, texts, lab.judge(style)),
                style,
                "ranked",
            )


def _behind_reading(lab: Laboratory) -> set[str]:
    return {RANKER, PROBE} | generator_parts(STRUCTURE, Witnesses(lab.models).styles)


def _first_choice(ranker: Ranker, reply: Reply) -> str:
    return max(reply.candidates, key=lambda candidate: ranker.score(candidate.features)).text


def precision(lab: Laboratory) -> Iterator[Row]:
    """int8 against float32, greedy, so that any difference is the arithmetic's."""
    slow = Laboratory(lab.corpora, lab.scale, False, lab.judges, lab.used)
    slow.models = lab.models.in_float
    for name, own in (("int8", lab), ("float32", slow)):
        yield from own.rows(ANSWERS, lab.turns(ANSWERS, 60), [PLAIN, "negative"], name, decoding="greedy")


EXPERIMENTS: dict[str, Callable[[Laboratory], Iterator[Row]]] = {
    experiment.__name__: experiment
    for experiment in (
        answers, support, plain, selection, sentiment, rankers, structures, controls, precision,
        baseline, variants,
    )
}  # fmt: skip


def run(name: str, lab: Laboratory) -> Table:
    """The variants train their own weights, so their table names none."""
    command = f"segue results {name} --data DATA --out checkpoints/results --scale {lab.scale:g}"
    lab.used.clear()
    rows = tuple(EXPERIMENTS[name](lab))
    return Table(name, command, digests(lab.used), rows, canaries(lab.models, lab.used))
