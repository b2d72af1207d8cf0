"""Writing for many requests at once, with several turns in each batch."""

from collections.abc import Iterator, Sequence

from pipeline.decoding.lineup import decode_lines
from pipeline.decoding.replies import Request
from pipeline.generator.models import Models
from pipeline.replying import Attempt

ROWS = 24


def finished_attempts(models: Models, requests: Sequence[Request]) -> Iterator[Attempt]:
    """In order."""
    batch: list[Attempt] = []
    for number, request in enumerate(requests, 1):
        batch.append(Attempt.at(models, request))
        lines = [line for attempt in batch for line in attempt.lines]
        rows = sum(len(line.writers) for line in lines)
        if rows >= ROWS or rows >= len(batch) * ROWS // 2 or number == len(requests):
            for _ in decode_lines(models, lines):
                pass
            yield from batch
            batch = []
