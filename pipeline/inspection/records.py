"""A result without its turn, as plain data. Exports, the job store and shared links all hold this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pipeline.errors import SegueError
from pipeline.inspection.results import Origin, Segmented
from pipeline.inspection.verdicts import Verdicts
from pipeline.turns import Segment, Turn


@dataclass(frozen=True)
class _Record:
    segments: tuple[Segment, ...]
    ranker_segments: tuple[Segment, ...]
    probability: float
    verdicts: Verdicts = Verdicts()
    origin: Origin | None = None


_RECORD = TypeAdapter(_Record)


def record_of(result: Segmented) -> dict[str, Any]:
    record = _Record(*(getattr(result, name) for name in _Record.__dataclass_fields__))
    return _RECORD.dump_python(record, mode="json")


def result_of(turn: Turn, record: Mapping[str, Any]) -> Segmented:
    try:
        return Segmented(turn, **vars(_RECORD.validate_python(record)))
    except ValidationError as error:
        raise SegueError("its segments or verdicts are damaged") from error
