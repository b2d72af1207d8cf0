import numpy as np
import pytest

from pipeline.evaluation.support import auc


def test_auc_is_the_share_of_pairs_in_order():
    rng = np.random.default_rng(0)
    labels = rng.random(60) < 0.4
    scores = rng.integers(0, 5, 60) + labels
    pairs = [(a > b) + (a == b) / 2 for a in scores[labels] for b in scores[~labels]]
    found = auc(scores, labels)
    assert found.value == pytest.approx(100 * np.mean(pairs))
    assert found.low < found.value < found.high
