"""Model-written examples to try teaching with."""

import tomllib
from pathlib import Path

from pipeline.turns import Turn

SAMPLES = {"pirate": "style", "apologetic": "style", "chatty": "structure", "terse": "structure"}


def sample_turns(name: str) -> tuple[Turn, ...]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["turns"]
    return tuple(Turn((r["context"],), (r["knowledge"],), r[name], str(i)) for i, r in enumerate(rows, 1))
