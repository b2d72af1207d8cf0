"""How each shipped structure and style is made. docs/training.md gives the order."""

import math
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from pipeline.generator import checkpoints
from pipeline.generator.bart import load_bart
from pipeline.generator.checkpoints import Checkpoint, Kind
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Tokens
from pipeline.knowledge.weak_labels import EVALUATIVE
from pipeline.pretrained.hub import BART, SENTIMENT
from pipeline.ranking.writing.faults import splices
from pipeline.text.measures import facts_kept, keeps_a_fact
from pipeline.text.words import vocabulary, words
from pipeline.training.attitudes import with_attitude
from pipeline.training.corpora import Corpora
from pipeline.training.examples import Example
from pipeline.training.sheets import plain_answer
from pipeline.training.trainer import Settings, Trainer

WIZARD = "Wizard of Wikipedia (Dinan et al., 2019)"
INTERNET = "Wizard of the Internet (Komeili et al., 2022)"
TOPICAL = "Topical-Chat (Gopalakrishnan et al., 2019)"
CMU = "CMU_DoG (Zhou, Prabhumoye and Black, 2018)"
SHEETS = "model-written practice fact sheets"
ATTITUDES = "model-written attitudes joined to facts"

COMPOSED_EXAMPLES = 2200
HUMAN_EXAMPLES = 250


@dataclass(frozen=True)
class Recipe:
    description: str
    parent: str | None  # the structure that it starts from, or that a style is trained under
    sources: tuple[str, ...]
    settings: Settings
    boundary_bias: float = 0.0  # brings the number of segments in a reply nearer to people's


STRUCTURES = {
    "general": Recipe(
        "Mixed conversation, before any fine-tuning", None, (INTERNET, TOPICAL, SHEETS), Settings(1.0, 1.2e-3)
    ),
    "encyclopedic": Recipe(
        "Long, fact-heavy replies, as in Wizard of Wikipedia",
        "general",
        (WIZARD, SHEETS),
        Settings(3.0, 1e-3),
        1.0,
    ),
    "casual": Recipe(
        "Short, chatty replies, as in CMU_DoG", "general", (CMU, SHEETS), Settings(1.0, 8e-4), 1.0
    ),
}
_STYLE = Settings(1.0, 2e-3, batch=12, warm_up=0.6, elbo_share=0.15)
FINISHING = {"structure": Settings(1.0, 4e-4, warm_up=0), "style": replace(_STYLE, rate=8e-4, warm_up=0)}
_OPINIONS = (ATTITUDES, WIZARD, INTERNET, TOPICAL, CMU, SHEETS)
STYLES = {
    "positive": Recipe("Pleased with the fact", "encyclopedic", _OPINIONS, _STYLE),
    "negative": Recipe("Displeased with the fact", "encyclopedic", _OPINIONS, _STYLE),
    "surprised": Recipe(
        "Surprised by the fact", "encyclopedic", (TOPICAL, ATTITUDES, WIZARD, SHEETS), _STYLE
    ),
}


def structure_examples(name: str, corpora: Corpora) -> tuple[list[Example], list[Example]]:
    """(train, dev)"""
    if name == "general":
        return corpora.general() + corpora.sheet_answers(), corpora.wizard("dev")
    if name == "encyclopedic":
        return corpora.wizard("train") + corpora.sheet_answers()[:300], corpora.wizard("dev")
    return corpora.cmu("train") + corpora.sheet_answers()[:150], corpora.cmu("dev")


def human_examples(name: str, corpora: Corpora) -> tuple[list[Example], float]:
    """People's turns that have the style and keep a fact, and the share of all turns that have the style."""
    everything = corpora.general() + corpora.wizard("train") + corpora.cmu("train")
    if name == "surprised":
        styled = [with_surprise_marked(example) for example in corpora.surprised()]
    else:
        styled = everything
    styled = [example for example in styled if any(segment.module == name for segment in example.segments)]
    factual = [example for example in styled if keeps_a_fact(example.turn.response, example.turn)]
    return factual, len(styled) / len(everything)


def with_surprise_marked(example: Example) -> Example:
    """In a turn that its speaker marked as surprised, a segment with a word of surprise has the style."""
    text = example.turn.response
    segments = tuple(
        replace(s, module="surprised") if EVALUATIVE["surprised"] & set(words(text[s.start : s.end])) else s
        for s in example.segments
    )
    return replace(example, segments=segments)


