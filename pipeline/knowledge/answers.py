"""The reader: what kind of answer the knowledge gives to the user's latest words."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.knowledge.entailment import Floats, entailment
from pipeline.knowledge.entailment_inputs import Pair
from pipeline.knowledge.entailment_sources import Source, source
from pipeline.knowledge.findings import ANSWERS, CHAT, CORRECTION, DETAIL, NO, UNKNOWN, YES, Answer
from pipeline.text.questions import asks_openly
from pipeline.turns import Turn

# To take one kind for another of its pool does no harm, so a pool's probabilities are added up.
POOLS = ((YES,), (NO, CORRECTION), (UNKNOWN,), (DETAIL, CHAT))
COMMITTING = (YES, NO, CORRECTION)


def read(models: Models, turns: Sequence[Turn], kind: str | None = None) -> list[Answer]:
    """With `kind`, the reader is overruled, and only says how likely it finds that kind."""
    if kind is not None and kind not in ANSWERS:
        raise SegueError(f"there is no kind of answer '{kind}': choose from {', '.join(ANSWERS)}")
    found = [probabilities(models, turn) for turn in turns]
    if kind:
        return [Answer(kind, float(row[ANSWERS.index(kind)])) for row in found]
    return [decide(row, entailment(models).calibration.sure_from) for row in found]


def probabilities(models: Models, turn: Turn) -> Floats:
    """Of each of ANSWERS. With nothing said a detail is due, and with nothing known only chat or unknown."""
    model, known = entailment(models), source(models, turn.knowledge)
    if not (pair := question(known, turn.context)):
        return np.array([kind == (DETAIL if known.sentences else CHAT) for kind in ANSWERS], np.float32)
    found = softmax(model.logits(pair).kinds / model.calibration.kind_temperature)
    if known.sentences:
        if asks_openly(pair.text):  # it is no remark, and names no detail that could be missing
            mistaken = [ANSWERS.index(UNKNOWN), ANSWERS.index(CHAT)]
            found[ANSWERS.index(DETAIL)] += found[mistaken].sum()
            found[mistaken] = 0
        return found
    chat = found[ANSWERS.index(CHAT)]
    return np.array([{CHAT: chat, UNKNOWN: 1 - chat}.get(kind, 0) for kind in ANSWERS], np.float32)


def question(known: Source, context: Sequence[str]) -> Pair | None:
    """What the model reads: the latest utterance, after the two before it."""
    if not (said := [" ".join(utterance.split()) for utterance in context if utterance.strip()]):
        return None
    lead_in, latest = " ".join(said[-3:-1]), said[-1]
    return Pair(known.text(known.window(latest, lead_in)), lead_in, latest)


def decide(found: Floats, sure_from: float) -> Answer:
    of = dict(zip(ANSWERS, found.tolist(), strict=True))
    share, pool = max((sum(of[kind] for kind in pool), pool) for pool in POOLS)
    kind = max(pool, key=of.__getitem__)
    return Answer(kind, of[kind], share >= (sure_from if kind in COMMITTING else 0.5))
