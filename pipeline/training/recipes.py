"""How each shipped structure and style is made. docs/training.md gives the order."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeVar

import torch

from pipeline.generator import checkpoints
from pipeline.generator.checkpoints import Checkpoint, Kind
from pipeline.generator.families import FLAN
from pipeline.generator.model import Generator, Structure, Style
from pipeline.pretrained.hub import SENTIMENT
from pipeline.text.words import vocabulary
from pipeline.training import answers, grades, preference, questions
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import PLAIN, Turn

WIZARD = "Wizard of Wikipedia (Dinan et al., 2019)"
INTERNET = "Wizard of the Internet (Komeili et al., 2022)"
TOPICAL = "Topical-Chat (Gopalakrishnan et al., 2019)"
CMU = "CMU_DoG (Zhou, Prabhumoye and Black, 2018)"
FAQ = "FAQs of DSTC9, track 1 (Kim et al., 2020)"
ANSWERS = "answers, a model-written corpus"

Item = TypeVar("Item")
Passes = list[tuple[list[Example], Settings]]


@dataclass(frozen=True)
class Recipe:
    description: str
    parent: str | None = "general"  # the structure that it starts from, or that a style is trained under
    sources: tuple[str, ...] = (ANSWERS,)


STRUCTURES = {
    "general": Recipe("Answers and mixed conversation", None, (ANSWERS, FAQ, WIZARD, INTERNET, TOPICAL)),
    "encyclopedic": Recipe("Factual replies, as in Wizard of Wikipedia", sources=(WIZARD, ANSWERS)),
    "casual": Recipe("Short, chatty replies, as in CMU_DoG", sources=(CMU, ANSWERS)),
}
STYLES = {
    "positive": Recipe("Pleased with the fact"),
    "negative": Recipe("Displeased with the fact"),
    "surprised": Recipe("Surprised by the fact"),
    "formal": Recipe("Courteous and official"),
    "empathetic": Recipe("Attentive to how the user feels"),
    "playful": Recipe("Light, with a joke or an image"),
}
_FIRST = Settings(1.0, 1.2e-3, batch=30, warm_up=0.6, elbo_share=0.1, encoder=True, stop=0.67)
_SECOND = Settings(1.0, 7e-4, batch=30, warm_up=0.0, elbo_share=0.1)
_THIRD = replace(_SECOND, rate=6e-4)
_FITTING = {  # later passes, by their part of `answers`
    "fit1": replace(_SECOND, rate=9e-4, decay=0.2, stop=0.11),
    "fit2": replace(_SECOND, rate=9e-4, decay=0.45, stop=0.735),
    "fit3": replace(_SECOND, rate=6e-4),
}
_WEAVING = {"woven": replace(_SECOND, rate=9e-4), "framed": replace(_SECOND, epochs=2.0, rate=9e-4)}
_PREFERRING = replace(_SECOND, rate=5e-4, batch=32)  # `general` ends with such passes on its graded samples
_TUNING = Settings(1.0, 2.5e-4, batch=24, warm_up=0.0, elbo_share=0.1)
MOST_ADDED = 3  # content words, in a reply that counts as simple


def passes(name: str, corpora: Corpora) -> Passes:
    """What a structure or a style learns from, and how."""
    rng = random.Random(f"{name} {corpora.seed}")
    parts: dict[str, list[Turn]] = {}
    for turn in answers.turns("train"):
        parts.setdefault(answers.part(turn), []).append(turn)
    simple, strict, service, framed = (parts[part] for part in ("simple", "strict", "service", "framed"))
    others = parts["general"] + parts["hard"] + service
    if name == "general":
        talk = corpora.dialogue("wizard/train", 200) + corpora.dialogue("wizard_internet/train", 60)
        talk += corpora.dialogue("topical_chat/train", 60)
        first = _answering(others, rng) + questions.faq(corpora, 250) + talk
        second = _answering(simple + _some(service, 120, rng), rng) + _close(_some(others, 900, rng), rng)
        planned = [(first, _FIRST), (second, _SECOND), (_answering(strict, rng), _THIRD)]
        planned += [(_answering(parts[part], rng), settings) for part, settings in _FITTING.items()]
        faq = questions.faq(corpora, 60)
        planned += [(_answering(parts[part], rng) + faq, settings) for part, settings in _WEAVING.items()]
    elif name == "encyclopedic":
        talk = corpora.dialogue("wizard/train", 150) + questions.faq(corpora, 40)
        talk += questions.written(_some([turn for turn in service if not turn.knowledge], 12, rng))
        talk += [example for example in questions.written(parts["fit4"]) if example.style == PLAIN]
        planned = [(talk + _best(800, rng), replace(_TUNING, rate=3e-4, batch=30))]
    elif name == "casual":
        talk = corpora.dialogue("cmu_dog/train", 450, factual=False) + questions.written(parts["chatty"])
        planned = [(talk + _best(500, rng), replace(_TUNING, rate=5e-4))]
    else:
        planned = [([own for own in questions.written(framed) if own.style == name], _TUNING)]
    return [(examples, replace(settings, seed=corpora.seed)) for examples, settings in planned]


def short(corpora: Corpora) -> Passes:
    """Enough to answer in every style, in minutes: what Segue and its plain base are compared on."""
    rng = random.Random(corpora.seed)
    turns = _some([turn for turn in answers.turns("train") if answers.part(turn) == "woven"], 420, rng)
    return [(_answering(turns, rng), replace(_FIRST, encoder=False, stop=1.0, seed=corpora.seed))]


def _ranked(name: str = grades.ROUNDS[-1]) -> list[preference.Ranking]:
    return list(preference.rankings(grades.graded(name)))


def _best(most: int, rng: random.Random) -> list[Example]:
    """Of the generator's own replies, so that further training does not undo what their grades taught."""
    return _some([best for (best, quality), *_ in _ranked() if quality > grades.GOOD], most, rng)


