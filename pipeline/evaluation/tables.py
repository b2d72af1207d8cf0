"""Result files: tables of measures, each row naming the checkpoint, data and sample behind it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipeline.errors import SegueError
from pipeline.store.files import write_whole
from pipeline.store.paths import SHIPPED

FORMAT_VERSION = 1
FOLDER = SHIPPED / "results"

LABELS = {
    "answers_right": "Answers right %",
    "wrong_yes_or_no": "Wrong yes or no %",
    "stock_phrase": "Stock phrase %",
    "faithfulness": "Faithfulness %",
    "recall_at_1": "Recall at 1 %",
    "recall_at_7": "Recall at 7 %",
    "wrongly_unfit": "Nothing fits, with the answer %",
    "rightly_unfit": "Nothing fits, without it %",
    "auc": "AUC",
    "accuracy": "Right %",
    "f1": "F1",
    "f1_difference": "F1 less Segue's",
    "perplexity": "Perplexity",
    "copied": "Copied %",
    "on_style": "On style %",
    "keeps_a_fact": "Keeps a fact %",
    "invents_a_number": "Invents a number %",
    "commonest_opening": "Commonest opening %",
    "distinct_1": "Distinct-1",
    "distinct_2": "Distinct-2",
    "words": "Words a reply",
    "segments": "Segments a reply",
    "pklg": "pklg by similarity",
    "lklg": "lklg by similarity",
    "pklg_module": "pklg by module",
    "lklg_module": "lklg by module",
    "follows_plan": "Follows the plan %",
    "boundary_f1": "Boundary F1",
}


@dataclass(frozen=True)
class Figure:
    """A measure over turns, with its 95% bootstrap interval where it is a mean."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Row:
    system: str  # a structure's name, a baseline, a floor, or people
    data: str
    turns: int
    figures: Mapping[str, Figure]
    style: str = ""
    decoding: str = ""
    setting: str = ""  # whatever else the table varies


@dataclass(frozen=True)
class Table:
    name: str
    command: str
    checkpoints: Mapping[str, str]  # a digest of each one that it used
    rows: tuple[Row, ...]
    canaries: Mapping[str, str] = field(default_factory=dict)  # a few replies of the same weights and decoder

    def save(self, folder: Path) -> None:
        head = {"format_version": FORMAT_VERSION, **asdict(self)}
        rows = ",\n".join(json.dumps(row) for row in head.pop("rows"))
        write_whole(folder / f"{self.name}.json", f'{json.dumps(head)[:-1]}, "rows": [\n{rows}\n]}}\n')

    @classmethod
    def load(cls, name: str, folder: Path = FOLDER) -> "Table":
        try:
            stored = json.loads((folder / f"{name}.json").read_bytes())
            rows = (
                Row(**row | {"figures": {key: Figure(**figure) for key, figure in row["figures"].items()}})
                for row in stored["rows"]
            )
            return cls(
                name, stored["command"], stored["checkpoints"], tuple(rows), stored.get("canaries", {})
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SegueError(
                f"the results '{name}' cannot be read: `segue results` makes them again"
            ) from error
