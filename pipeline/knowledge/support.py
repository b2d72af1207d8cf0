"""The checker: whether the knowledge supports what a response says. docs/support.md has the method.

The model reads sentences, never segments, and remembers them. So dividing a response anew costs no pass.
"""

import math
from collections.abc import Sequence
from statistics import geometric_mean

import numpy as np
from scipy.special import expit, logit, softmax

from pipeline.generator.models import Models
from pipeline.knowledge.entailment import Entailment, Floats, entailment
from pipeline.knowledge.entailment_inputs import Pair
from pipeline.knowledge.entailment_sources import Source, source
from pipeline.knowledge.findings import CONTRADICTED, SUPPORTED, VERDICTS, Checked, Support
from pipeline.knowledge.support_claims import Claim, claims
from pipeline.text.words import similarity
from pipeline.turns import Segment, Turn

FINE, FAULTS = [0, 3], [1, 2]  # in VERDICTS: supported and no claim; contradicted and not in the knowledge
EVEN, STEEPNESS, SURENESS = 0.25, 2, 24  # of faithfulness; chosen on dev
AHEAD = 24  # responses; fewer than `source` keeps
Part = tuple[Claim, str, Floats]  # a segment's text within one sentence, and the probabilities of VERDICTS


def check(models: Models, responses: Sequence[tuple[Turn, Sequence[Segment]]]) -> list[Checked]:
    """The text is each turn's `response`. Only where the segments stand is read, and not their modules."""
    checked = []
    for start in range(0, len(responses), AHEAD):
        some = responses[start : start + AHEAD]
        read_ahead(models, [turn for turn, _ in some])
        checked += [_check(models, turn, segments) for turn, segments in some]
    return checked


def read_ahead(models: Models, turns: Sequence[Turn]) -> None:
    """Reads these responses' sentences together, which is quicker, so that checking them costs no pass."""
    if pairs := [pair for turn in dict.fromkeys(turns) for pair in _pairs(models, turn)]:
        entailment(models).together(pairs)


def foresee(models: Models, turn: Turn, whole: bool) -> None:
    """The same in the background. Unless the response is `whole`, its last sentence is still to grow."""
    entailment(models).foresee(_pairs(models, turn)[: None if whole else -1])


def _pairs(models: Models, turn: Turn) -> list[Pair]:
    if not any(turn.knowledge) or not (known := source(models, turn.knowledge)).sentences:
        return []
    return [claim.pair for claim in claims(known, turn)]


def _check(models: Models, turn: Turn, segments: Sequence[Segment]) -> Checked:
    if not any(turn.knowledge) or not (known := source(models, turn.knowledge)).sentences:
        return Checked()
    model = entailment(models)
    found = list(claims(known, turn))
    parts: list[list[Part]] = [[] for _ in segments]
    for claim in found:
        for i, part in _parts(model, claim, segments).items():
            parts[i].append(part)
    rows = [verdicts(model, claim) for claim in found]
    contradiction = 1 - math.prod((1 - float(row[1]) for row in rows), start=1.0)
    sense = math.prod((float(expit(model.logits(claim.pair).sense)) for claim in found), start=1.0)
    supports = tuple(_support(known, own) for own in parts)
    return Checked(supports, _faithfulness(model, known, found, rows), contradiction, sense)


def verdicts(model: Entailment, claim: Claim) -> Floats:
    return softmax(model.logits(claim.pair).verdicts / model.calibration.verdict_temperature)


def _faithfulness(model: Entailment, known: Source, found: Sequence[Claim], rows: Sequence[Floats]) -> float:
    """The sentences' verdicts decide the side of 0.5. The words, supported and shared, order each side.

    Doubts are averaged, or length alone would sink a response. A sure contradiction is never averaged away.
    """
    if not found:
        return 1.0
    fine = geometric_mean(min(max(float(row[FINE].sum()), 1e-4), 1 - 1e-4) for row in rows)
    words = np.concatenate([model.logits(claim.pair).words for claim in found])
    supported = float(softmax(words, -1)[:, 0].sum()) / max(len(words), 1)
    shared = similarity(" ".join(claim.pair.text for claim in found), known.vocabulary)
    side = float(expit(STEEPNESS * (logit(fine) - logit(EVEN))))
    return min(side / 2 + (supported + shared) / 4, *(1 - float(row[1]) ** SURENESS for row in rows))


def _parts(model: Entailment, claim: Claim, segments: Sequence[Segment]) -> dict[int, Part]:
    """The sentence's verdict says how likely a fault is, and its words' say in which segment it lies."""
    logits, whole = model.logits(claim.pair), verdicts(model, claim)
    texts, own = {}, {}
    for i, segment in enumerate(segments):
        start, end = max(segment.start - claim.start, 0), segment.end - claim.start
        if segment.start < claim.end and (inside := (start < logits.ends) & (logits.ends <= end)).any():
            texts[i], own[i] = claim.pair.text[start:end], softmax(logits.words[inside].mean(0).astype(float))
    if len(own) < 2:
        return {i: (claim, texts[i], whole) for i in own}
    worst = np.max(list(own.values()), 0)[FAULTS]
    for found in own.values():
        found[FAULTS] *= whole[FAULTS] / worst
        found[FINE] *= max(1 - found[FAULTS].sum(), 0) / found[FINE].sum()
    return {i: (claim, texts[i], own[i]) for i in own}


def _support(known: Source, parts: Sequence[Part]) -> Support:
    """One false sentence makes a segment false, and it makes no claim only if none of its sentences does."""
    rows = np.array([found for _, _, found in parts], float).reshape(-1, len(VERDICTS))
    fine, contradicted, no_claim = rows[:, FINE].sum(1).prod(), 1 - (1 - rows[:, 1]).prod(), rows[:, 3].prod()
    found = np.clip([fine - no_claim, contradicted, 1 - fine - contradicted, no_claim], 0, 1)
    best = max(FINE if fine >= 0.5 else FAULTS, key=found.__getitem__)
    if VERDICTS[best] not in (SUPPORTED, CONTRADICTED):
        return Support(VERDICTS[best], float(found[best]))
    claim, text, _ = parts[int(rows[:, best].argmax())]
    closeness = known.closeness(claim.pair.text, claim.pair.lead_in, text)
    return Support(
        VERDICTS[best], float(found[best]), known.sentences[max(claim.window, key=closeness.__getitem__)]
    )
