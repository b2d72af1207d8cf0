"""Model-written examples to try teaching with, and the turns whose replies a user can rewrite."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.turns import Turn

SAMPLES = {"pirate": "style", "apologetic": "style", "chatty": "structure", "terse": "structure"}
# Addresses hold rewrites by their number here, so the order is fixed.
TO_REWRITE = tuple(
    Turn((question,), (fact,))
    for question, fact in (
        ("How tall is the lighthouse?", "The Skerry lighthouse is 41 metres tall."),
        ("Is the jacket waterproof?", "The Fenn jacket is waterproof and costs $80."),
        ("Is the museum open on Mondays?", "The city museum is closed on Mondays."),
        ("What do koalas eat?", "Koalas eat eucalyptus leaves and sleep for most of the day."),
        ("How much does the bike weigh?", "The Arden bike has seven gears."),
        ("When does the last train leave?", "The last train leaves at 11 pm from platform 2."),
        ("Does the hotel have a pool?", "The Linden Hotel has a heated pool on its roof."),
        ("Who wrote Dracula?", "Dracula was written by Bram Stoker and published in 1897."),
        ("Sydney is the capital of Australia, right?", "The capital of Australia is Canberra."),
        ("I had a banana for breakfast.", "Bananas are rich in potassium."),
        ("Who directed the film?", "The film Paper Moons runs for 95 minutes."),
        ("How much is a ticket?", "A ticket to the zoo costs 14 euros."),
    )
)


def rewritten(responses: Sequence[str]) -> tuple[Turn, ...]:
    """The turns of TO_REWRITE that have a response."""
    pairs = zip(TO_REWRITE, responses, strict=True)
    return tuple(replace(turn, response=text.strip()) for turn, text in pairs if text.strip())


def sample_turns(name: str) -> tuple[Turn, ...]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["turns"]
    return tuple(Turn((r["context"],), (r["knowledge"],), r[name], str(i)) for i, r in enumerate(rows, 1))
