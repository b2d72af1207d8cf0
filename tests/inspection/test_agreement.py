import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from pipeline.errors import SegueError
from pipeline.inspection import agreement
from pipeline.inspection.comparisons import Choices, Comparison

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.uniform(size=150).round(1)  # with ties
NOISY = VALUES + RANDOM.normal(0, 0.3, 150)
GOOD = NOISY > 0.5
AUC = stats.mannwhitneyu(VALUES[GOOD], VALUES[~GOOD]).statistic / (GOOD.sum() * (~GOOD).sum())


@pytest.fixture
def agreed(answer):
    def find(labels, values=VALUES, chats=None):
        results = [
            answer(value, i, label=label, chat=chats and i % chats)
            for i, (value, label) in enumerate(zip(values, labels, strict=True))
        ]
        comparison = Comparison(results, Choices(conversation="chat", measures=("faithfulness",)))
        return {(a.target, a.statistic): a.estimate for a in agreement.agreements(comparison, "label")}

    return find


@pytest.mark.parametrize(
    ("yes", "no", "name"), [(True, False, "true"), ("1", "0", "1"), ("Good", "bad", "Good")]
)
def test_two_labels_give_auc_and_kappa(agreed, yes, no, name):
    found = agreed([yes if good else no for good in GOOD])
    assert found[name, agreement.AUC].value == pytest.approx(AUC)
    counts = stats.contingency.crosstab(VALUES >= 0.5, GOOD).count
    kappa, oracle = found[name, agreement.KAPPA], cohens_kappa(counts)
    assert kappa.value == pytest.approx(oracle.kappa)
    assert kappa.interval == pytest.approx((oracle.kappa_low, oracle.kappa_upp), abs=0.02)


def test_ratings_give_spearman_and_skip_what_is_missing(agreed):
    ratings = (NOISY * 4).round() / 2
    (found,) = agreed(["NA", None, *(str(rating).replace(".", ",") for rating in ratings[2:])]).values()
    assert (found.value, found.count) == pytest.approx(
        (stats.spearmanr(VALUES[2:], ratings[2:]).statistic, 148)
    )


def test_several_names_are_each_set_against_the_rest(agreed):
    found = agreed(["Full" if good else ("generic", "Generic ", "Not")[i % 3] for i, good in enumerate(GOOD)])
    assert len(found) == 6 and found["Full", agreement.AUC].value == pytest.approx(AUC)


def test_copies_within_a_conversation_add_no_certainty(agreed):
    once = agreed(GOOD[:40].tolist(), VALUES[:40])["true", agreement.AUC]
    thrice = agreed(GOOD[:40].tolist() * 3, [*VALUES[:40]] * 3, chats=40)["true", agreement.AUC]
    assert thrice.interval == pytest.approx(once.interval)


@pytest.mark.parametrize(
    ("labels", "cause"), [(["ok"] * 150, "two different"), ([f"note {i}" for i in range(150)], "no labels")]
)
def test_a_column_that_holds_no_labels_is_refused(agreed, labels, cause):
    with pytest.raises(SegueError, match=cause):
        agreed(labels)
