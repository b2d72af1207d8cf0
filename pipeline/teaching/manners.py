"""What a style learns from a user's examples: those themselves, and their frames around other facts."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

from pipeline.knowledge.findings import CHAT, UNKNOWN
from pipeline.teaching.frames import SAID, Frame, frame_of, reframed
from pipeline.teaching.openings import parted, remark
from pipeline.teaching.practice import KINDS
from pipeline.text.sentences import sentence_spans
from pipeline.text.words import vocabulary
from pipeline.training.examples import Example
from pipeline.turns import CONTEXT, Turn

READINGS_EACH, FEWEST_READINGS, MOST_READINGS = 30, 300, 480
OWN_SHARE = 0.3  # of the readings, where half the examples or more have a frame


def taken_apart(turn: Turn, kind: str, style: str) -> tuple[Example | None, Frame | None]:
    """The example as a style can learn it, and its frame. `kind` is the answer that is due.

    A style's module sees only the knowledge, so what takes up the conversation is left out.
    """
    said = SAID.get(kind)
    if said == UNKNOWN:
        return None, Frame(text, "", UNKNOWN) if (text := remark(turn)) else None
    answer, rest = parted(turn, said) if said else ("", turn.response)
    known, asked = vocabulary(turn.knowledge), vocabulary(turn.context)
    pieces: list[tuple[str, str]] = []
    for sentence in (rest[start:end] for start, end in sentence_spans(rest)):
        used = vocabulary([sentence])
        if used & known or (not used & asked and (pieces or kind != CHAT)):
            pieces.append((sentence, style))
    if not pieces:
        return None, None
    example = Example.joined(turn, [(answer, CONTEXT)] * bool(answer) + pieces, kind)
    frame = frame_of(Example.joined(turn, pieces).turn)
    return example, frame and replace(frame, suits=said, answer=answer)


def readings(
    taught: Sequence[tuple[Turn, str]], style: str, effort: float, rng: random.Random
) -> list[Example]:
    """What training reads, repeats included, given each example with the kind of answer that is due."""
    parts = [taken_apart(turn, kind, style) for turn, kind in taught]
    examples, frames = [own for own, _ in parts if own], [frame for _, frame in parts if frame]
    total = effort * min(max(READINGS_EACH * len(taught), FEWEST_READINGS), MOST_READINGS)
    own_share = max(OWN_SHARE, 0.8 - len(frames) / len(taught))
    kinds: Sequence[str] = KINDS
    if not any(frame.suits is None for frame in frames):  # bare facts would dilute a style in the wording
        met = {SAID.get(example.answer or "") for example in examples} - {frame.suits for frame in frames}
        kinds = [kind for kind in KINDS if kind in SAID and SAID[kind] not in met]
    own = round(max(total * own_share, len(examples) * effort))
    repeated = list(islice(cycle(rng.sample(examples, len(examples))), own))
    return repeated + reframed(frames, style, round(total * (1 - own_share)), rng, kinds)
