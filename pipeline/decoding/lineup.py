"""The writers that a request needs, and running those of any number of requests together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.decoding.batch import decode
from pipeline.decoding.plans import Steering
from pipeline.decoding.replies import Controls, Request
from pipeline.decoding.writer import Writer
from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.families import Family
from pipeline.generator.model import Generator
from pipeline.generator.models import Models
from pipeline.turns import AUTO, CONTEXT, PLAIN, Turn

PLAIN_CANDIDATES = 4  # plain replies hardly differ
STYLED_CANDIDATES = 6


@dataclass(frozen=True)
class Line:
    """The candidates for one reply. The first is the draft."""

    structure: str
    family: Family
    styles: tuple[str, ...]  # whose adapters they may use
    writers: tuple[Writer, ...]
    seed: int
    guided: bool = False  # the last writer is then no candidate: it shows what the plain reply would say

    @property
    def candidates(self) -> tuple[Writer, ...]:
        return self.writers[:-1] if self.guided else self.writers

    def generator(self, models: Models) -> Generator:
        return models.generator(self.structure, self.styles, self.family)

    def second_thoughts(self) -> Iterator["Line"]:
        """For when no candidate will do: as many again, and then, without a plan, plain ones."""
        first = self.writers[0]
        rounds = [(first.steering, len(self.writers))]
        if first.steering.style != PLAIN and not first.steering.modules:
            rounds.append((Steering(), PLAIN_CANDIDATES))
        for steering, count in rounds:
            seeds = (f"{self.seed} {steering.style} again {n}" for n in range(count))
            yield replace(self, writers=tuple(Writer(first.tokens, first.source, steering, s) for s in seeds))


def lineup(models: Models, request: Request, given: Turn, answer: str | None) -> tuple[Line, ...]:
    """`given` is what the generator reads, and `answer` the kind that it is told."""
    controls, lines = request.controls, []
    if AUTO in controls.plan:
        raise SegueError(f"a plan names modules, and '{AUTO}' is not one")
    if not given.knowledge and set(controls.plan) - {CONTEXT}:
        raise SegueError("without knowledge only the context module can speak: add some, or drop the plan")
    for style in request.styles:
        steering = Steering(style, controls.strength, controls.knowledge_bias, controls.plan, request.kept)
        family = checkpoints.family_of(controls.structure, steering.styles(()))
        styles = steering.styles(list(checkpoints.available("style", family)))
        tokens = models.tokens_of(family)
        source = tokens.source(given.knowledge, given.context, answer)
        writers = tuple(Writer(tokens, source, steering, seed) for seed in _seeds(controls, style))
        guided = controls.decoding == "ranked" and style != PLAIN and not steering.modules
        if guided:
            writers += (Writer(tokens, source, Steering()),)
        lines.append(Line(controls.structure, family, tuple(styles), writers, controls.seed, guided))
    return tuple(lines)


def decode_lines(models: Models, lines: Sequence[Line]) -> Iterator[None]:
    """One batch for each structure, pausing after every step."""
    for structure, family in dict.fromkeys((line.structure, line.family) for line in lines):
        own = [line for line in lines if (line.structure, line.family) == (structure, family)]
        styles = sorted({style for line in own for style in line.styles})
        writers = [writer for line in own for writer in line.writers]
        yield from decode(models.generator(structure, styles, family), writers)


def _seeds(controls: Controls, style: str) -> Sequence[str | None]:
    """One for each candidate; None is greedy. A sampled reply is the first of the ranked candidates."""
    name = "plan" if controls.plan else style
    count = PLAIN_CANDIDATES if name == PLAIN else STYLED_CANDIDATES
    seeds = [*(f"{controls.seed} {name} {n}" for n in range(count - 1)), None]
    return {"ranked": seeds, "sampled": seeds[:1], "greedy": seeds[-1:]}[controls.decoding]
