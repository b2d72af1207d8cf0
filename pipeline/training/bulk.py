"""Writing for many requests at once, with several turns in each batch."""

from collections.abc import Iterator, Sequence

from pipeline.decoding.batch import decode
from pipeline.decoding.replies import Request
from pipeline.generator.models import Models
from pipeline.replying import Attempt

ROWS = 24


def finished_attempts(models: Models, requests: Sequence[Request]) -> Iterator[Attempt]:
    """In order. The requests differ only in their turns."""
    batch: list[Attempt] = []
    for number, request in enumerate(requests, 1):
        batch.append(Attempt.at(models, request))
        writers = [writer for attempt in batch for writer in attempt.all_writers]
        if len(writers) >= ROWS or len(batch[0].all_writers) >= ROWS // 2 or number == len(requests):
            for _ in decode(batch[0].generator, writers):
                pass
            yield from batch
            batch = []
