"""The dialogue corpora as weakly labelled examples. docs/training.md says what learns from which."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pipeline.knowledge.weak_labels import label_modules, sentiments
from pipeline.pretrained.classifier import Classifier
from pipeline.pretrained.hub import SENTIMENT
from pipeline.store.paths import cache_dir
from pipeline.text.measures import f1, facts_kept, keeps_a_fact
from pipeline.text.words import unsupported, vocabulary
from pipeline.training import parsing, sheets
from pipeline.training.examples import Example, Progress, silent, tidy
from pipeline.turns import Segment, Turn, read_turns

LABELS_VERSION = 1  # raise it when a change here or in the labelling makes cached labels stale
PRACTICE_SHEETS, UNUSUAL_SHEETS = 700, 260
LONGEST_RESPONSE = 42  # words


def training_cache() -> Path:
    (folder := cache_dir() / "training").mkdir(parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Corpora:
    """The sets under `data`, with their labels kept under `cache`."""

    data: Path
    cache: Path = field(default_factory=training_cache)
    seed: int = 0
    progress: Progress = silent

    def turns(self, name: str) -> list[Turn]:
        return read_turns(self.data / f"{name}.jsonl.gz")

    def general(self) -> list[Example]:
        def chosen() -> Iterator[Turn]:
            rng = random.Random(self.seed)
            for name, least, fact_free in (("wizard_internet/train", 2, 400), ("topical_chat/train", 3, 400)):
                turns = [narrowed(turn, rng) for turn in self.turns(name) if is_clean(turn)]
                yield from (turn for turn in turns if facts_kept(turn.response, best_only(turn)) >= least)
                chat = [turn for turn in turns if not facts_kept(turn.response, turn)]
                yield from (replace(turn, knowledge=()) for turn in rng.sample(chat, fact_free))

        return self._labelled("general", chosen)

    def wizard(self, split: str) -> list[Example]:
        """A quarter of the turns get a second sentence from their conversation, as a selector would add."""

        def chosen() -> Iterator[Turn]:
            rng, turns = random.Random(self.seed), self.turns(f"wizard/{split}")
            for turn, others in zip(turns, sentences_of_conversation(turns), strict=True):
                if turn.knowledge and others and split == "train" and rng.random() < 0.25:
                    turn = replace(turn, knowledge=(*turn.knowledge, rng.choice(others)))
                if is_clean(turn):
                    yield turn

        return self._labelled(f"wizard-{split}", chosen)

    def cmu(self, split: str) -> list[Example]:
        """A tenth of the set, less the turns that are not clean."""

        def chosen() -> Iterator[Turn]:
            rng, turns = random.Random(self.seed), self.turns(f"cmu_dog/{split}")
            narrow = (narrowed(turn, rng) for turn in rng.sample(turns, len(turns) // 10))
            return (turn for turn in narrow if is_clean(turn))

        return self._labelled(f"cmu-{split}", chosen)

    def surprised(self) -> list[Example]:
        """Topical-Chat turns that keep a fact and that their speaker marked as surprised."""

        def chosen() -> Iterator[Turn]:
            rng = random.Random(self.seed)
            turns = [
                turn for turn in self.turns("topical_chat/train") if turn.extra.get("emotion") == "Surprised"
            ]
            narrow = (narrowed(turn, rng) for turn in turns if is_clean(turn))
            return (turn for turn in narrow if keeps_a_fact(turn.response, best_only(turn)))

        return self._labelled("surprised", chosen)

    def sheet_facts(self) -> list[sheets.Fact]:
        rng = random.Random(self.seed)
        return [sheets.sheet(rng).fact for _ in range(PRACTICE_SHEETS)]

    def unusual_facts(self) -> list[sheets.Fact]:
        rng = random.Random(f"unusual {self.seed}")
        return [sheets.sheet(rng, unusual=True).fact for _ in range(UNUSUAL_SHEETS)]

    def sheet_answers(self) -> list[Example]:
        rng = random.Random(self.seed)
        return [sheets.plain_answer(fact, rng) for fact in self.sheet_facts()]

    def wizard_facts(self, split: str) -> list[sheets.Fact]:
        """The statement in each Wizard turn's chosen sentence."""
        turns = [example.turn for example in self.wizard(split) if example.turn.knowledge]
        docs = parsing.parser().pipe(
            parsing.without_brackets(turn.knowledge[0]).strip() or "." for turn in turns
        )
        return [
            sheets.Fact(turn, clause, parsing.topic(doc, vocabulary(turn.context)))
            for turn, doc in zip(turns, docs, strict=True)
            if (clause := parsing.main_clause(doc))
        ]

    @cached_property
    def _sentiment(self) -> Classifier:
        return Classifier(SENTIMENT.folder())

    def _labelled(self, name: str, chosen: Callable[[], Iterator[Turn]]) -> list[Example]:
        path = self.cache / f"labels-{LABELS_VERSION}-{name}-{self.seed}.json"
        if not path.exists():
            turns = [replace(turn, response=tidy(turn.response), extra={}) for turn in chosen()]
            starts = []
            for turn, doc in zip(turns, parsing.parser().pipe(t.response for t in turns), strict=True):
                starts.append(parsing.segment_starts(doc, vocabulary(turn.knowledge)))
                self.progress(f"Labelling {name}", len(starts), len(turns))
            labels = label_modules(turns, starts, sentiments(self._sentiment))
            rows = [asdict(Example(turn, segments)) for turn, segments in zip(turns, labels, strict=True)]
            path.with_suffix(".part").write_text(json.dumps(rows))
            path.with_suffix(".part").replace(path)
        return [
            Example(
                Turn(tuple(turn["context"]), tuple(turn["knowledge"]), turn["response"], turn["id"]),
                tuple(Segment(**segment) for segment in row["segments"]),
            )
            for row in json.loads(path.read_bytes())
            for turn in [row["turn"]]
        ]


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


def best_only(turn: Turn) -> Turn:
    return replace(turn, knowledge=turn.knowledge[:1])


def sentences_of_conversation(turns: Sequence[Turn]) -> list[list[str]]:
    """For each turn, the knowledge of the other turns whose id differs only after its last hyphen."""
    chosen: dict[str, dict[str, None]] = {}
    for turn in turns:
        chosen.setdefault(turn.id.rpartition("-")[0], {}).update(dict.fromkeys(turn.knowledge))
    return [[s for s in chosen[turn.id.rpartition("-")[0]] if s not in turn.knowledge] for turn in turns]
