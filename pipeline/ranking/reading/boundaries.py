"""Candidate boundaries. Gap i follows word i; a cut is the number of a word that opens a segment."""

import heapq
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

from pipeline.text.words import ends_sentence

PASSAGE_WORDS = 60  # a longer response is ranked in passages: a few dozen candidates cannot cover it
BLENDED = 12  # candidates from all the sources together
PER_SOURCE = 2
PROBE, POSTERIOR, PRIOR, CLAUSES = "probe", "posterior", "prior", "clause breaks"
CHANGES = "module changes"  # by the probe's module head, and only where there is knowledge
_PROBE_SHARE = 0.85  # of the blend; the rest is the posterior's
_LOOSE_MARK = re.compile(r"[.,!?;:]+")
_OPENS_CLAUSE = {"but", "because", "although", "whereas", "unless"}
_OPENS_CLAUSE_AFTER_COMMA = {
    *("and", "or", "so", "yet", "which", "who", "where", "while", "though", "since"),
    *("i", "you", "he", "she", "it", "we", "they", "there"),
}

Cuts = tuple[int, ...]  # a passage's first word, each later segment's first word, and the word after the last


def word_offsets(text: str) -> list[int]:
    """Where a segment that opens with each word would start, and then the text's end."""
    return [0, *[word.start() for word in re.finditer(r"\S+", text)][1:], len(text)]


def clause_breaks(text: str) -> list[float]:
    """1 at each gap where punctuation and conjunctions suggest a new clause, otherwise 0."""
    breaks, since = [], 0
    for word, following in pairwise(text.split()):
        since += 1
        opener = re.split(r"\W", following.lower())[0]
        clause = word.endswith(";") or opener in _OPENS_CLAUSE
        clause = clause or (word.endswith(",") and opener in _OPENS_CLAUSE_AFTER_COMMA)
        breaks.append(float((ends_sentence(word) or (clause and since > 1)) and not is_loose_mark(following)))
        since = 0 if breaks[-1] else since
    return breaks


def is_loose_mark(word: str) -> bool:
    """As in "i like it .", which many chatbots write. It belongs to the word before it."""
    return bool(_LOOSE_MARK.fullmatch(word))


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


_NEVER = log_odds(0) + 1e-9


def blended_odds(sources: Mapping[str, Sequence[float]]) -> list[float]:
    """A segment ends where a discourse unit does, or where the module changes."""
    pairs = zip(sources[PROBE], sources[POSTERIOR], strict=True)
    blend = [_PROBE_SHARE * log_odds(a) + (1 - _PROBE_SHARE) * log_odds(b) for a, b in pairs]
    return list(map(max, blend, map(log_odds, sources[CHANGES]))) if CHANGES in sources else blend


def blended_cuts(sources: Mapping[str, Sequence[float]]) -> Cuts:
    """The likeliest segmentation of the whole response, before any ranking."""
    odds = blended_odds(sources)
    return 0, *(gap + 1 for gap, value in enumerate(odds) if value > 0), len(odds) + 1


def candidate_cuts(sources: Mapping[str, Sequence[float]]) -> list[list[Cuts]]:
    """For each passage, the segmentations that the sources propose, the likeliest first."""
    blend = blended_odds(sources)
    proposals = [(blend, BLENDED)]
    for name, values in sources.items():
        proposals.append(([log_odds(p) for p in values], 1 if name == CLAUSES else PER_SOURCE))
    passages = []
    for first, end in _passages(blend):
        found = [
            (first, *(first + gap + 1 for gap in gaps), end)
            for values, count in proposals
            for gaps in islice(likeliest_sets(values[first : end - 1]), count)
        ]
        passages.append(list(dict.fromkeys([*found, (first, end)])))
    return passages


def _passages(odds: Sequence[float]) -> Iterator[tuple[int, int]]:
    """Each passage ends at the surest boundary within reach."""
    first, count = 0, len(odds) + 1
    while count - first > PASSAGE_WORDS:
        end = 1 + max(range(first + PASSAGE_WORDS // 3, first + PASSAGE_WORDS), key=odds.__getitem__)
        yield first, end
        first = end
    yield first, count


def likeliest_sets(odds: Sequence[float]) -> Iterator[list[int]]:
    """Sets of gaps from the likeliest down, if each is a boundary independently with these log-odds.

    A gap whose probability is 0 is in none of them.
    """
    best = {gap for gap, value in enumerate(odds) if value > 0}
    order = sorted((gap for gap, value in enumerate(odds) if value > _NEVER), key=lambda gap: abs(odds[gap]))
    heap: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]  # a cost, and the ranks of the decisions reversed
    while heap:
        _, ranks = heapq.heappop(heap)
        yield sorted(best ^ {order[rank] for rank in ranks})
        following = ranks[-1] + 1 if ranks else 0
        if following < len(order):
            for successor in {(*ranks, following), (*ranks[:-1], following)}:
                heapq.heappush(heap, (sum(abs(odds[order[rank]]) for rank in successor), successor))
