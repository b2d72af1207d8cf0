import pytest
from scipy import stats

from pipeline.inspection import statistics

COUNT = statistics.measures([])[statistics.SEGMENTS]
LKLG = statistics.measures([])[statistics.LKLG]


@pytest.fixture
def with_counts(segmented):
    return lambda counts: [segmented(*[("word ", "context")] * count) for count in counts]


def test_intervals_are_students_and_welchs(with_counts):
    ours, theirs = [4, 5, 7, 6, 5, 9], [1, 2, 2, 3]
    found = statistics.mean(with_counts(ours), COUNT)
    assert found.interval == pytest.approx(tuple(stats.ttest_1samp(ours, 0).confidence_interval()))
    found = statistics.difference(with_counts(ours), with_counts(theirs), COUNT)
    assert found.interval == pytest.approx(
        tuple(stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval())
    )
    assert found.value == 4 and found.excludes_zero


@pytest.mark.parametrize("counts", [[2], [2, 2, 2]])
def test_no_spread_claims_no_certainty(with_counts, counts):
    assert statistics.mean(with_counts(counts), COUNT).interval is None
    assert not statistics.difference(with_counts(counts), with_counts([1, 1]), COUNT).excludes_zero


def test_turns_without_knowledge_are_left_out_of_what_needs_it(segmented):
    knowing, unknowing = segmented(("It weighs 1.2 kg.", "plain")), segmented(("Hi", "context"), knowledge=())
    assert statistics.mean([knowing, unknowing], LKLG) == statistics.Estimate(1.0, 1)
    assert statistics.mean([unknowing], LKLG) is None
    assert statistics.transitions([knowing, unknowing]) == {("(start)", "plain"): 1, ("plain", "(end)"): 1}


def test_positions_share_out_each_fifth_of_the_text(segmented):
    found = statistics.positions([segmented(("abcd ", "context"), ("efghi", "plain"))])
    assert found == {"context": pytest.approx([1, 1, 0.5, 0, 0]), "plain": pytest.approx([0, 0, 0.5, 1, 1])}


def test_grouping_loses_no_response(segmented):
    results = [
        segmented(("Hi", "context"), extra={"by": by}) for by in ("c", 2, "a", "a", None, 2, "d", None)
    ]
    sizes = {name: len(group) for name, group in statistics.grouped(results, "by", most=4).items()}
    assert list(sizes.items()) == [("2", 2), ("a", 2), ("(blank)", 2), ("(the others)", 2)]
