"""Turns and segments, and the files that hold them."""

from pipeline.turns.files import TurnFile, open_table, read_turns, turns_of
from pipeline.turns.rows import BadRow, Layout, Table
from pipeline.turns.tables import read_table
from pipeline.turns.types import AUTO, CONTEXT, DEFAULT_STRUCTURE, PLAIN, Segment, Turn

__all__ = [
    "AUTO",
    "CONTEXT",
    "DEFAULT_STRUCTURE",
    "PLAIN",
    "BadRow",
    "Layout",
    "Segment",
    "Table",
    "Turn",
    "TurnFile",
    "open_table",
    "read_table",
    "read_turns",
    "turns_of",
]
