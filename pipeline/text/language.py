"""Telling the user when a text is not English, which is all that the model knows."""

import re

from pipeline.errors import SegueError
from pipeline.text.words import FUNCTION_WORDS, words
from pipeline.turns import Turn

_OTHER_FUNCTION_WORDS = """
le la les des du est une un et dans pour sur avec qui sont elle il de el los las es en que por con una del
der die das und ist ein eine nicht mit von zu wie het een van niet zijn wat di che della sono não uma os em
"""
_FOREIGN = frozenset(_OTHER_FUNCTION_WORDS.split())
_SAMPLE = 20_000  # characters


def require_english(turn: Turn) -> None:
    """A foreign name or quotation is fine. A text that is mostly foreign would get a meaningless reply."""
    text = " ".join(turn.knowledge)[:_SAMPLE] + " " + " ".join(turn.context)[-_SAMPLE:]
    letters = re.findall(r"[^\W\d_]", text)
    other_script = sum(letter > "\u036f" for letter in letters) > len(letters) / 2
    lower_case = words(" ".join(word for word in text.split() if word.islower()))
    foreign = sum(word in _FOREIGN for word in lower_case)
    english = sum(word in FUNCTION_WORDS and len(word) > 1 for word in words(text))
    if other_script or (foreign >= 3 and foreign > 2 * english):
        raise SegueError("this text does not look like English, the only language that the model knows")
