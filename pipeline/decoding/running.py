"""Decodes that keep running while the lines of any number of requests join and leave them."""

from collections.abc import Sequence
from contextlib import suppress

from pipeline.decoding.batch import Batch
from pipeline.decoding.lineup import Line
from pipeline.errors import SegueError
from pipeline.generator.model import Generator
from pipeline.generator.models import Models


class Running:
    """One batch for each structure. Rows keep the weights that they began with, if these are taught anew."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._batches: list[Batch] = []

    def join(self, lines: Sequence[Line]) -> None:
        for structure, family in dict.fromkeys((line.structure, line.family) for line in lines):
            own = [line for line in lines if (line.structure, line.family) == (structure, family)]
            styles = sorted({style for line in own for style in line.styles})
            generator = self._models.generator(structure, styles, family)
            for batch in self._batches:
                if wider := self._widened(batch, generator, own[0]):
                    generator = wider
                    break
            else:
                self._batches.append(batch := Batch())
            batch.join(generator, [writer for line in own for writer in line.writers])

    def leave(self, lines: Sequence[Line]) -> None:
        for batch in self._batches:
            batch.leave({writer for line in lines for writer in line.writers})
        self._batches = [batch for batch in self._batches if batch.rows]

    def step(self) -> None:
        for batch in self._batches:
            batch.step()
        self.leave(())

    def _widened(self, batch: Batch, generator: Generator, line: Line) -> Generator | None:
        """With the styles that `batch` uses too, unless its weights have changed or gone since it began."""
        if batch.generator.structure is not generator.structure:
            return None
        had = dict(zip(batch.generator.module_names[2:], batch.generator.styles, strict=True))
        used = {style for row in batch.rows for style in row.writer.steering.styles(list(had))}
        with suppress(SegueError):
            if all(self._models.style(name, line.family) is had[name] for name in used):
                styles = sorted(used.union(generator.module_names[2:]))
                return self._models.generator(line.structure, styles, line.family)
        return None
