"""The knowledge selector: of a whole article, the few sentences that the next reply should draw on."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from pipeline.knowledge.findings import Selection, Sentence
from pipeline.maxent import Ranker
from pipeline.pretrained.classifier import Classifier
from pipeline.store.paths import SHIPPED
from pipeline.text.words import content_words

WEIGHTS = SHIPPED / "selector" / "weights.json"
SHORTLIST = 20  # sentences that the relevance model reads; word overlap picks them
RUNNER_UP = 0.5  # the second sentence is kept from this share of the first one's probability
SHORT_LEAD = 14  # words; an opening line this short is kept too, since it names the subject

_FIELD = re.compile(r"([^\W\d][\w /-]{0,24}):\s")
_TITLE = re.compile(r"(?i)(title|name|moviename|film|movie|product|model|item|subject):")
_DEFINITION = re.compile(r"^[^.]{1,80}? (is|are|was) (a|an|the) ")
_PRONOUN = re.compile(r"^(It|Its|He|His|She|Her|They|Their)\b")
_QUESTION = re.compile(r"(?i)\?|^(what|how|when|where|who|why|which|tell me)\b")


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in content_words(text)}


def _with_subject(texts: Sequence[str], asked: set[str]) -> Sequence[str]:
    """Where the question names what the text opens with, read a later "It" as that name.

    Otherwise the opening sentence wins by the name alone, whatever is asked.
    """
    subject = " ".join(word for word in texts[0].split()[:4] if _stems(word) & asked)
    return [_PRONOUN.sub(lambda _: subject, text) for text in texts] if subject else texts


def candidates(
    texts: Sequence[str], context: Sequence[str], relevance: Classifier
) -> dict[int, dict[str, float]]:
    """The features of the shortlisted sentences, by index."""
    latest = context[-1][-600:] if context else ""
    asked, previous, said = _stems(latest), _stems(" ".join(context[-2:-1])), _stems(" ".join(context))
    texts = _with_subject(texts, asked)
    stems = [_stems(text) for text in texts]
    counts = Counter(stem for own in stems for stem in own)

    def overlap(i: int, others: set[str]) -> float:
        """Shared words, each counting for less the more sentences have it."""
        return math.log1p(sum(1 / counts[stem] for stem in stems[i] & others))

    listed = sorted(range(len(texts)), key=lambda i: -(overlap(i, asked) + 0.2 * overlap(i, said) + (i == 0)))
    listed = listed[:SHORTLIST]
    scores = [0.0] * len(listed)
    if latest:
        query = " ".join(latest.split()[-40:])
        scores = relevance.logits([query] * len(listed), [texts[i][:600] for i in listed])[:, 0].tolist()
    asks = bool(_QUESTION.search(latest))

    features = {}
    for i, score in zip(listed, scores, strict=True):
        field = _FIELD.match(texts[i])
        stated = _stems(texts[i][field.end() :]) if field else stems[i]
        stated = stated - asked if asks else stated  # asking about a thing is not saying it
        heard = len(stated & said) / len(stated) if stated else 1.0
        features[i] = {
            "relevance": score / 5,
            "relevance to a question": score / 5 * asks,
            "most relevant to a question": float(asks and score == max(scores)),
            "shares words with the latest utterance": overlap(i, asked),
            "shares words with a question": overlap(i, asked) * asks,
            "shares words with the utterance before": overlap(i, previous),
            "its label is asked about": float(bool(field and _stems(field[1]) & asked)),
            "share already said": heard,
            "nearly all already said": float(heard >= 0.75),
            "is a title": float(bool(_TITLE.match(texts[i])) or (not field and len(texts[i].split()) < 4)),
            "is a field": float(bool(field)),
            "is a definition": float(bool(_DEFINITION.match(texts[i]))),
            "comes first": float(i == 0),
            "length": math.log(min(len(texts[i].split()), 30)),
        }
    return features


def select(texts: Sequence[str], context: Sequence[str], relevance: Classifier, ranker: Ranker) -> Selection:
    features = candidates(texts, context, relevance)
    probability = dict(zip(features, ranker.probabilities(list(features.values())), strict=True))
    best, *others = sorted(probability, key=lambda i: -probability[i])
    kept = [best, *(i for i in others[:1] if probability[i] >= RUNNER_UP * probability[best])]
    if 0 not in kept and len(texts[0].split()) <= SHORT_LEAD:
        kept.append(0)
    order = [*kept, *(i for i in others if i not in kept)]
    return Selection(tuple(Sentence(texts[i], probability[i], i in kept) for i in order), len(texts))
