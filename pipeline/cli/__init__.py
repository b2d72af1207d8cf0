"""The `segue` command.

Each module of this package adds its commands with `add_commands(commands)` and sets `run`, a function
of the parsed arguments. Modules import torch and the like inside `run`, so that `--help` is instant.
"""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn, TypeAlias

from pipeline import __version__
from pipeline.errors import SegueError

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


class Parser(argparse.ArgumentParser):
    """Reports a mistake in the arguments as one line, like every other mistake."""

    def error(self, message: str) -> NoReturn:
        raise SegueError(f"{message} (see '{self.prog} --help')")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a character that the console lacks is written as its code
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = Parser(prog="segue", description="See and steer how a dialogue model expresses what it knows.")
    parser.add_argument("--version", action="version", version=f"segue {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{__name__}.{module.name}").add_commands(commands)
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except (SegueError, OSError) as error:
        if isinstance(error, BrokenPipeError):  # as under `| head`; Python's last flush would complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        print(f"segue: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
