"""`segue download`: fetch every pretrained model, after which nothing needs the network."""

import argparse

from pipeline.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("download", help="fetch every model now, so as to work without a network")
    parser.set_defaults(run=run)


def run(_: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.pretrained import hub
    from pipeline.pretrained.downloads import fetch

    for model in (*hub.SERVING, hub.ROBERTA):
        with Bars() as bars:
            fetch([model], bars)
        print(f"{model.name}: {model.folder()}")
