"""Scoring the replies to a set of turns, beside the floors that put F1 in its place."""

import random
from collections.abc import Callable, Mapping, Sequence

from pipeline.decoding.replies import Reply
from pipeline.evaluation import answering
from pipeline.evaluation.tables import Figure
from pipeline.maxent import Interval, bootstrap
from pipeline.text import measures
from pipeline.turns import Turn

FIXED_REPLY = "I think it is a good movie and I like to see that. Have you seen it?"
Judge = Callable[[Sequence[str]], list[bool]]


def rounded(interval: Interval) -> Figure:
    return Figure(round(interval.value, 3), round(interval.low, 3), round(interval.high, 3))


def mean(values: Sequence[float], scale: float = 1) -> Figure:
    return rounded(bootstrap([scale * value for value in values]))


def sample(turns: Sequence[Turn], size: int | None, with_knowledge: bool, seed: int = 0) -> list[Turn]:
    """A smaller sample is part of every larger one with the same seed."""
    shuffled = turns if size is None else random.Random(seed).sample(turns, len(turns))
    return [turn for turn in shuffled if turn.knowledge or not with_knowledge][:size]


def score_texts(turns: Sequence[Turn], texts: Sequence[str], judge: Judge | None = None) -> dict[str, Figure]:
    """Facts and style count on the turns that have knowledge, and F1 on those that have a response."""
    pairs = list(zip(texts, turns, strict=True))
    informed = [(text, turn) for text, turn in pairs if turn.knowledge]
    percentages: Mapping[str, Sequence[float]] = {
        "f1": [measures.f1(text, turn.response) for text, turn in pairs if turn.response],
        "copied": [measures.copied(text, turn.knowledge) for text, turn in pairs],
        "on_style": judge([text for text, _ in informed]) if judge else [],
        "keeps_a_fact": [measures.keeps_a_fact(*pair) for pair in informed],
        "invents_a_number": [measures.invents_a_number(*pair) for pair in pairs],
    }
    percentages = {**percentages, **answering.verdicts(pairs), "stock_phrase": answering.stock_phrases(pairs)}
    return {name: mean(values, 100) for name, values in percentages.items() if values} | {
        "commonest_opening": Figure(round(100 * measures.commonest_opening(texts), 1)),
        "distinct_1": Figure(round(measures.distinct(texts, 1), 3)),
        "distinct_2": Figure(round(measures.distinct(texts, 2), 3)),
        "words": mean([len(text.split()) for text in texts]),
    }


def score_shares(shares: Sequence[measures.Shares]) -> dict[str, Figure]:
    names = ("pklg", "lklg", "pklg_module", "lklg_module")
    columns = {name: [value for own in shares if (value := getattr(own, name)) is not None] for name in names}
    return {name: mean(values) for name, values in columns.items() if values}


def score(turns: Sequence[Turn], replies: Sequence[Reply], judge: Judge | None = None) -> dict[str, Figure]:
    figures = score_texts(turns, [reply.text for reply in replies], judge)
    figures["segments"] = mean([len(reply.segments) for reply in replies])
    if checked := [reply.faithfulness for reply in replies if reply.faithfulness is not None]:
        figures["faithfulness"] = mean(checked, 100)
    if plan := replies[0].request.controls.plan:
        followed = [tuple(segment.module for segment in reply.segments) == plan for reply in replies]
        figures["follows_plan"] = mean(followed, 100)
    return figures | score_shares([reply.shares for reply in replies])


def floors(turns: Sequence[Turn], replies: Sequence[Reply]) -> dict[str, dict[str, Figure]]:
    """The scores of replies that need no generator. The repeated sentence is the selector's first."""
    sentences = ["".join(reply.selection.selected[:1]) for reply in replies]
    texts = {
        "repeating the knowledge": sentences,
        "repeating it less every 7th word": [
            " ".join(word for i, word in enumerate(sentence.split(), 1) if i % 7) for sentence in sentences
        ],
        "one fixed reply": [FIXED_REPLY] * len(turns),
    }
    return {name: score_texts(turns, own) for name, own in texts.items()}
