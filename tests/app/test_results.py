import hashlib

import pytest

from app.results import figures
from pipeline.evaluation import experiments
from pipeline.evaluation.tables import LABELS, Figure, Row, Table
from pipeline.store.paths import SHIPPED


@pytest.mark.parametrize("name", experiments.EXPERIMENTS)
def test_every_result_file_is_of_the_shipped_weights(name):
    table = Table.load(name)
    if name == "variants":  # of the checkpoints on BART
        for folder in (f for f in table.checkpoints if f.startswith(("structures", "styles"))):
            weights = (SHIPPED / folder / "weights.safetensors").read_bytes()
            assert hashlib.sha1(weights).hexdigest().startswith(table.checkpoints[folder])
    else:
        assert table.checkpoints == experiments.weights_behind(name), f"run `{table.command}`"
    assert table.rows and all(row.turns and set(row.figures) <= set(LABELS) for row in table.rows)


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [
        ((-2, -3, -1), "Segue is ahead"),
        ((2, 1, 3), "Segue is behind"),
        ((-2, -4, 0.5), "no clear difference"),
    ],
)
def test_a_finding_follows_the_interval(gap, verdict):
    row = Row("plain BART", "", 9, {"f1_difference": Figure(*gap)}, setting="fine-tuned on 5%")
    assert f"Fine-tuned on 5%: **{verdict}**" in figures.finding(row)
