"""Segue and its rivals, turn and turn about, on the same sources and for the same number of tokens."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, TypeVar

from pipeline.decoding.lineup import decode_lines
from pipeline.decoding.replies import Controls, Request
from pipeline.decoding.writer import Writer
from pipeline.generator.models import Models
from pipeline.replying import Attempt, shipped_ranker, write
from pipeline.turns import Turn

if TYPE_CHECKING:
    from pipeline.benchmark.rivals import Rival

SEGUE = "segue"
STYLES = ("positive", "negative")
REST = 0.05  # seconds before each run, for the last runtime's threads to stop spinning
Seconds = dict[str, float]  # by runtime
Result = TypeVar("Result")


@dataclass(frozen=True)
class Timings:
    """Means over the turns, in seconds."""

    seconds: Seconds  # one reply
    first_word: Seconds
    batch_of_3: Seconds
    batch_of_24: Seconds
    compare_click: float
    compare_first_words: float
    reply_tokens: float


def measure(
    models: Models,
    rivals: Mapping[str, "Rival"],
    turns: Sequence[Turn],
    report: Callable[[int, int], object],
    quick: bool = False,
) -> Timings:
    """Every third turn (if `quick`, ninth) is timed alone and as a click, and all in batches."""
    _race(models, rivals, turns[-1:]), _click(models, turns[-1])  # loads everything
    singles, firsts, clicks, lengths = [], [], [], []
    alone = turns[:: 9 if quick else 3]
    for number, turn in enumerate(alone):
        clicks.append(_click(models, turn))  # first, or the reader would remember the turn
        seconds, writers = _race(models, rivals, [turn], number)
        singles.append(seconds)
        lengths.append(len(writers[0].steps))
        firsts.append(_first_word(models, rivals, _greedy(turn, number)))
        report(number + 1, len(alone) + 1)
    threes = [_race(models, rivals, turns[at : at + 3])[0] for at in range(0, len(turns), 24 if quick else 9)]
    whole = [_race(models, rivals, turns)[0] for _ in range(1 if quick else 2)]
    report(len(alone) + 1, len(alone) + 1)
    first_words, click = map(fmean, zip(*clicks, strict=True))
    return Timings(
        _mean(singles), _mean(firsts), _mean(threes), _mean(whole), click, first_words, fmean(lengths)
    )


def _greedy(turn: Turn, number: int) -> Request:
    return Request(turn, (STYLES[number % len(STYLES)],), Controls(decoding="greedy"))


def _race(
    models: Models, rivals: Mapping[str, "Rival"], turns: Sequence[Turn], number: int = 0
) -> tuple[Seconds, list[Writer]]:
    """From source tokens to text, which is all that the rivals do. They write the mean of Segue's lengths."""

    attempts = [Attempt.at(models, _greedy(turn, number)) for turn in turns]
    lines = [line for attempt in attempts for line in attempt.lines]
    own, _ = _timed(lambda: [*decode_lines(models, lines), *(attempt.drafts() for attempt in attempts)])
    writers = [line.writers[0] for line in lines]
    length = round(fmean(len(writer.steps) for writer in writers))
    return {SEGUE: own} | _rivals(rivals, writers, length), writers


def _first_word(models: Models, rivals: Mapping[str, "Rival"], request: Request) -> Seconds:
    (line,) = Attempt.at(models, request).lines
    own, _ = _timed(lambda: next(decode_lines(models, [line])))
    return {SEGUE: own} | _rivals(rivals, line.writers, 1)


def _rivals(rivals: Mapping[str, "Rival"], writers: Sequence[Writer], length: int) -> Seconds:
    seconds = {}
    for name, rival in rivals.items():
        seconds[name], lengths = _timed(partial(rival, [writer.source for writer in writers], length))
        if set(lengths) != {length}:
            raise RuntimeError(f"{name} wrote {lengths} tokens where {length} were asked for")
    return seconds


def _click(models: Models, turn: Turn) -> tuple[float, float]:
    """The default request: when every style's draft has two words, and when the ranked replies are done."""
    time.sleep(REST)
    start = time.perf_counter()
    times = [
        time.perf_counter() - start
        for replies in write(models, shipped_ranker(models), Request(turn))
        if all(" " in reply.text or not reply.draft for reply in replies)
    ]
    return times[0], times[-1]


def _timed(work: Callable[[], Result]) -> tuple[float, Result]:
    time.sleep(REST)
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _mean(runs: Sequence[Seconds]) -> Seconds:
    return {name: fmean(run[name] for run in runs) for name in runs[0]}
