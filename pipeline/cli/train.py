"""`segue train`: make the shipped checkpoints again from the public corpora."""

import argparse
import json
from pathlib import Path

from pipeline.cli import Commands
from pipeline.cli._progress import Bars

STAGES = (
    "general", "encyclopedic", "casual", "positive", "negative", "surprised", "formal", "empathetic",
    "playful", "reader", "selector", "words", "ranker", "judge", "surprise-judge",
)  # fmt: skip


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("train", help="train the shipped checkpoints again; resumes after a kill")
    parser.add_argument("stages", nargs="+", choices=STAGES, metavar="STAGE", help=", ".join(STAGES))
    parser.add_argument("--data", type=Path, required=True, help="the corpora's folder (docs/training.md)")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write checkpoints under")
    parser.add_argument("--seed", type=int, default=0)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.evaluation.judges import train_manner_judge, train_sentiment_judge
    from pipeline.training import recipes
    from pipeline.training.corpora import Corpora
    from pipeline.training.likely_words import train_likely_words
    from pipeline.training.ranker import train_ranker
    from pipeline.training.reader import train_reader
    from pipeline.training.selector import train_selector

    others = {
        "reader": train_reader,
        "selector": train_selector,
        "words": train_likely_words,
        "ranker": train_ranker,
        "judge": train_sentiment_judge,
        "surprise-judge": train_manner_judge,  # of formal, empathetic and playful too
    }
    for stage in arguments.stages:
        command = f"segue train {stage} --data DATA --out checkpoints --seed {arguments.seed}"
        with Bars() as bars:
            corpora = Corpora(arguments.data, seed=arguments.seed, progress=bars)
            if stage in others:
                scores = others[stage](corpora, arguments.out, command)
            else:
                scores = recipes.train(stage, corpora, arguments.out, command).card().fields()["dev_scores"]
        print(stage, json.dumps(scores), flush=True)
