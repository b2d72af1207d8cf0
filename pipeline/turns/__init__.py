"""Turns and segments, and the files that hold them."""

from pipeline.turns.types import CONTEXT, PLAIN, Segment, Turn

__all__ = ["CONTEXT", "PLAIN", "Segment", "Turn"]
