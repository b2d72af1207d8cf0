"""Segue against plain Flan-T5 at answering in a style, when both are trained alike from the base model.

Both are told the reader's verdict and decode greedily, with no ranker. The plain model has the style's name
as a token.
"""

from collections.abc import Iterator
from dataclasses import replace

from pipeline.evaluation import writing
from pipeline.evaluation.dependencies import READER
from pipeline.evaluation.laboratory import ANSWERS, Laboratory
from pipeline.evaluation.tables import Row
from pipeline.evaluation.variants import greedy
from pipeline.generator.families import FLAN
from pipeline.knowledge.answers import read
from pipeline.knowledge.support import check
from pipeline.training import recipes
from pipeline.training.variants import PLAIN_FLAN, SEGUE, Variant, with_token
from pipeline.turns import PLAIN


def baseline(lab: Laboratory) -> Iterator[Row]:
    lab.used.add(READER)
    turns = list({turn.knowledge: turn for turn in lab.turns(ANSWERS, 180)}.values())
    told = [answer.kind if answer.sure else None for answer in read(lab.models, turns)]
    for name in (SEGUE, PLAIN_FLAN):
        variant = Variant(name, lab.corpora, FLAN)
        trainer = variant.taught(recipes.short(lab.corpora))
        for style in (PLAIN, *recipes.STYLES):
            given = [with_token(turn, style) for turn in turns] if variant.plain else turns
            writers = greedy(trainer, given, PLAIN if variant.plain else style, told)
            said = [replace(turn, response=w.text()) for turn, w in zip(turns, writers, strict=True)]
            checked = check(lab.models, [(turn, w.segments()) for turn, w in zip(said, writers, strict=True)])
            figures = writing.score_texts(turns, [turn.response for turn in said], lab.judge(style))
            faithful = [own.faithfulness for own in checked if own.faithfulness is not None]
            figures["faithfulness"] = writing.mean(faithful, 100)
            yield Row(name, ANSWERS, len(turns), figures, style, "greedy")
