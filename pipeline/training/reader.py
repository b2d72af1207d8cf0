"""Training the entailment model, as the reader and as the checker at once."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save

from pipeline.generator.models import Models
from pipeline.knowledge.answers import COMMITTING, POOLS, question, read
from pipeline.knowledge.entailment import FOLDER, Calibration, entailment
from pipeline.knowledge.entailment_model import Network, Published
from pipeline.knowledge.entailment_sources import source
from pipeline.knowledge.findings import ANSWERS, CHAT, DETAIL, NO, UNKNOWN, YES, Answer
from pipeline.pretrained.hub import ENTAILMENT
from pipeline.store.cache import entry
from pipeline.store.cards import WEIGHTS, Card
from pipeline.store.files import write_whole
from pipeline.text.sentences import sentences
from pipeline.training import answers
from pipeline.training.checker import calibrate_checker, checker_lessons
from pipeline.training.corpora import Corpora
from pipeline.training.grades import graded
from pipeline.training.support.lessons import Contrast, Lesson, learn, temperature
from pipeline.training.support.sense import contrasts
from pipeline.turns import Turn

_EASY = {CHAT: 0.5, DETAIL: 0.6}
WRONG_AT_MOST = 3.0  # percent of the yes, no and unknown turns of each dev set
DATA = [
    "answers (model-written)",
    "claims with their verdicts (model-written), and the replies of answers corrupted by rule",
    "FAQs of DSTC9 (Kim and others, 2020)",
    "BoolQ (Clark and others, 2019)",
    "BEGIN, part of dev (Dziri and others, 2022)",
    "Wizard of Wikipedia (Dinan and others, 2019)",
    "the generator's own replies, with model-labelled grades",
]


def _varied(turn: Turn, rng: random.Random) -> Turn:
    """As it may be served: in the selector's order, or typed in haste."""
    if rng.random() < 0.15 and turn.knowledge and "?" not in " ".join(turn.knowledge):
        texts = sentences(turn.knowledge)
        turn = replace(turn, knowledge=(texts.pop(rng.randrange(len(texts))), *texts))
    if rng.random() < 0.12:
        turn = replace(turn, context=(*turn.context[:-1], turn.context[-1].lower().rstrip("?.")))
    return turn


@dataclass(frozen=True)
class Round:
    rate: float
    shares: Mapping[str, float]  # of each part of `answers`
    checking: float = 1.0  # the share of the checker's lessons
    sense: Sequence[str] = ()  # the files of graded replies
    most_pools: int | None = None

    def lessons(self, models: Models, corpora: Corpora, rng: random.Random) -> list[Lesson | Contrast]:
        found = reader_lessons(models, corpora, self.shares, rng)
        checking = checker_lessons(models, corpora, rng) if self.checking else []
        found += rng.sample(checking, round(self.checking * len(checking)))
        return [*found, *contrasts(models, graded(*self.sense)[: self.most_pools], rng)]


_EARLY = dict.fromkeys(("general", "hard", "service", "questions"), 0.45)
ROUNDS = (
    Round(1e-3, _EARLY, checking=0),
    Round(9e-4, _EARLY),
    Round(7e-4, _EARLY),
    Round(8e-4, {"general": 0.3, "hard": 0.3, "strict": 0.6, "simple": 0.6}, 0.25, ["early"]),
    Round(9e-4, {"steps": 2, "fit1": 0.7, "general": 0.1}, 0.35),
    Round(8e-4, {"steps": 0.15}, 0.08, ["round1"]),
    Round(8e-4, {"audience": 0.8}, 0.12, ["round2"]),
    # The rounds above cost the reader and the checker several points, which these win back.
    Round(
        6e-4, {"steps": 0.5, "general": 0.15, "hard": 0.2, "direct": 0.7, "questions": 0.15}, 0.85, ["aside"]
    ),
    Round(
        4e-4,
        {"steps": 0.5, "general": 0.1, "hard": 0.15, "direct": 0.3, "audience": 0.25},
        0.7,
        ["round3"],
        1_000,
    ),
)


