"""Lesson 2: readings of a response drawn from the posterior, and the ELBO's terms for each (equation 7)."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.errors import SegueError
from pipeline.generator.latents import carry
from pipeline.generator.model import NEVER, Generator
from pipeline.generator.models import Models
from pipeline.generator.objective import terms
from pipeline.generator.tokens import Tokens
from pipeline.knowledge.answers import read
from pipeline.text.language import require_english
from pipeline.training.examples import LONGEST_RESPONSE, Spelt, collate
from pipeline.turns import Segment, Turn

DRAWS = 12


@dataclass(frozen=True)
class Gap:
    """A place between two words, where a boundary may fall."""

    after: str
    logit: float  # the posterior's

    @property
    def posterior(self) -> float:
        return float(expit(self.logit))


@dataclass(frozen=True)
class Draw:
    """One sample of M and Z. The tuples have a value for each gap, and the terms are in nats."""

    segments: tuple[Segment, ...]
    noise: tuple[float, ...]  # the difference of two Gumbel variables
    prior: tuple[float, ...]  # it depends on the modules drawn
    likelihood: float
    module_kl: float
    boundary_kl: float

    @property
    def elbo(self) -> float:
        return self.likelihood - self.module_kl - self.boundary_kl


@dataclass(frozen=True)
class Latents:
    text: str
    gaps: tuple[Gap, ...]
    draws: tuple[Draw, ...]

    @property
    def elbo(self) -> float:
        return fmean(draw.elbo for draw in self.draws)

    def relaxed(self, draw: int, temperature: float) -> list[float]:
        """The soft boundaries of one draw. The hard ones are those above a half."""
        logits = np.array([gap.logit for gap in self.gaps])
        return relax(logits, np.array(self.draws[draw].noise), temperature).tolist()


def relax(
    logits: NDArray[np.float64] | float, noise: NDArray[np.float64], temperature: float
) -> NDArray[np.float64]:
    """Gumbel-Softmax over (no, yes), as its weight on yes."""
    return expit((logits + noise) / temperature)


def soft_samples(gap: Gap, temperature: float, count: int = 2000) -> list[float]:
    """Many soft boundaries at one gap, with the same noise at every temperature."""
    return relax(gap.logit, np.random.default_rng(0).logistic(size=count), temperature).tolist()


def latents_of(models: Models, turn: Turn) -> Latents:
    """With the context and plain modules only."""
    require_english(turn)
    (answer,) = read(models, [turn])
    return sample_latents(models.generator(), models.tokens, turn, answer.kind)


@torch.inference_mode()
def sample_latents(generator: Generator, tokens: Tokens, turn: Turn, answer: str | None = None) -> Latents:
    """Draw and score as training does, but with noise that belongs to this call."""
    text, spelling = turn.response, tokens.spell(turn.response)
    reply = (*spelling.ids, tokens.eos)
    if len(reply) > LONGEST_RESPONSE:
        raise SegueError(f"the response has {len(reply)} tokens, and this lesson takes {LONGEST_RESPONSE}")
    ends = [  # not inside a stand-in of several words, such as "up to" for ≤
        t
        for t, (start, following) in enumerate(pairwise(spelling.starts))
        if tokens.opens_word[reply[t + 1]] and start < following and text[following - 1].isspace()
    ]
    if not ends:
        raise SegueError("the response is one word, so it has no place for a boundary")
    boundary_logits, module_logits = generator.posterior(torch.tensor([reply]), torch.tensor([len(reply)]))
    logits = torch.full((len(reply),), NEVER)
    logits[ends] = boundary_logits[0, ends]

    rng = np.random.default_rng(0)
    noise = torch.from_numpy(rng.logistic(size=(DRAWS, len(reply))))
    boundaries = (logits + noise > 0).float()
    choices = (module_logits + torch.from_numpy(rng.gumbel(size=(DRAWS, *module_logits.shape[1:])))).argmax(
        -1
    )
    modules = carry(boundaries, F.one_hot(choices, module_logits.shape[-1]).float()).argmax(-1)

    source = tokens.source(turn.knowledge, turn.context, answer)
    drawn = [
        Spelt(source, reply, tuple(m), tuple(z))
        for m, z in zip(boundaries.tolist(), modules.tolist(), strict=True)
    ]
    distinct = list(dict.fromkeys(drawn))
    batch = collate(distinct, generator.encode([source]).rows([0] * len(distinct)), tokens)
    as_given = torch.zeros(len(distinct), dtype=torch.bool)
    parts = terms(generator, batch, as_given, temperature=1.0)
    one_hot = F.one_hot(batch.modules, len(generator.module_names)).float()
    prior = generator.force(batch.encoded, batch.reply, batch.boundaries, one_hot, None).boundary_logits

    def draw(spelt: Spelt, own_noise: list[float]) -> Draw:
        row = distinct.index(spelt)
        firsts = [0, *(t + 1 for t in ends if spelt.boundaries[t])]
        spans = pairwise([*(spelling.starts[t] for t in firsts), len(text)])
        names = (generator.module_names[spelt.modules[t]] for t in firsts)
        return Draw(
            tuple(Segment(*span, name) for span, name in zip(spans, names, strict=True)),
            tuple(own_noise),
            tuple(prior[row, ends].sigmoid().tolist()),
            *(float(term[row]) for term in (parts.likelihood, parts.module_kl, parts.boundary_kl)),
        )

    words = (text[a:b].strip() for a, b in pairwise([0, *(spelling.starts[t + 1] for t in ends)]))
    gaps = tuple(map(Gap, words, logits[ends].tolist()))
    return Latents(text, gaps, tuple(map(draw, drawn, noise[:, ends].tolist())))
