"""`segue generate`: a reply to one turn, or to each turn of a file."""

import argparse
import json
import sys
from dataclasses import asdict, fields
from itertools import zip_longest
from pathlib import Path

from pipeline.cli import Commands
from pipeline.decoding.replies import DECODINGS, Controls, Reply, Request
from pipeline.errors import SegueError
from pipeline.knowledge.findings import ANSWERS, CONTRADICTED, NOT_IN_KNOWLEDGE
from pipeline.turns import PLAIN, Turn, read_turns


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("generate", help="write a reply")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="turns (docs/files.md)")
    parser.add_argument(
        "--knowledge", action="append", default=[], metavar="TEXT", help="a fact or an article"
    )
    parser.add_argument(
        "--knowledge-file", action="append", default=[], type=Path, metavar="FILE",
        help="a document to answer from; repeat it for several (docs/documents.md)",
    )  # fmt: skip
    parser.add_argument(
        "--context", action="append", default=[], metavar="TEXT", help="an utterance; repeat it, oldest first"
    )
    parser.add_argument("--style", default=PLAIN, metavar="NAME", help="plain, positive, negative, auto, ...")
    add_controls(parser)
    parser.add_argument("--answer", choices=ANSWERS, help="the kind of answer, whatever the reader finds")
    parser.add_argument(
        "--plan", default="", metavar="MODULES", help="in order, as in context,positive,negative"
    )
    parser.add_argument(
        "--regenerate", metavar="N:MODULE", help="then write again from segment N (from 1) with that module"
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each turn")
    parser.set_defaults(run=run)


def add_controls(parser: argparse.ArgumentParser) -> None:
    default = Controls()
    parser.add_argument("--float", action="store_true", help="run in float32, not on the int8 fast path")
    parser.add_argument("--structure", default=default.structure, metavar="NAME", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=default.seed, metavar="N")
    parser.add_argument(
        "--decoding", choices=DECODINGS, default=default.decoding, help="default: %(default)s"
    )
    parser.add_argument(
        "--strength", type=float, default=default.strength, help="of the style, from 0 to 1.5"
    )
    parser.add_argument(
        "--knowledge-bias",
        type=float,
        default=default.knowledge_bias,
        help="from -4 (chat) to 4 (only facts)",
    )


def controls_of(arguments: argparse.Namespace) -> Controls:
    return Controls(**{f.name: getattr(arguments, f.name) for f in fields(Controls) if f.name in arguments})


def run(arguments: argparse.Namespace) -> None:
    controls, turns = controls_of(arguments), _turns(arguments)
    number, _, module = (arguments.regenerate or "").partition(":")
    if arguments.regenerate and not (number.isdecimal() and module):
        raise SegueError("--regenerate takes a segment's number and a module, as in 2:negative")

    from tqdm import tqdm

    from pipeline.api import Segue
    from pipeline.arguments import documents_of
    from pipeline.text.language import require_english

    requests, documents = [], documents_of(arguments.knowledge_file)
    for turn in turns:  # every turn is checked before the first is answered
        try:
            requests.append(Request(turn, (arguments.style,), controls, documents=documents))
            require_english(turn)
        except SegueError as error:
            raise SegueError(f"turn {turn.id}: {error}" if arguments.file else str(error)) from error
    segue = Segue(fast=not arguments.float)
    for turn, request in zip(tqdm(turns, disable=len(turns) < 2 or None), requests, strict=True):
        (reply,) = segue.answer(request)
        record = {"id": turn.id}
        if module:
            record["before"] = reply.text
            reply = segue.regenerate(reply, int(number) - 1, module)
        print(json.dumps(record | _fields(reply)) if arguments.json else reply.text, flush=True)
        if not arguments.json:
            _warn(reply, record.get("before"), notes=not arguments.file)


def _turns(arguments: argparse.Namespace) -> list[Turn]:
    typed = Turn(tuple(arguments.context), tuple(arguments.knowledge), id="1")
    if arguments.file and (typed.context or typed.knowledge):
        raise SegueError("give a FILE or --knowledge and --context, not both")
    turns = read_turns(arguments.file) if arguments.file else [typed]
    said = any(text.strip() for turn in turns for text in turn.context + turn.knowledge)
    if not said and (arguments.file or not arguments.knowledge_file):
        raise SegueError(
            f"{arguments.file} has no context or knowledge column with any text in it"
            if arguments.file
            else "there is nothing to reply to: give a FILE, --knowledge, --knowledge-file or --context"
        )
    return turns


def _fields(reply: Reply) -> dict[str, object]:
    supports = [asdict(support) for support in reply.supports]
    return {
        "text": reply.text,
        "answer": reply.answer and asdict(reply.answer),
        "faithfulness": reply.faithfulness,
        **asdict(reply.shares),
        "segments": [
            asdict(segment) | {"support": own} for segment, own in zip_longest(reply.segments, supports)
        ],
        "unsupported": [{"start": start, "end": end} for start, end in reply.unsupported],
        "selected": reply.selection.selected,
        "citations": [
            {"text": s.text, "file": s.file or None, "place": s.place or None}
            for s in reply.selection.sentences
            if s.selected
        ],
        "notes": reply.notes,
    }


def _warn(reply: Reply, before: str | None, notes: bool) -> None:
    lines = [f"Before: {before}"] if before else []
    if reply.unsupported:
        found = ", ".join(reply.text[start:end] for start, end in reply.unsupported)
        lines.append(f"In neither the knowledge nor the conversation: {found}")
    for segment, support in zip(reply.segments, reply.supports, strict=False):
        if support.verdict in (CONTRADICTED, NOT_IN_KNOWLEDGE):
            lines.append(f"{support.verdict.capitalize()}: {reply.text[segment.start : segment.end].strip()}")
    cited = (", ".join(filter(None, (s.file, s.place))) for s in reply.selection.sentences if s.selected)
    lines += [f"Source: {source}" for source in dict.fromkeys(cited) if source]
    for line in [*lines, *(reply.notes if notes else ())]:
        print(line, file=sys.stderr)
