"""Weak module labels for given segments, from knowledge similarity and pluggable style discriminators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pipeline.pretrained.classifier import Classifier
from pipeline.text.measures import KNOWLEDGE_RELATED
from pipeline.text.words import similarity, vocabulary, words
from pipeline.turns import CONTEXT, PLAIN, Segment, Turn

STYLED = 0.8  # the confidence above which a discriminator gives a segment its style

# (segments' texts, the content words of each one's knowledge) -> confidence that each is in the style
Discriminator = Callable[[Sequence[str], Sequence[frozenset[str]]], Sequence[float]]

_EVALUATIVE = {
    "positive": """admire adorable adore amazing awesome beautiful best brilliant classic cool cute delicious
        delightful enjoy enjoyable enjoyed excellent exciting fabulous fan fantastic fascinating favorite
        favorites favourite fun funny glad good gorgeous great happy hilarious impressed impressive incredible
        liked love loved lovely loves nice outstanding perfect superb talented tasty terrific wonderful""",
    "negative": """annoying awful bad boring cheesy creepy depressing disappointed disappointing disgusting
        dislike dreadful dull dumb fan frustrating gross hate hated hates horrible lame mediocre mess nasty
        overrated pathetic pointless poor ridiculous sad sadly scary shame silly stupid sucked sucks terrible
        tragic ugly unfortunate unfortunately useless waste worse worst""",
    "surprised": """amazed astonishing astounding believe crazy guessed idea insane shocked shocking surprise
        surprised surprises surprising surprisingly unbelievable unexpected whoa woah wow""",
}
EVALUATIVE = {style: frozenset(text.split()) for style, text in _EVALUATIVE.items()}


@dataclass(frozen=True)
class Opinion:
    """The speaker's own sentiment: an evaluative word that the knowledge lacks, the classifier agreeing.

    The classifier alone is sure of nearly every fact, and adapters trained on that learn topics.
    """

    classifier: Classifier
    sentiment: str

    def __call__(self, texts: Sequence[str], known: Sequence[frozenset[str]]) -> list[float]:
        evaluative = EVALUATIVE[self.sentiment]
        rows = [i for i, text in enumerate(texts) if (evaluative - known[i]).intersection(words(text))]
        scores = self.classifier.confidence([texts[i] for i in rows], self.sentiment)
        found = dict(zip(rows, scores, strict=True))
        return [found.get(i, 0.0) for i in range(len(texts))]


def sentiments(classifier: Classifier) -> dict[str, Discriminator]:
    return {name: Opinion(classifier, name) for name in ("positive", "negative")}


def label_modules(
    turns: Sequence[Turn], starts: Sequence[Sequence[int]], discriminators: Mapping[str, Discriminator]
) -> list[tuple[Segment, ...]]:
    """Segments for each turn's response, given the offsets at which they start (the first is 0).

    One that names anything in the knowledge takes the first style whose discriminator is over 0.8 sure.
    Otherwise it is plain from a similarity of 0.5, and context below that.
    """
    spans, texts, known = [], [], []
    for row, (turn, offsets) in enumerate(zip(turns, starts, strict=True)):
        turn_words = vocabulary(turn.knowledge)
        for start, end in zip(offsets, [*offsets[1:], len(turn.response)], strict=True):
            spans.append((row, start, end))
            texts.append(turn.response[start:end])
            known.append(turn_words)
    similarities = [similarity(text, turn_words) for text, turn_words in zip(texts, known, strict=True)]
    modules = [PLAIN if value >= KNOWLEDGE_RELATED else CONTEXT for value in similarities]
    for style, discriminator in discriminators.items():
        rows = [i for i, value in enumerate(similarities) if value > 0 and modules[i] in (CONTEXT, PLAIN)]
        scores = discriminator([texts[i] for i in rows], [known[i] for i in rows])
        for i, score in zip(rows, scores, strict=True):
            if score > STYLED:
                modules[i] = style
    labelled: list[list[Segment]] = [[] for _ in turns]
    for (row, start, end), module in zip(spans, modules, strict=True):
        labelled[row].append(Segment(start, end, module))
    return [tuple(segments) for segments in labelled]
