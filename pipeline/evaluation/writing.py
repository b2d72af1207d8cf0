"""Scoring the replies to a set of turns, beside the floors that put F1 in its place."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline import measures
from pipeline.maxent import bootstrap
from pipeline.replies import Reply
from pipeline.turns import Turn

FIXED_REPLY = "I think it is a good movie and I like to see that. Have you seen it?"
Judge = Callable[[Sequence[str]], list[bool]]

LABELS = {
    "f1": "F1",
    "copied": "Copied %",
    "on_style": "On style %",
    "keeps_a_fact": "Keeps a fact %",
    "invents_a_number": "Invents a number %",
    "commonest_opening": "Commonest opening %",
    "distinct_1": "Distinct-1",
    "distinct_2": "Distinct-2",
    "words": "Words a reply",
    "segments": "Segments a reply",
    "pklg": "pklg by similarity",
    "lklg": "lklg by similarity",
    "pklg_module": "pklg by module",
    "lklg_module": "lklg by module",
    "follows_plan": "Follows the plan %",
}


@dataclass(frozen=True)
class Figure:
    """A measure over turns, with its 95% bootstrap interval where it is a mean."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def mean(cls, values: Sequence[float], scale: float = 1) -> "Figure":
        interval = bootstrap([scale * value for value in values])
        return cls(round(interval.value, 3), round(interval.low, 3), round(interval.high, 3))


def sample(turns: Sequence[Turn], size: int | None, with_knowledge: bool, seed: int = 0) -> list[Turn]:
    """A smaller sample is part of every larger one with the same seed."""
    usable = [turn for turn in turns if turn.knowledge or not with_knowledge]
    return usable if size is None else random.Random(seed).sample(usable, len(usable))[:size]


def score_texts(turns: Sequence[Turn], texts: Sequence[str], judge: Judge | None = None) -> dict[str, Figure]:
    """ "Keeps a fact" and "on style" count only the turns that have knowledge, and F1 those with a response."""
    pairs = list(zip(texts, turns, strict=True))
    informed = [(text, turn) for text, turn in pairs if turn.knowledge]
    percentages: Mapping[str, Sequence[float]] = {
        "f1": [measures.f1(text, turn.response) for text, turn in pairs if turn.response],
        "copied": [measures.copied(text, turn.knowledge) for text, turn in pairs],
        "on_style": judge([text for text, _ in informed]) if judge else [],
        "keeps_a_fact": [measures.keeps_a_fact(*pair) for pair in informed],
        "invents_a_number": [measures.invents_a_number(*pair) for pair in pairs],
    }
    return {name: Figure.mean(values, 100) for name, values in percentages.items() if values} | {
        "commonest_opening": Figure(round(100 * measures.commonest_opening(texts), 1)),
        "distinct_1": Figure(round(measures.distinct(texts, 1), 3)),
        "distinct_2": Figure(round(measures.distinct(texts, 2), 3)),
        "words": Figure.mean([len(text.split()) for text in texts]),
    }


def score_shares(shares: Sequence[measures.Shares]) -> dict[str, Figure]:
    names = ("pklg", "lklg", "pklg_module", "lklg_module")
    columns = {name: [value for own in shares if (value := getattr(own, name)) is not None] for name in names}
    return {name: Figure.mean(values) for name, values in columns.items() if values}


def score(turns: Sequence[Turn], replies: Sequence[Reply], judge: Judge | None = None) -> dict[str, Figure]:
    figures = score_texts(turns, [reply.text for reply in replies], judge)
    figures["segments"] = Figure.mean([len(reply.segments) for reply in replies])
    if plan := replies[0].request.controls.plan:
        followed = [tuple(segment.module for segment in reply.segments) == plan for reply in replies]
        figures["follows_plan"] = Figure.mean(followed, 100)
    return figures | score_shares([reply.shares for reply in replies])


def floors(turns: Sequence[Turn], replies: Sequence[Reply]) -> dict[str, float]:
    """The F1 of replies that need no model. The repeated sentence is the one that the selector put first."""
    answered = [(turn, reply) for turn, reply in zip(turns, replies, strict=True) if turn.response]
    writers: Mapping[str, Callable[[str], str]] = {
        "Repeating the knowledge": lambda sentence: sentence,
        "The same, less every seventh word": lambda s: " ".join(
            w for i, w in enumerate(s.split(), 1) if i % 7
        ),
        "One fixed reply": lambda _: FIXED_REPLY,
    }
    return {
        name: round(
            100
            * fmean(measures.f1(write("".join(r.selection.selected[:1])), t.response) for t, r in answered),
            1,
        )
        for name, write in writers.items()
        if answered
    }
