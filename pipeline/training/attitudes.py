"""Training replies in which an attitude is joined to a fact.

People who give an opinion seldom state a fact in the same turn, and adapters trained on them alone lose it.
"""

import random
import tomllib
from functools import cache

from pipeline.training.examples import Example, capitalised
from pipeline.training.sheets import MATERIAL, Fact
from pipeline.turns import CONTEXT, PLAIN

_SHAPES = {
    "lead": 30,
    "lead verdict": 6,
    "lead aside": 3,
    "aside": 14,
    "verdict": 10,
    "about": 22,
    "about aside": 8,
}


@cache
def _wordings() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((MATERIAL / "attitudes.toml").read_text(encoding="utf-8"))


def with_attitude(fact: Fact, style: str, rng: random.Random) -> Example:
    """Every styled segment carries the attitude, and a bare fact is always plain."""
    pick = {part: rng.choice(wordings) for part, wordings in _wordings()[style].items()}
    shapes = {shape: weight for shape, weight in _SHAPES.items() if fact.topic or "about" not in shape}
    parts = rng.choices(list(shapes), list(shapes.values()))[0].split()

    statement = f"{pick['lead']} {fact.clause}" if "lead" in parts else capitalised(fact.clause)
    pieces = [(statement + ("," if "aside" in parts else "."), style if "lead" in parts else PLAIN)]
    if "aside" in parts:
        pieces.append((pick["aside"] + ".", style))
    if "verdict" in parts:
        pieces.append((pick["verdict"], style))
    if "about" in parts and fact.topic:
        pieces.insert(0, (pick["about"].replace("@", fact.topic), style))
    elif rng.random() < 0.15:  # so that the style can follow the context module
        pieces.insert(0, (rng.choice(_wordings()["neutral"]["opening"]), CONTEXT))
    return Example.joined(fact.turn, pieces)
