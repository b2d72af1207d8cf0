"""Finding a style's remarks in a corpus, where the model's own replies lack it.

The classifier is asked only about what a speaker added to the knowledge. It is sure of most bare facts too,
and adapters trained on those learn topics.
"""

import random
from collections.abc import Sequence

from pipeline.knowledge.weak_labels import STYLED
from pipeline.pretrained.classifier import Classifier
from pipeline.teaching.frames import Frame, frame_of
from pipeline.teaching.openings import LONGEST_REMARK
from pipeline.text.sentences import sentences
from pipeline.text.words import unsupported, vocabulary, words
from pipeline.training.examples import Progress, tidy
from pipeline.turns import Turn

MOST_READ = 2_000
MOST_KEPT = 16  # more would each be read too seldom to be spelt rightly
_BATCH = 64


def proposals(turns: Sequence[Turn], rng: random.Random) -> list[Frame]:
    """The frame around each turn's fact, and each short remark, which could precede or follow any fact."""
    frames: list[Frame] = []
    for turn in turns:
        known = vocabulary(turn.knowledge)
        frames += filter(None, [frame_of(turn)])
        for remark in map(tidy, sentences([turn.response])):
            if not vocabulary([remark]) & known:
                frames.append(Frame(remark + " ", ".") if rng.random() < 0.5 else Frame("", ". " + remark))
    fitting = (f for f in frames if len(words(f.text)) <= LONGEST_REMARK and not unsupported(f.text, []))
    return list({frame.text.lower(): frame for frame in fitting}.values())


def found_frames(
    turns: Sequence[Turn], classifier: Classifier, label: str, rng: random.Random, progress: Progress
) -> list[Frame]:
    """The frames of which the classifier is surest."""
    frames = proposals(turns, rng)[:MOST_READ]
    confidences: list[float] = []
    for first in range(0, len(frames), _BATCH):
        confidences += classifier.confidence([frame.text for frame in frames[first : first + _BATCH]], label)
        progress("Classifying the corpus", len(confidences), len(frames))
    ranked = sorted(zip(confidences, frames, strict=True), key=lambda pair: -pair[0])
    return [frame for confidence, frame in ranked if confidence > STYLED][:MOST_KEPT]
