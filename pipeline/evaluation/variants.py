"""Segue against plain BART and against itself without the ELBO: the paper's Tables 2 and 3, and Figure 2.

Every system decodes greedily, by the same rules, in PyTorch, from the same selected knowledge.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from pipeline.decoding.batch import decode
from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.evaluation import writing
from pipeline.evaluation.laboratory import CANDIDATES, CMU, SEEN, SENTIMENTS, UNSEEN, Laboratory
from pipeline.evaluation.tables import Figure, Row
from pipeline.knowledge.selection import select
from pipeline.maxent import bootstrap
from pipeline.text import measures
from pipeline.training import loop
from pipeline.training.examples import tidy
from pipeline.training.trainer import Trainer
from pipeline.training.variants import PLAIN_BART, SEGUE, WEAK_LABELS, Variant, unsegmented, with_token
from pipeline.turns import DEFAULT_STRUCTURE, PLAIN, Turn

ROWS = 48  # replies written at once
SETS = {  # turns, the structure, and the per cents of the published training set that it is fine-tuned on
    SEEN: (500, DEFAULT_STRUCTURE, (0, 2, 5)),
    UNSEEN: (200, DEFAULT_STRUCTURE, (0, 5)),
    CANDIDATES: (168, DEFAULT_STRUCTURE, (0, 5)),
    CMU: (300, "casual", (0, 2, 6, 10)),
}
ABLATED = (0, 2)  # the amounts of Wizard at which the weak labels are also tried alone


@dataclass(frozen=True)
class Sample:
    """Test turns, and the same turns with only the knowledge that the selector keeps."""

    data: str
    turns: Sequence[Turn]
    read: Sequence[Turn]

    @classmethod
    def of(cls, lab: Laboratory, data: str, size: int, with_knowledge: bool) -> "Sample":
        turns = lab.turns(data, size, with_knowledge)
        return cls(data, turns, [Turn(t.context, select(lab.models, t).read, t.response) for t in turns])


def variants(lab: Laboratory) -> Iterator[Row]:
    segue, bart, weak = (Variant(name, lab.corpora) for name in (SEGUE, PLAIN_BART, WEAK_LABELS))
    for data, (size, structure, amounts) in SETS.items():
        sample = Sample.of(lab, data, size, with_knowledge=False)
        for amount in amounts:
            systems = [segue, bart, weak] if data == SEEN and amount in ABLATED else [segue, bart]
            yield from _plain(sample, systems, structure, amount, amount / amounts[-1])
    yield from _sentiment(lab, Sample.of(lab, SEEN, 300, with_knowledge=True), segue, bart)


def _plain(
    sample: Sample, systems: Sequence[Variant], structure: str, amount: float, share: float
) -> Iterator[Row]:
    """The first system is the one that the others are compared with."""
    first: list[str] = []
    for variant in systems:
        trainer = variant.trained(structure, share)
        writers = greedy(trainer, sample.read)
        texts = [writer.text() for writer in writers]
        figures = writing.score_texts(sample.turns, texts)
        figures["perplexity"] = perplexity(trainer, sample.read, exact=variant.name == PLAIN_BART)
        if variant.name != PLAIN_BART:
            figures["segments"] = writing.mean([len(writer.segments()) for writer in writers])
            pairs = zip(writers, sample.turns, strict=True)
            figures |= writing.score_shares(
                [measures.shares(w.text(), w.segments(), turn.knowledge) for w, turn in pairs]
            )
        if first:
            figures["f1_difference"] = f1_difference(sample.turns, texts, first)
        first = first or texts
        yield Row(
            variant.name, sample.data, len(texts), figures, PLAIN, "greedy", f"fine-tuned on {amount:g}%"
        )


def _sentiment(lab: Laboratory, sample: Sample, segue: Variant, bart: Variant) -> Iterator[Row]:
    adapted, told = segue.trained(DEFAULT_STRUCTURE), bart.trained(DEFAULT_STRUCTURE)
    for style in SENTIMENTS:
        ours = [writer.text() for writer in greedy(adapted, sample.read, style)]
        theirs = [writer.text() for writer in greedy(told, [with_token(turn, style) for turn in sample.read])]
        for name, setting, texts, compared in (
            (segue.name, "with adapters", ours, {}),
            (bart.name, "with a token", theirs, {"f1_difference": f1_difference(sample.turns, theirs, ours)}),
        ):
            figures = writing.score_texts(sample.turns, texts, lab.judges.of(style)) | compared
            yield Row(name, sample.data, len(texts), figures, style, "greedy", setting)


def greedy(
    trainer: Trainer, turns: Sequence[Turn], style: str = PLAIN, answers: Sequence[str | None] = ()
) -> list[Writer]:
    """`answers` are the kinds that the generator is told."""
    tokens = trainer.tokens
    sources = [tokens.source(t.knowledge, t.context, answer) for t, answer in zip_longest(turns, answers)]
    writers = [Writer(tokens, source, Steering(style)) for source in sources]
    by_length = sorted(writers, key=lambda writer: len(writer.source.ids))
    for first in range(0, len(writers), ROWS):
        with loop.mixed_precision():
            for _ in decode(trainer.generator.eval(), by_length[first : first + ROWS]):
                pass
        trainer.progress("Writing", min(first + ROWS, len(writers)), len(writers))
    return writers


def perplexity(trainer: Trainer, turns: Sequence[Turn], exact: bool) -> Figure:
    """Of people's responses, by token. Boundaries and modules cannot be summed out, so the ELBO bounds it."""
    examples = [unsegmented(replace(turn, response=tidy(turn.response))) for turn in turns if turn.response]
    nats = bootstrap(*trainer.surprise(examples, labelled=exact))
    return Figure(*(round(math.exp(value), 3) for value in (nats.value, nats.low, nats.high)))


def f1_difference(turns: Sequence[Turn], texts: Sequence[str], others: Sequence[str]) -> Figure:
    """Paired by turn, which makes its interval much narrower than those of the two scores."""
    scored = zip(texts, others, (turn.response for turn in turns), strict=True)
    return writing.mean([measures.f1(a, said) - measures.f1(b, said) for a, b, said in scored if said], 100)
