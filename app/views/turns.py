"""A turn, from what is typed on a page."""

from collections.abc import Iterable

from pipeline.turns import Turn


def turn_of(knowledge: str, conversation: str) -> Turn:
    """`conversation` has an utterance a line."""
    return Turn(_filled(conversation.splitlines()), _filled([knowledge]))


def _filled(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text.strip() for text in texts if text.strip())
