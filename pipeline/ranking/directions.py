"""The dialogue ranker's weights: the reversible model that Segue uses, and the two it is compared with."""

from pipeline.maxent import Ranker
from pipeline.store.paths import SHIPPED

FOLDER = SHIPPED / "ranker"
REVERSIBLE = "reversible"
FILES = {REVERSIBLE: "weights.json", "reading only": "reading-only.json", "writing only": "writing-only.json"}


def load(model: str = REVERSIBLE) -> Ranker:
    return Ranker.load(FOLDER / FILES[model])