def composed_examples(name: str, corpora: Corpora) -> tuple[list[Example], list[Example]]:
    """(train, dev)"""
    rng = random.Random(f"{name} {corpora.seed}")
    sheet_facts = corpora.sheet_facts()
    facts = sheet_facts + rng.sample(corpora.wizard_facts("train"), COMPOSED_EXAMPLES - len(sheet_facts))
    dev_facts = corpora.wizard_facts("dev")[:96]
    return [with_attitude(f, name, rng) for f in facts], [with_attitude(f, name, rng) for f in dev_facts]


def finishing_examples(name: str, corpora: Corpora) -> list[Example]:
    """For a short last pass at a low rate, against the two commonest faults in the replies.

    One is an unfamiliar field read out as a familiar one. The other is a muddled paraphrase, so of people's
    turns only the faithful ones return.
    """
    rng = random.Random(f"finishing {name} {corpora.seed}")
    if name in STYLES:
        facts = corpora.unusual_facts()[:200] + rng.sample(corpora.wizard_facts("train"), 200)
        return [with_attitude(fact, name, rng) for fact in facts + corpora.sheet_facts()[:80]]
    if name != "encyclopedic":
        return []
    answers = [plain_answer(fact, rng) for fact in corpora.unusual_facts() + corpora.sheet_facts()[300:460]]
    return answers + [example for example in corpora.wizard("train") if is_faithful(example)]


def is_faithful(example: Example) -> bool:
    turn = example.turn
    heard = vocabulary(turn.knowledge + turn.context)
    inventive = len(vocabulary([turn.response]) - heard) > 3 or splices(turn.response, turn.knowledge) > 2
    return facts_kept(turn.response, turn) >= 4 and not inventive


def passes(name: str, corpora: Corpora) -> list[tuple[list[Example], Settings]]:
    """What a structure or a style learns from, and how: the main pass, and then any finishing pass."""
    if name in STRUCTURES:
        examples, recipe, finishing = structure_examples(name, corpora)[0], STRUCTURES[name], "structure"
    else:
        human = _some(human_examples(name, corpora)[0], HUMAN_EXAMPLES, corpora.seed)
        examples, recipe, finishing = composed_examples(name, corpora)[0] + human, STYLES[name], "style"
    planned = [(examples, recipe.settings), (finishing_examples(name, corpora), FINISHING[finishing])]
    return [(own, replace(settings, seed=corpora.seed)) for own, settings in planned if own]


def train(name: str, corpora: Corpora, out: Path, command: str) -> Checkpoint:
    """Train a structure or a style into `out`. Its parent is the one there, or else the shipped one."""
    recipe = (STRUCTURES | STYLES)[name]
    torch.manual_seed(corpora.seed)
    bart = load_bart(BART.folder())
    structure = Structure(bart.shape)
    if recipe.parent:
        own = Checkpoint("structure", recipe.parent, out / "structures" / recipe.parent)
        (own if own.folder.exists() else checkpoints.find("structure", recipe.parent)).load_into(structure)

    kind: Kind = "structure" if name in STRUCTURES else "style"
    card: dict[str, object] = {"description": recipe.description, "parent": recipe.parent}
    part: Structure | Style
    if kind == "structure":
        part, generator = structure, Generator(structure.applied_to(bart), structure, {})
        structure.boundary_bias.fill_(recipe.boundary_bias)
        dev = structure_examples(name, corpora)[1]
    else:
        part = Style(bart.shape)
        generator = Generator(structure.applied_to(bart), structure, {name: part})
        dev = composed_examples(name, corpora)[1]
        part.log_rate.fill_(math.log(human_examples(name, corpora)[1]))
        if name != "surprised":
            card["classifier"] = {"model": SENTIMENT.name, "label": name}

    trainer = Trainer(generator, part, Tokens(BART.folder()), corpora.cache, corpora.progress)
    (examples, settings), *finishing = planned = passes(name, corpora)
    for own_examples, own_settings in planned:
        trainer.fit(own_examples, own_settings)
    card |= {
        "training_data": recipe.sources,
        "examples": len(examples),
        "finishing_examples": sum(len(own) for own, _ in finishing),
        "command": command,
    }
    card |= {**asdict(settings), "dev_scores": trainer.score(dev)}
    return checkpoints.write(out, kind, name, part.state_dict(), card)


def _some(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    return random.Random(seed).sample(examples, min(most, len(examples)))
