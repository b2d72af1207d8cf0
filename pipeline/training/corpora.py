"""The dialogue corpora as weakly labelled examples. docs/training.md says what learns from which."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pipeline.knowledge import weak_labels
from pipeline.knowledge.findings import CHAT, DETAIL
from pipeline.pretrained.classifier import Classifier
from pipeline.pretrained.hub import SENTIMENT
from pipeline.store import cache
from pipeline.text.measures import f1, facts_kept
from pipeline.text.questions import asks, asks_yes_or_no, commitment
from pipeline.text.words import unsupported, vocabulary
from pipeline.training import parsing
from pipeline.training.examples import Example, Progress, silent, tidy
from pipeline.turns import Turn, read_turns

LONGEST_RESPONSE = 42  # words


@dataclass(frozen=True)
class Corpora:
    """The public sets under `data`."""

    data: Path
    seed: int = 0
    progress: Progress = silent

    def turns(self, name: str) -> list[Turn]:
        return read_turns(self.data / f"{name}.jsonl.gz")

    def dialogue(self, name: str, size: int, factual: bool = True) -> list[Example]:
        """Up to `size` clean turns, with weak labels. `factual` keeps those that stay close to a fact."""
        turns, rng = self.turns(name), random.Random(f"{name} {self.seed}")
        chosen: list[Turn] = []
        for turn in rng.sample(turns, len(turns)):
            turn = narrowed(turn, rng)
            if is_clean(turn) and not guesses(turn) and (is_faithful(turn) or not factual):
                chosen.append(replace(turn, response=tidy(turn.response), extra={}))
            if len(chosen) == size:
                break
        code = Path(__file__), Path(parsing.__file__), Path(weak_labels.__file__)
        place = cache.entry("labels", chosen, SENTIMENT.revision, *code)
        return cache.cached_json(place, lambda: self._labelled(name, chosen), list[Example])

    @cached_property
    def _sentiment(self) -> Classifier:
        return Classifier(SENTIMENT.folder())

    def _labelled(self, name: str, turns: Sequence[Turn]) -> list[Example]:
        starts = []
        for turn, doc in zip(turns, parsing.parser().pipe(t.response for t in turns), strict=True):
            starts.append(parsing.segment_starts(doc, vocabulary(turn.knowledge)))
            self.progress(f"Labelling {name}", len(starts), len(turns))
        labels = weak_labels.label_modules(turns, starts, weak_labels.sentiments(self._sentiment))
        return [
            Example(turn, segments, DETAIL if states_a_detail(turn) else CHAT)
            for turn, segments in zip(turns, labels, strict=True)
        ]


def guesses(turn: Turn) -> bool:
    """Whether a yes or a no is asked for or given. Nothing in these corpora says which is true."""
    return asks_yes_or_no(" ".join(turn.context[-1:])) or commitment(turn.response) is not None


def states_a_detail(turn: Turn) -> bool:
    return asks(" ".join(turn.context[-1:])) and facts_kept(turn.response, turn) >= 2


def is_faithful(turn: Turn) -> bool:
    added = vocabulary([turn.response]) - vocabulary(turn.knowledge + turn.context)
    return facts_kept(turn.response, turn) >= 3 and len(added) <= 2


def is_clean(turn: Turn) -> bool:
    """Short enough, and with no number or name from nowhere: such turns teach a model to invent."""
    sources = (*turn.knowledge, *turn.context)
    return 2 <= len(turn.response.split()) <= LONGEST_RESPONSE and not unsupported(turn.response, sources)


def narrowed(turn: Turn, rng: random.Random) -> Turn:
    """Stand in for the selector: the sentence closest to the response, and sometimes one other."""
    if len(turn.knowledge) < 2:
        return turn
    used = vocabulary([turn.response])
    best = max(
        turn.knowledge, key=lambda sentence: (len(used & vocabulary([sentence])), f1(sentence, turn.response))
    )
    other = rng.choice([turn.knowledge[0], rng.choice(turn.knowledge)])
    return replace(turn, knowledge=(best, other) if other != best and rng.random() < 0.4 else (best,))


def sentences_of_conversation(turns: Sequence[Turn]) -> list[list[str]]:
    """For each turn, the knowledge of the other turns whose id differs only after its last hyphen."""
    chosen: dict[str, dict[str, None]] = {}
    for turn in turns:
        chosen.setdefault(turn.id.rpartition("-")[0], {}).update(dict.fromkeys(turn.knowledge))
    return [[s for s in chosen[turn.id.rpartition("-")[0]] if s not in turn.knowledge] for turn in turns]
