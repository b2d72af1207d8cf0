"""What a result depends on: the checkpoints that it used, and the decoder, which a few replies stand for."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pipeline.decoding.replies import Controls, Request
from pipeline.evaluation.tables import Table
from pipeline.generator.families import FLAN
from pipeline.generator.models import Models
from pipeline.replying import shipped_ranker, write
from pipeline.store import cache
from pipeline.store.paths import SHIPPED
from pipeline.turns import CONTEXT, PLAIN, Turn

READER, SELECTOR, RANKER, PROBE = "reader", "selector", "ranker", "ranker/probe"

# One sentence each, so that the selector, which always embeds in int8, has no part in them.
_FERRY = Turn(("How many fit on the ferry?",), ("The Harlow ferry carries 240 passengers and 30 cars.",))
_MUSEUM = Turn(("Is the museum open on Mondays?",), ("The museum opens daily except Mondays, from 10 to 5.",))
_OTTERS = Turn(("I saw an otter today!",), ("Sea otters use stones to break open clams and crabs.",))
CANARIES = {
    "greedy": Request(_FERRY, (PLAIN,), Controls(decoding="greedy")),
    "sampled": Request(_OTTERS, (PLAIN,), Controls(decoding="sampled")),
    "ranked": Request(_MUSEUM, (PLAIN,)),
    "greedy, negative": Request(_MUSEUM, ("negative",), Controls(decoding="greedy")),
    "ranked, positive": Request(_OTTERS, ("positive",)),
}


def generator_parts(structure: str, styles: Iterable[str]) -> set[str]:
    root = FLAN.shipped.relative_to(SHIPPED).as_posix()
    return {f"{root}/structures/{structure}", *(f"{root}/styles/{s}" for s in {*styles} - {CONTEXT, PLAIN})}


def behind(request: Request) -> set[str]:
    """The checkpoints that its replies need, but for the selector, which only some knowledge does."""
    controls = request.controls
    ranking = {RANKER} if controls.decoding == "ranked" else set()
    return {READER} | ranking | generator_parts(controls.structure, (*request.styles, *controls.plan))


def digests(folders: Iterable[str]) -> dict[str, str]:
    """Of shipped checkpoints. A card only describes, except the reader's, which holds its calibration."""

    def files(folder: str) -> list[Path]:
        own = (file for file in sorted((SHIPPED / folder).glob("[!.]*")) if file.is_file())
        return [file for file in own if file.name != "card.json" or folder == READER]

    return {folder: cache.digest(*files(folder))[:10] for folder in sorted(folders)}


def canaries(models: Models, folders: Collection[str]) -> dict[str, str]:
    """The replies of the canaries that need no other checkpoints.

    They are written in float32, since int8 rounds differently from one processor to the next."""
    exact = models.in_float

    def reply(request: Request) -> str:
        *_, (last,) = write(exact, shipped_ranker(exact), request, drafts=False)
        return last.text

    return {
        name: exact.once(("canary", name), lambda request=request: reply(request))  # type: ignore[misc]
        for name, request in CANARIES.items()
        if behind(request) <= set(folders)
    }


def changed_weights(table: Table) -> list[str]:
    return _differing(table.checkpoints, digests(table.checkpoints))


def changed_replies(table: Table, models: Models) -> list[str]:
    return _differing(table.canaries, canaries(models, table.checkpoints))


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [name for name in now if now[name] != then.get(name)]