def _close(turns: Sequence[Turn], rng: random.Random) -> list[Example]:
    """Their replies that add few words to what they were given."""

    def added(turn: Turn) -> int:
        return len(vocabulary([turn.response]) - vocabulary(turn.knowledge + turn.context))

    return [example for example in _answering(turns, rng) if added(example.turn) <= MOST_ADDED]


def _answering(turns: Sequence[Turn], rng: random.Random) -> list[Example]:
    """All the turns' replies, and a few that commit to nothing or follow a plan."""
    examples = questions.written(turns)
    unsure = questions.uncommitted(questions.written(_some(turns, len(turns) // 12, rng)))
    return examples + unsure + _some(questions.planned(examples, rng), len(turns) // 12, rng)


def train(name: str, corpora: Corpora, out: Path, command: str) -> Checkpoint:
    """Train into `out`, starting from what is there, or else from what is shipped.

    `general` and all the styles learn together, from the base model. A style's own stage trains it further.
    """
    torch.manual_seed(corpora.seed)
    base, root = FLAN.base(), out / FLAN.subfolder
    structure, styles = Structure(base), {style: Style(base) for style in STYLES}
    parts: dict[str, Structure | Style] = {name if name in STRUCTURES else "general": structure, **styles}
    if name != "general":
        for own, part in {"general": structure, **styles}.items():
            _latest(own, root).load_into(part)
        parts = {name: parts[name]}

    generator = Generator(structure.applied_to(base), structure, styles)
    trainer = Trainer(generator, list(parts.values()), FLAN.tokens(), True, corpora.progress)
    planned, dev = passes(name, corpora), questions.written(answers.turns("dev")[::3])
    for examples, settings in planned:
        trainer.fit(examples, settings)
    made = [{"examples": len(own), **asdict(settings)} for own, settings in planned]
    for samples in grades.ROUNDS if name == "general" else ():
        ranked, settings = _ranked(samples), replace(_PREFERRING, seed=corpora.seed)
        preference.prefer(trainer, ranked, settings)
        made.append({"graded pools": len(ranked), **asdict(settings)})
    run = {"passes": made, "command": command, "dev_scores": trainer.score(dev)}
    for own, part in parts.items():
        recipe = (STRUCTURES | STYLES)[own]
        card = {"description": recipe.description, "parent": recipe.parent, "training_data": recipe.sources}
        labelled = (
            {"classifier": {"model": SENTIMENT.name, "label": own}} if own in ("positive", "negative") else {}
        )
        checkpoints.write(root, _kind(own), own, part.state_dict(), {**card, **labelled, **run}, FLAN.model)
    return _latest(name, root)


def _kind(name: str) -> Kind:
    return "structure" if name in STRUCTURES else "style"


def _latest(name: str, root: Path) -> Checkpoint:
    own = Checkpoint(_kind(name), name, root / f"{_kind(name)}s" / name)
    return own if own.folder.exists() else checkpoints.find(_kind(name), name, FLAN)


def _some(items: Sequence[Item], most: int, rng: random.Random) -> list[Item]:
    return rng.sample(items, min(most, len(items)))
