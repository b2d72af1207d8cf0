import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.inspection import statistics


def test_turns_without_knowledge_are_left_out_of_what_needs_it(segmented):
    knowing, unknowing = segmented(("It weighs 1.2 kg.", "plain")), segmented(("Hi", "context"), knowledge=())
    assert statistics.values([knowing, unknowing], statistics.measures([])[statistics.LKLG]) == [1.0]
    assert statistics.transitions([knowing, unknowing]) == {("(start)", "plain"): 1, ("plain", "(end)"): 1}


def test_positions_share_out_each_fifth_of_the_text(segmented):
    found = statistics.positions([segmented(("abcd ", "context"), ("efghi", "plain"))])
    assert found == {"context": pytest.approx([1, 1, 0.5, 0, 0]), "plain": pytest.approx([0, 0, 0.5, 1, 1])}


def segments_histogram(segmented, counts):
    results = [segmented(*[("word ", "context")] * count, knowledge=()) for count in counts]
    found = statistics.histograms({"all": results})[0]
    assert found.title == statistics.SEGMENTS
    return dict(zip(found.bins, found.counts["all"], strict=True))


def test_a_histogram_reaches_the_largest_value(segmented):
    assert segments_histogram(segmented, [1, 7, 12, 12]) == {
        str(n): [1, 7, 12, 12].count(n) for n in range(1, 13)
    }
    assert segments_histogram(segmented, [1, 2] * 100 + [1500]) == {"1": 100, "2": 100, "3–1,500": 1}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(counts=st.lists(st.integers(1, 150), min_size=1, max_size=8))
def test_each_bin_holds_what_its_name_says(segmented, counts):
    found = segments_histogram(segmented, counts)
    assert sum(found.values()) == len(counts) and len(found) <= 21
    for name, count in found.items():
        ends = [int(end) for end in name.split("–")]
        assert count == sum(ends[0] <= n <= ends[-1] for n in counts)


def test_a_share_on_an_edge_goes_in_the_bin_that_it_opens(answer):
    found = statistics.histograms({"all": [answer(value) for value in (0, 0.3, 0.7, 1)]})[0]
    assert [n for n, count in zip(found.bins, found.counts["all"], strict=True) if count] == [
        "0–0.1", "0.3–0.4", "0.7–0.8", "0.9–1",
    ]  # fmt: skip