def reader_lessons(
    models: Models, corpora: Corpora, shares: Mapping[str, float], rng: random.Random
) -> list[Lesson]:
    """One round's. Details and chat are soon learned, so fewer are drawn."""

    def lesson(turn: Turn, *kinds: str) -> Lesson:
        pair = question(source(models, turn.knowledge), turn.context)
        assert pair, "every turn of these sets has a context"
        return Lesson(pair, kinds or [answers.answer_due(turn)])

    def short(name: str, words: int) -> list[Turn]:
        return [turn for turn in corpora.turns(name) if len(" ".join(turn.knowledge).split()) <= words]

    own = answers.turns("train")
    turns = [
        turn
        for turn in own
        if rng.random() < shares.get(answers.part(turn), 0) * _EASY.get(answers.answer_due(turn), 1)
    ]
    turns += rng.sample(corpora.turns("faq/train"), 250)
    remarks = [t for t in short("wizard/train", 40) if t.knowledge and t.context and "?" not in t.context[-1]]
    return [
        *(lesson(_varied(turn, rng)) for turn in turns),
        *(lesson(turn) for turn in rng.sample(short("boolq/train", 80), 120)),
        *(lesson(turn, CHAT, DETAIL) for turn in rng.sample(remarks, 50)),
        *(
            lesson(replace(turn, knowledge=()), CHAT if answers.answer_due(turn) == CHAT else UNKNOWN)
            for turn in rng.sample([turn for turn in own if turn.extra["kind"] != "wrong"], 80)
        ),
    ]


def tally(turns: Sequence[Turn], found: Sequence[Answer]) -> tuple[list[bool], list[bool]]:
    """Whether each answer is right; and for each yes, no or unknown turn, whether it commits wrongly.

    An unsure reader has the fact stated, which is right for a detail or for chat.
    """
    pool = {kind: pool for pool in POOLS for kind in pool}
    rows = [(answers.answer_due(t), a.kind if a.sure else DETAIL) for t, a in zip(turns, found, strict=True)]
    right = [said in pool[due] for due, said in rows]
    closed = [(due, said) for due, said in rows if due in (YES, NO, UNKNOWN)]
    return right, [said in COMMITTING and said not in pool[due] for due, said in closed]


def calibrate_reader(models: Models, corpora: Corpora) -> dict[str, float]:
    """Sets the served model's calibration, and returns its scores on dev."""
    model = entailment(models)
    sets = {"answers": answers.turns("dev"), "faq": corpora.turns("faq/dev")}
    turns = [turn for own in sets.values() for turn in own]
    asked = [(t, pair) for t in turns if (pair := question(source(models, t.knowledge), t.context))]
    logits, due = [model.logits(pair).kinds for _, pair in asked], [[answers.answer_due(t)] for t, _ in asked]
    model.calibration.kind_temperature = temperature(logits, ANSWERS, due)
    for percent in range(60, 95):
        model.calibration.sure_from = percent / 100
        scores = {
            f"{name} {measure}": round(100 * sum(values) / len(values), 1)
            for name, own in sets.items()
            for measure, values in zip(("right", "wrong"), tally(own, read(models, own)), strict=True)
        }
        if all(scores[f"{name} wrong"] <= WRONG_AT_MOST for name in sets):
            break
    return scores


def finish(
    weights: dict[str, torch.Tensor], corpora: Corpora, folder: Path, command: str
) -> dict[str, float]:
    """Writes the weights, and calibrates them as they are served: rounded, on the fast path."""
    card = partial(Card.of, "reader", ENTAILMENT, training_data=DATA, command=command, seed=corpora.seed)
    write_whole(
        folder / WEIGHTS, save({name: weight.detach().half().cpu() for name, weight in weights.items()})
    )
    card(calibration=Calibration()).write(folder)
    model = entailment(models := Models(), folder)
    scores = calibrate_reader(models, corpora) | calibrate_checker(models, corpora)
    card(calibration=model.calibration, dev_scores=scores).write(folder)
    return scores


def train_reader(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    """The checker too, since they share their deltas."""
    torch.manual_seed(corpora.seed)
    models, base = Models(), ENTAILMENT.folder()
    network = Network(Published(base))
    resumes, stages = [], []
    for number, own in enumerate(ROUNDS):
        lessons = own.lessons(models, corpora, random.Random(seed := corpora.seed + number))
        resumes.append(entry("resume", seed, own.rate, [x.pairs for x in lessons]))
        report = partial(corpora.progress, f"Training the reader, round {number + 1} of {len(ROUNDS)}")
        learn(network, base, lessons, own.rate, seed, report, resumes[-1])
        stages.append({name: weight.detach().clone() for name, weight in network.learned().items()})
    steadied = {name: (stages[-2][name] + stages[-1][name]) / 2 for name in stages[-1]}
    scores = finish(steadied, corpora, out / FOLDER.name, command)
    for file in resumes:
        file.unlink(missing_ok=True)
    return scores
