"""What is to be taught, and every reason to refuse it that needs no model."""

import json
import os
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from pipeline.decoding.replies import LONGEST_INPUT
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.knowledge.findings import UNKNOWN
from pipeline.text.language import require_english
from pipeline.text.measures import facts_kept
from pipeline.text.questions import commitment
from pipeline.turns import DEFAULT_STRUCTURE, Turn
from pipeline.turns.writing import unguarded

Kind = Literal["structure", "style"]
KINDS: tuple[Kind, ...] = ("style", "structure")
FEWEST = {"structure": 20, "style": 10}
MOST_EXAMPLES = 2_000
CORPUS_SAMPLE = 3_000  # turns of a larger corpus that the classifier gets to read
HELD_OUT = {"structure": (5, 16), "style": (2, 8)}  # a fifth of the examples, within these limits
EFFORTS = (0.05, 4.0)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """With a `classifier` and its `label`, the turns are a corpus to find remarks in, and may be none."""

    kind: Kind
    name: str
    turns: tuple[Turn, ...]
    parent: str = DEFAULT_STRUCTURE  # the structure to start from, or to train a style under
    classifier: str = ""
    label: str = ""
    effort: float = 1.0  # multiplies the number of training steps
    seed: int = 0
    replace: bool = False

    def checked(self) -> "Assignment":
        """The assignment with only the turns that can be used, each once."""
        if self.kind not in KINDS:
            raise SegueError(f"teach a 'style' or a 'structure', not {self.kind!r}")
        checkpoints.check_name(self.kind, self.name, self.replace)
        checkpoints.find("structure", self.parent)
        if not EFFORTS[0] <= self.effort <= EFFORTS[1]:
            raise SegueError(f"the effort must be from {EFFORTS[0]:g} to {EFFORTS[1]:g}, not {self.effort:g}")
        if not 0 <= self.seed < 2**32:
            raise SegueError(f"the seed must be from 0 to {2**32 - 1}")
        if bool(self.classifier) != bool(self.label):
            raise SegueError("name both a classifier and the label that stands for the style")
        if self.classifier and self.kind == "structure":
            raise SegueError("a classifier can teach a style, but not a structure")
        turns = usable(self.kind, self.turns, bool(self.classifier), self.seed)
        is_folder = self.classifier and os.path.isdir(self.classifier)  # noqa: PTH112
        classifier = str(Path(self.classifier).resolve()) if is_folder else self.classifier
        return replace(self, turns=turns, classifier=classifier)

    def split(self) -> tuple[list[Turn], list[Turn]]:
        """(to train on, held out). No question is on both sides, and every held-out turn has knowledge."""
        answers: dict[Turn, list[Turn]] = {}
        for turn in self.turns:
            answers.setdefault(Turn(turn.context, turn.knowledge), []).append(turn)
        grounded = [question for question in answers if question.knowledge]
        least, most = HELD_OUT[self.kind]
        count = min(max(len(grounded) // 5, least), most, len(grounded) // 2)
        held_out = [answers.pop(q)[0] for q in random.Random(self.seed).sample(grounded, count)]
        return [turn for turns in answers.values() for turn in turns], held_out

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Assignment":
        fields = json.loads(text)
        turns = (Turn(tuple(t["context"]), tuple(t["knowledge"]), t["response"]) for t in fields.pop("turns"))
        return cls(turns=tuple(turns), **fields)


def usable(kind: str, turns: Sequence[Turn], corpus: bool = False, seed: int = 0) -> tuple[Turn, ...]:
    """The different turns that can teach. A style's example says what its knowledge says, or that it does not
    know. A corpus may be empty.
    """
    if corpus and len(turns) > CORPUS_SAMPLE:
        turns = random.Random(seed).sample(turns, CORPUS_SAMPLE)
    if not corpus and len(turns) > MOST_EXAMPLES:
        raise SegueError(f"there are {len(turns):,} examples, and the limit is {MOST_EXAMPLES:,}")
    if any(sum(map(len, (*t.context, *t.knowledge, t.response))) > LONGEST_INPUT for t in turns):
        raise SegueError(f"an example is longer than the limit of {LONGEST_INPUT:,} characters")

    answered = [turn for turn in map(_cleaned, turns) if turn.response]
    kept = different = list(dict.fromkeys(answered))
    if kind == "style" and not corpus:
        kept = list(filter(_answers_from_knowledge, different))
    if not corpus and len(kept) < FEWEST[kind]:
        left_out = {
            "without a response": len(turns) - len(answered),
            "repeated": len(answered) - len(different),
            "without knowledge that the response uses": len(different) - len(kept),
        }
        reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items() if count)
        raise SegueError(
            f"a {kind} needs at least {FEWEST[kind]} examples, and this has {len(kept)}"
            + (f" (left out: {reasons})" if reasons else "")
        )
    needed = 2 * HELD_OUT[kind][0]
    if not corpus and (count := len({(t.context, t.knowledge) for t in kept if t.knowledge})) < needed:
        raise SegueError(
            f"a {kind} needs at least {needed} examples with knowledge that answer different turns, "
            f"and this has {count}"
        )
    require_english(Turn(context=tuple(turn.response for turn in kept)))
    return tuple(kept)


def _answers_from_knowledge(turn: Turn) -> bool:
    admits = turn.knowledge and commitment(turn.response) == UNKNOWN
    return bool(admits or facts_kept(turn.response, Turn(knowledge=turn.knowledge)))


def _cleaned(turn: Turn) -> Turn:
    def valid(texts: Sequence[str]) -> tuple[str, ...]:
        texts = [texts] if isinstance(texts, str) else texts
        return tuple(text.encode(errors="ignore").decode() for text in texts if text.strip())

    response = unguarded(" ".join(valid(turn.response)))  # as the page's downloads guard it
    return Turn(valid(turn.context), valid(turn.knowledge), " ".join(response.split()))
