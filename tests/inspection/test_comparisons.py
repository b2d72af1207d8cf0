import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests

from pipeline.errors import SegueError
from pipeline.inspection import comparisons, estimates
from pipeline.inspection.comparisons import Choices, Comparison
from pipeline.inspection.estimates import Estimate, Sample

F = "faithfulness"
A, B, C = np.random.default_rng(0).uniform(0.2, 0.8, (3, 24))


def compared(results, *group_by, **choices):
    return Comparison(results, Choices(group_by or ("system",), measures=(F,), **choices))


@pytest.fixture
def system(answer):
    """A system's answers to the questions from `first` on, four to a conversation."""
    return lambda name, values, first=0, **extra: [
        answer(value, i, system=name, chat=i // 4, **extra) for i, value in enumerate(values, first)
    ]


def assert_same(estimate, test):
    assert (*estimate.interval, estimate.p) == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_answers_to_the_same_turns_get_the_paired_test_in_any_order(system):
    comparison = compared(system("a", A) + system("b", B)[::-1])
    (found,) = comparison.differences
    assert_same(found.estimate, stats.ttest_rel(B, A))
    assert (found.ours, found.theirs, found.estimate.count) == (("b",), ("a",), 24)
    assert found.method.startswith("paired")
    assert comparison.mean(F, ("a",)).interval == pytest.approx(
        tuple(stats.ttest_1samp(A, 0).confidence_interval())
    )


def test_answers_to_other_turns_get_welchs(system):
    (found,) = compared(system("a", A) + system("b", B[:9], first=100)).differences
    assert_same(found.estimate, stats.ttest_ind(B[:9], A, equal_var=False))
    assert found.method == "unpaired"


def test_answers_without_a_partner_are_left_out_and_counted(system):
    (found,) = compared(system("a", A) + system("b", B[:20])).differences
    assert_same(found.estimate, stats.ttest_rel(B[:20], A[:20]))
    assert found.method.endswith("4 without a partner left out")


def test_a_few_shared_turns_cost_no_response(system):
    (found,) = compared(system("a", A) + system("b", B, first=21)).differences
    assert (found.method, found.estimate.count) == ("unpaired", 48)
    assert found.estimate.value == pytest.approx(B.mean() - A.mean())


def test_repeated_answers_add_no_certainty(system):
    comparison = compared(system("a", A) * 3 + system("b", B) * 2)
    assert_same(comparison.differences[0].estimate, stats.ttest_rel(B, A))
    assert comparison.mean(F, ("a",)).interval == pytest.approx(
        tuple(stats.ttest_1samp(A, 0).confidence_interval())
    )


def test_conversations_of_equal_length_count_as_their_means(system):
    a, b = A.reshape(6, 4).mean(1), B.reshape(6, 4).mean(1)
    paired = compared(system("a", A) + system("b", B), conversation="chat")
    assert_same(paired.differences[0].estimate, stats.ttest_rel(b, a))
    apart = compared(system("a", A) + system("b", B, first=100), conversation="chat")
    assert_same(apart.differences[0].estimate, stats.ttest_ind(b, a, equal_var=False))


def test_units_of_any_size_on_both_sides_are_left_out_as_by_refitting():
    ours, theirs = np.random.default_rng(1).integers(0, 8, (2, 24))
    values, units, design = np.r_[A, B], np.r_[ours, theirs], np.c_[np.ones(48), np.arange(48) < 24]
    refits = [OLS(values[units != u], design[units != u]).fit().params[1] for u in range(8)]
    found = estimates.difference(Sample(A, ours), Sample(B, theirs))
    error = np.sqrt(7 * np.var(refits))
    assert (found.interval[1] - found.value) / error == pytest.approx(stats.t.ppf(0.975, 7))


@pytest.mark.parametrize("overlap", [0, 10, 20])
def test_intervals_cover_the_truth_when_conversations_differ(overlap):
    random, covered, naive = np.random.default_rng(2), 0, 0
    for _ in range(400):
        moods = random.normal(size=40)
        units = [first + np.repeat(range(20), random.integers(1, 12, 20)) for first in (0, 20 - overlap)]
        sides = [Sample(moods[own] + random.normal(size=len(own)), own) for own in units]
        covered += estimates.difference(*sides).p > 0.05
        naive += stats.ttest_ind(sides[0].values, sides[1].values).pvalue > 0.05
    assert 0.92 < covered / 400 < 0.985 and naive < covered


def test_p_values_are_corrected_by_holm_for_the_pairs_shown(system):
    results = system("a", A) + system("b", B + 0.15) + system("c", C + 0.05)
    for baseline, pairs in ((None, ["ba", "ca", "cb"]), ("b", ["ab", "cb"])):
        found = compared(results, baseline=baseline).differences
        assert [d.ours[0] + d.theirs[0] for d in found] == pairs
        expected = multipletests([d.estimate.p for d in found], method="holm")[1]
        assert [d.corrected_p for d in found] == pytest.approx(expected)
    assert estimates.holm([0.02, None, 0.021]) == pytest.approx([0.06, None, 0.06])


def test_two_columns_are_crossed_and_compared_one_at_a_time(system):
    results = [
        result
        for first, corpus in ((0, "wow"), (100, "dog"))
        for result in system("a", A, first, corpus=corpus) + system("b", B, first, corpus=corpus)
    ]
    found = compared(results, "system", "corpus").differences
    assert [(*d.ours, *d.theirs, d.method.split()[0]) for d in found] == [
        ("b", "wow", "a", "wow", "paired"),
        ("b", "dog", "a", "dog", "paired"),
        ("a", "dog", "a", "wow", "unpaired"),
        ("b", "dog", "b", "wow", "unpaired"),
    ]


@pytest.mark.parametrize("values", [[0.3], [0.1 + 0.2, 0.3, 0.3]])
@pytest.mark.parametrize("first", [0, 100])
def test_no_spread_claims_no_certainty(system, values, first):
    comparison = compared(system("a", values) + system("b", [0.7] * len(values), first))
    (found,) = comparison.differences
    assert comparison.mean(F, ("a",)).interval is found.estimate.interval is found.corrected_p is None


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(-0.001, 9, (-0.2, 0.2), 0.9), "0.00 [-0.20, 0.20]"),
        (Estimate(0.05, 9, (-0.002, 0.102), 0.06), "0.050 [-0.002, 0.102]"),
        (Estimate(0.05, 9, (-1e-9, 0.1), 0.05), "0.0500 [0.0000, 0.1000]"),
        (Estimate(-1e-17, 9), "0.00"),
    ],
)
def test_zero_has_no_sign(estimate, text):
    assert str(estimate) == text


def test_grouping_loses_no_response(answer):
    turns = [answer(1, by=by).turn for by in (*range(30), *range(10, 28), None, None)]
    groups = comparisons.grouped(turns, ["by"])
    assert list(groups) == [*((str(n),) for n in range(10, 28)), ("(blank)",), ("(the others)",)]
    assert sorted(row for rows in groups.values() for row in rows) == list(range(50))
    with pytest.raises(SegueError, match="100 groups"):
        comparisons.grouped([answer(1, a=n // 10, b=n % 10).turn for n in range(100)], ["a", "b"])


def test_the_likely_column_is_the_system_and_not_a_label_or_a_conversation(answer):
    turns = [answer(1, model=n % 2, label=n % 3, session_id=n // 6).turn for n in range(12)]
    assert comparisons.likely_choices(turns) == Choices(("model",), conversation="session_id")
