import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.inspection.origin import origin
from pipeline.knowledge.findings import VERDICTS, Checked, Support
from pipeline.maxent import Ranker
from pipeline.text.display.verdicts import SIGNS, as_evidence

FACT = "The X7 weighs <1.2> kg."
GREETING, TRUE, FALSE = (
    Support("no claim", 0.9),
    Support("supported", 0.8, FACT),
    Support("contradicted", 0.7, FACT),
)


@pytest.fixture(scope="session")
def result(segmented):
    pieces = ("Hi there! ", "context"), ("It is light, ", "plain"), ("at 2 kg.", "plain")
    return segmented(*pieces).with_check(Checked((GREETING, TRUE, FALSE), 0.2))


def test_json_has_the_faithfulness_and_each_segments_support(result):
    found = result.to_json()
    assert found["faithfulness"] == 0.2
    assert found["segments"][2]["support"] == {
        "verdict": "contradicted",
        "probability": 0.7,
        "evidence": FACT,
    }


def test_halves_keep_the_verdict_and_a_join_takes_the_gravest(result):
    assert result.with_boundary_toggled(13).supports == (GREETING, TRUE, TRUE, FALSE)
    assert result.with_boundary_toggled(10).supports == (TRUE, FALSE)
    assert result.with_boundary_toggled(23).supports == (GREETING, FALSE)
    assert result.with_boundary_toggled(23).with_boundary_toggled(23) == result


def test_a_corrected_verdict_is_certain_and_the_faithfulness_follows(result):
    cleared = result.with_verdict(2, "supported")
    assert cleared.supports[2] == Support("supported", 1.0, FACT)
    assert cleared.faithfulness == pytest.approx(0.9 * 0.8)
    assert cleared.corrected and not cleared.resegmented
    assert cleared.with_verdict(1, "not in the knowledge").faithfulness == 0
    assert cleared.with_verdict(2, "contradicted") == cleared.uncorrected() == result


def test_a_corrected_verdict_outlasts_a_new_boundary_and_a_new_check(result):
    split = result.with_verdict(2, "supported").with_boundary_toggled(26)
    again = split.with_check(Checked((GREETING, TRUE, GREETING, FALSE), 0.1))
    assert [support.verdict for support in again.supports] == ["no claim", *["supported"] * 3]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([3, 10, 13, 16, 23, 26]), st.integers(0, 9), st.sampled_from(VERDICTS))
    )
)
def test_correcting_a_verdict_changes_that_one_and_no_other(result, edits):
    for offset, number, verdict in edits:
        result = result.with_boundary_toggled(offset)
        expected = [support.verdict for support in result.supports]
        expected[index := number % len(expected)] = verdict
        result = result.with_verdict(index, verdict)
        assert [support.verdict for support in result.supports] == expected and 0 <= result.faithfulness <= 1


def test_without_knowledge_there_is_no_verdict(segmented):
    result = segmented(("Hello", "context"), knowledge=()).with_check(Checked())
    assert (result.supports, result.faithfulness) == ((), None)
    with pytest.raises(SegueError, match="no verdict"):
        result.with_verdict(0, "supported")


def test_each_verdict_is_written_out_and_tied_to_its_evidence(result):
    html = result._repr_html_()
    assert set(SIGNS) == set(VERDICTS) and "✗ contradicted 70%" in html and "<1.2>" not in html
    (key,) = set(re.findall(r'<div class="segment" [^>]*data-rests-on="(\w+)"', html))
    assert f'data-evidence="{key}"' in as_evidence(FACT) and html.count(as_evidence(FACT)) == 1


def test_the_weights_hash_follows_the_ranker():
    assert origin(Ranker({"a": 1.0})) == origin(Ranker({"a": 1})) != origin(Ranker({"a": 2.0}))
