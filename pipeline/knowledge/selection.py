"""The knowledge selector: of whole documents, the few sentences that the next reply should draw on."""

from collections.abc import Sequence
from functools import lru_cache

from pipeline.generator.models import Models
from pipeline.knowledge.documents import read_pasted
from pipeline.knowledge.documents.blocks import FIELD
from pipeline.knowledge.documents.passages import TOPIC, heading_of
from pipeline.knowledge.documents.tables import MOST_FIELDS
from pipeline.knowledge.embeddings import embeddings
from pipeline.knowledge.findings import Document, Passage, Selection, Sentence
from pipeline.knowledge.selection_features import (
    LEANS_BACK,
    Weighed,
    candidates,
    in_full,
    stands_alone,
    stems,
)
from pipeline.maxent import Ranker
from pipeline.pretrained.hub import RELEVANCE
from pipeline.store.paths import SHIPPED
from pipeline.turns import Turn

WEIGHTS, FIT_WEIGHTS = SHIPPED / "selector" / "weights.json", SHIPPED / "selector" / "fit.json"
WHOLE_WORDS, WHOLE_SENTENCES = 60, 4  # knowledge this short is read whole
MOST_WORDS = 70  # of a selection, unless the best alone is longer
RUNNER_UP = 0.5  # the second sentence is kept from this share of the first one's probability
SHORT_LEAD = 14  # words; an opening line this short names the subject
FITS = 0.5  # the fit from which a sentence counts as an answer

Found = tuple[str, Passage]  # with its file's name

_pasted = lru_cache(maxsize=64)(read_pasted)


def select(models: Models, turn: Turn, documents: Sequence[Document] = ()) -> Selection:
    found = gathered(turn, documents)
    passages = [passage for _, passage in found]
    whole = _is_short([passage.text for passage in passages])
    probability, fit = dict.fromkeys(range(len(found)), 1.0), None
    if found[1:] or not whole:
        probability, fit = _ranked(models, weigh(models, passages, turn.context))
    kept = list(probability) if whole else _kept(found, probability, fit)
    said = stems(" ".join(turn.context[-3:])[-2000:])

    def sentence(i: int) -> Sentence:
        (file, passage), heading = found[i], _needed_heading(passages[i], said, whole)
        return Sentence(passage.text, probability.get(i, 0.0), i in kept, file, passage.place, i, heading)

    listed = tuple(map(sentence, dict.fromkeys([*kept, *probability])))
    return Selection(listed, len(found), None if whole else fit)


def prepare(models: Models, document: Document) -> None:
    """Does ahead of time what the first question about a document would wait for."""
    embeddings(models).of([in_full(passage) for passage in document.passages])


def gathered(turn: Turn, documents: Sequence[Document] = ()) -> list[Found]:
    """All the knowledge, pasted first, each passage once."""
    files: dict[Passage, str] = {passage: "" for text in turn.knowledge for passage in _pasted(text)}
    for document in documents:
        for passage in document.passages:
            files.setdefault(passage, document.name)
    return [(file, passage) for passage, file in files.items()]


def weigh(models: Models, passages: Sequence[Passage], context: Sequence[str]) -> dict[int, Weighed]:
    return candidates(passages, context, embeddings(models), models.classifier(RELEVANCE.name))


def _ranked(models: Models, weighed: dict[int, Weighed]) -> tuple[dict[int, float], float | None]:
    """Each passage's probability, best first, and the fit of the best."""
    ranker, fitting = models.once("selector", lambda: (Ranker.load(WEIGHTS), Ranker.load(FIT_WEIGHTS)))
    probabilities = ranker.probabilities([own.features for own in weighed.values()])
    ranked = sorted(zip(weighed, probabilities, strict=True), key=lambda pair: -pair[1])
    best = weighed[ranked[0][0]]
    return dict(ranked), fitting.probabilities([best.fit, {}])[0] if best.fit else None


def _is_short(texts: Sequence[str]) -> bool:
    return (
        len(texts) <= MOST_FIELDS
        and len(" ".join(texts).split()) <= WHOLE_WORDS
        and sum(not FIELD.match(text) for text in texts) <= WHOLE_SENTENCES
        and sum(map(stands_alone, texts)) < 2
    )


def _kept(found: Sequence[Found], probability: dict[int, float], fit: float | None) -> list[int]:
    """The best, with what it needs to be understood; and only if it fits, what may add to it."""
    (best, *others), texts = probability, [passage.text for _, passage in found]

    sections = [(file, passage.place) for file, passage in found]

    def beside(i: int) -> bool:
        return 0 <= i < len(found) and sections[i] == sections[best]

    wanted = [best - 1] if LEANS_BACK.match(texts[best]) and beside(best - 1) else []
    if fit is None or fit >= FITS:
        wanted += [i for i in others[:1] if probability[i] >= RUNNER_UP * probability[best]]
        if beside(best + 1) and LEANS_BACK.match(texts[best + 1]):
            wanted.append(best + 1)
    if FIELD.match(texts[best]) and not stands_alone(texts[best]) and beside(0):
        wanted += [0] * (len(texts[0].split()) <= SHORT_LEAD)
    kept = [best]
    for i in dict.fromkeys(wanted):
        if i != best and len(kept) < 3 and sum(len(texts[k].split()) for k in (*kept, i)) <= MOST_WORDS:
            kept.append(i)
    return kept


def _needed_heading(passage: Passage, said: frozenset[str], whole: bool) -> str:
    """The heading, where it alone says what the text is about."""
    heading = heading_of(passage.place).replace(" ›", ",")
    missing = frozenset() if passage.text.startswith(TOPIC) else stems(heading) - stems(passage.text)
    implied = (whole or LEANS_BACK.match(passage.text)) and not stands_alone(passage.text)
    return heading if missing & said or (missing and implied) else ""
