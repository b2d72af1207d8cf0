"""A colour for each module. They start from Okabe and Ito's colour-blind-safe set, and read on both themes.

Colour never stands alone: a segment also carries its module's name.
"""

import colorsys
import threading

from pipeline.turns import CONTEXT, PLAIN

GREY, BLUE, GREEN, VERMILION = "#8A919E", "#2F86C9", "#009E73", "#D55E00"
PURPLE, ORANGE, SKY = "#CC79A7", "#E69F00", "#56B4E9"
_SPARE = (ORANGE, "#8E6FD8", SKY, "#B8A800")
_SHIPPED = {CONTEXT: GREY, PLAIN: BLUE, "positive": GREEN, "negative": VERMILION, "surprised": PURPLE}
_GOLDEN_TURN = 0.381966

_given = dict(_SHIPPED)
_giving = threading.Lock()


def colour(module: str) -> str:
    """As "#RRGGBB". Any other name gets the next free colour, and keeps it while the server runs."""
    with _giving:
        if module not in _given:
            _given[module] = _spare(len(_given) - len(_SHIPPED))
        return _given[module]


def tint(module: str, opacity: float) -> str:
    """The module's colour, translucent, in the form that Plotly takes."""
    red, green, blue = bytes.fromhex(colour(module)[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _spare(number: int) -> str:
    if number < len(_SPARE):
        return _SPARE[number]
    channels = colorsys.hls_to_rgb(number * _GOLDEN_TURN % 1, 0.42 + 0.09 * (number % 3), 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
