"""Progress bars on stderr, one for each stage of a long job."""

from typing import Self

from tqdm import tqdm


class Bars:
    """Call it with (stage, done, total)."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._bar is None or self._bar.desc != stage or done < self._bar.n:
            self.close()
            self._bar = tqdm(desc=stage, total=total, initial=done, mininterval=1)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
