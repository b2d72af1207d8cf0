"""Many texts through one graph, each with the very result that it has alone.

Texts of one length share a pass, which reads the weights once for all of them. Passes run side by side, one
on each thread: a pass that is divided among threads leaves all but one idle between its multiplications.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, islice
from threading import Thread

import torch
from torch import Tensor

from pipeline.runtime.sessions import Session

AT_ONCE = 48  # texts that are in memory together
PASS_TOKENS = 144  # beyond these a pass's states outgrow the processor's cache, and sharing gains nothing
Feed = Callable[[Tensor], Mapping[str, Tensor]]


def through(
    session: Session, texts: Iterable[Tensor], feed: Feed = lambda stacked: {"embedded": stacked}
) -> Iterator[list[Tensor]]:
    """The outputs for each [S, D] text. `feed` makes the graph's inputs of [B, S, D]."""
    remaining = iter(texts)
    while some := list(islice(remaining, AT_ONCE)):
        passes = list(_passes([len(text) for text in some]))
        found = _side_by_side(session, [feed(torch.stack([some[i] for i in own])) for own in passes])
        placed = {
            index: [output[row] for output in outputs]
            for own, outputs in zip(passes, found, strict=True)
            for row, index in enumerate(own)
        }
        yield from (placed[index] for index in range(len(some)))


def _passes(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The longest first, so that the threads finish together."""
    for length, equals in groupby(
        sorted(range(len(lengths)), key=lambda i: -lengths[i]), lengths.__getitem__
    ):
        while own := list(islice(equals, max(PASS_TOKENS // length, 1))):  # noqa: B031
            yield own


def _side_by_side(session: Session, passes: Sequence[Mapping[str, Tensor]]) -> list[list[Tensor]]:
    """The caller and the session's own threads each take the next pass. One with none left helps out."""
    waiting, found = deque(enumerate(passes)), dict[int, list[Tensor]]()

    def work(run: Callable[..., list[Tensor]]) -> None:
        with suppress(IndexError):  # none is left
            while True:
                index, inputs = waiting.popleft()
                found[index] = run(**inputs)

    def help_out() -> None:
        with suppress(Exception):  # the caller runs that pass again, and so gets its error
            work(session.on_own_thread)

    helpers = []
    try:
        with suppress(RuntimeError):  # no thread starts while Python shuts down
            for _ in range(min(session.threads, len(passes)) - 1):
                (helper := Thread(target=help_out)).start()
                helpers.append(helper)
        work(session)
    finally:
        waiting.clear()
        for helper in helpers:
            helper.join()
    return [found.get(index) or session(**inputs) for index, inputs in enumerate(passes)]
