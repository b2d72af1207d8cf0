"""`segue grammar`: parse and generate Dutch, and train, score and time the grammar."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.store.files import write_whole
from pipeline.store.paths import SHIPPED

if TYPE_CHECKING:
    from pipeline.grammar.formalism.treebank import Example

_TREEBANK = "Alpino XML trees: a tar archive or a folder"


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("grammar", help="parse and generate Dutch with one reversible grammar")
    actions = group.add_subparsers(metavar="ACTION", required=True)

    def action(run: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        parser = actions.add_parser(run.__name__, help=summary, description=summary)
        parser.set_defaults(run=run)
        if run is not train:
            parser.add_argument("--checkpoint", type=Path, default=SHIPPED / "dutch", metavar="FOLDER")
            parser.add_argument("--json", action="store_true", help="print JSON")
        if run in (parse, generate, evaluate):
            models = ("reversible", "parsing", "generation")
            parser.add_argument("--model", choices=models, default=models[0], help="the data it learned from")
        if run in (parse, generate):
            parser.add_argument("sentence", help="raw Dutch text")
            parser.add_argument("--top", type=_positive, metavar="N", help="default: 5, or all with --json")
        return parser

    action(parse, "list the readings of a sentence")
    parser = action(generate, "list the sentences that a reading of a sentence generates")
    parser.add_argument("--reading", type=_positive, default=1, metavar="N", help="default: 1, the best")
    parser.add_argument(
        "--set", type=_change, action="append", default=[], metavar="LEMMA=VALUE",
        help="first change the logical form: singular, plural, present or past",
    )  # fmt: skip
    action(pairs, "count the minimal pairs whose bad sentence is refused")
    parser = action(evaluate, "score parsing and generation on a treebank")
    parser.add_argument("treebank", type=Path, help=_TREEBANK)
    parser.add_argument("--max-words", type=_positive, metavar="N", help="punctuation aside")
    parser = action(bench, "time parsing and generation")
    parser.add_argument("treebank", type=Path, nargs="?", help=f"{_TREEBANK} (default: the page's examples)")
    parser.add_argument("--max-words", type=_positive, default=15, metavar="N", help="default: 15")
    parser = action(train, "induce a grammar from a treebank and train its rankers")
    parser.add_argument("treebank", type=Path, help=_TREEBANK)
    parser.add_argument("--dev", type=Path, required=True, help="a treebank for the card's scores")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser = action(experiment, "compare the reversible ranker with the directional ones")
    parser.add_argument("train", type=Path, help="the treebank that the checkpoint was trained on")
    parser.add_argument("test", type=Path, help=_TREEBANK)
    parser.add_argument("--out", type=Path, metavar="FILE", help="also write the results as JSON")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not '{text}'")
    return int(text)


def _change(text: str) -> tuple[str, str]:
    lemma, _, value = text.partition("=")
    if not lemma or not value:
        raise argparse.ArgumentTypeError(f"expected LEMMA=VALUE, such as man=plural, not '{text}'")
    return lemma, value


def _examples(arguments: argparse.Namespace) -> list["Example"]:
    from pipeline.grammar.formalism.treebank import read_treebank

    limit = arguments.max_words
    examples = [e for e in read_treebank(arguments.treebank) if not limit or len(e.tokens) <= limit]
    if not examples:
        raise SegueError(f"{arguments.treebank} has no sentence of up to {limit} words")
    return examples


def parse(arguments: argparse.Namespace) -> None:
    from pipeline.grammar.dutch import Dutch, checked_tokens, subject_note

    checked_tokens(arguments.sentence)
    readings = Dutch.load(arguments.checkpoint).parse(arguments.sentence, arguments.model)
    if arguments.json:
        rows = [
            {"probability": r.probability, "triples": r.triples, "fragments": not r.derivation.complete}
            for r in readings[: arguments.top]
        ]
        print(json.dumps({"readings": rows}))
        return
    if not readings[0].derivation.complete:
        print("No full parse. These are the best fragments, joined by 'dp'.")
    for number, reading in enumerate(readings[: arguments.top or 5], 1):
        print(f"Reading {number} of {len(readings)}: {reading.probability:.1%}")
        for head, relation, dependent in reading.triples:
            print(f"  {head} -{relation}-> {dependent}")
    if note := subject_note(readings):
        print(note)


def generate(arguments: argparse.Namespace) -> None:
    from pipeline.grammar.dutch import Dutch, checked_tokens

    checked_tokens(arguments.sentence)
    dutch = Dutch.load(arguments.checkpoint)
    readings = dutch.parse(arguments.sentence, arguments.model)
    if arguments.reading > len(readings):
        raise SegueError(f"there is no reading {arguments.reading}; the sentence has {len(readings)}")
    meaning = dutch.edit(readings[arguments.reading - 1].logical_form, dict(arguments.set))
    sentences = dutch.generate(meaning, arguments.model, seeking=arguments.sentence)
    if arguments.json:
        rows = [
            {"probability": s.probability, "text": s.text, "fragments": not s.derivation.complete}
            for s in sentences[: arguments.top]
        ]
        print(json.dumps({"logical_form": str(meaning), "sentences": rows}))
        return
    print(meaning)
    for sentence in sentences[: arguments.top or 5]:
        note = "" if sentence.derivation.complete else "  (fragments)"
        print(f"{sentence.probability:7.1%}  {sentence.text}{note}")


def pairs(arguments: argparse.Namespace) -> None:
    from pipeline.grammar import Dutch
    from pipeline.grammar.study.pairs import judge_pairs, pairs_report

    result = judge_pairs(Dutch.load(arguments.checkpoint))
    print(json.dumps(result) if arguments.json else pairs_report(result))


def evaluate(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.grammar import Dutch
    from pipeline.grammar.study import evaluation

    examples = _examples(arguments)
    with Bars() as progress:
        result = evaluation.evaluate(Dutch.load(arguments.checkpoint), examples, arguments.model, progress)
    if arguments.json:
        print(json.dumps(asdict(result)))
        return
    print(f"{result.sentences} sentences, {arguments.model} model")
    print(
        f"Parsing:    concept accuracy {result.concept_accuracy:.1f}, coverage {result.parse_coverage:.1f}%"
    )
    print(f"Generation: GTM {result.gtm:.1f}, coverage {result.generation_coverage:.1f}%")


def bench(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.grammar import MAX_WORDS, Dutch
    from pipeline.grammar.examples import SHOWCASES
    from pipeline.grammar.study import evaluation

    arguments.max_words = min(arguments.max_words, MAX_WORDS)
    sentences = (
        [e.text for e in _examples(arguments)] if arguments.treebank else [s.sentence for s in SHOWCASES]
    )
    with Bars() as progress:
        result = evaluation.benchmark(Dutch.load(arguments.checkpoint), sentences, progress)
    if arguments.json:
        print(json.dumps(asdict(result)))
        return
    print(f"{result.sentences} sentences")
    for task, seconds in result.median_seconds.items():
        cpu, slowest = result.median_cpu_seconds[task], result.slowest_cpu_seconds[task]
        print(f"{task:>8}: median {seconds:.3f} s ({cpu:.3f} s of CPU; slowest {slowest:.2f} s of CPU)")
    print(f"The best reading generates its sentence: {result.round_trip:.1f}%", end=" ")
    print(f"({result.round_trip_unaided:.1f}% without seeking it)")


def train(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.grammar.study import training

    with Bars() as progress:
        training.train(arguments.treebank, arguments.dev, arguments.out, progress)
    print((arguments.out / "card.json").read_text(encoding="utf-8"), end="")


def experiment(arguments: argparse.Namespace) -> None:
    from pipeline.cli._progress import Bars
    from pipeline.grammar.study.experiment import run_experiment
    from pipeline.grammar.study.report import report

    if arguments.out and not arguments.out.parent.is_dir():
        raise SegueError(f"the folder {arguments.out.parent} does not exist")
    with Bars() as progress:
        results = run_experiment(arguments.train, arguments.test, arguments.checkpoint, progress)
    if arguments.out:
        write_whole(arguments.out, json.dumps(results, indent=1) + "\n")
    print(json.dumps(results) if arguments.json else report(results))
