"""`segue download`: fetch and check the pretrained models, after which nothing needs the network."""

import argparse
from contextlib import suppress

from pipeline.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("download", help="fetch the models now, so as to work without a network")
    parser.add_argument("--all", action="store_true", help="BART too, though no checkpoint here needs it")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.pretrained import hub
    from pipeline.pretrained.downloads import fetch

    for model in hub.MODELS.values():
        if model is not hub.BART or arguments.all or model.name in _bases():
            with Bars() as bars:
                fetch([model], bars, thorough=True)
            print(f"{model.name}: {model.folder()}")


def _bases() -> set[str | None]:
    """What the shipped and the taught checkpoints were trained on."""
    from pipeline.store import paths
    from pipeline.store.cards import CARD, Card

    found = set()
    for card in (*paths.SHIPPED.rglob(CARD), *(paths.data_dir() / "checkpoints").rglob(CARD)):
        with suppress(OSError, ValueError):  # a damaged checkpoint is reported where it is used
            found.add(Card.model_validate_json(card.read_bytes()).base_model)
    return found
