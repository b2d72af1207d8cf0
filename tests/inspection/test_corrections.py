import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.ranking.reading.boundaries import word_offsets
from pipeline.turns import Segment


def test_the_shares_follow_a_correction_and_the_rankers_reading_is_kept(segmented):
    result = segmented(("I like it. It weighs 1.2 kg.", "plain"))
    corrected = result.with_boundary_toggled(11).with_module(0, "context")
    assert corrected.to_json() == {
        "id": "1",
        "text": "I like it. It weighs 1.2 kg.",
        **dict.fromkeys(("pklg", "pklg_module"), 0.5),
        **dict.fromkeys(("lklg", "lklg_module"), 4 / 7),
        "faithfulness": None,
        "segments": [
            {"start": 0, "end": 11, "module": "context", "support": None},
            {"start": 11, "end": 28, "module": "plain", "support": None},
        ],
    }
    assert corrected.corrected and corrected.ranker_segments == result.segments and not result.corrected


def test_a_joined_segment_takes_the_module_of_its_longer_part(segmented):
    result = segmented(("Oh, ", "context"), ("it weighs 1.2 kg.", "plain"))
    assert result.with_boundary_toggled(4).segments == (Segment(0, 21, "plain"),)


@pytest.mark.parametrize("offset", [-1, 0, 1, 2, 4, 9, 99])
def test_a_boundary_goes_only_between_words(segmented, offset):
    with pytest.raises(SegueError, match="between two words"):
        segmented((" Oh  dear", "context")).with_boundary_toggled(offset)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 5)))
def test_toggling_changes_that_boundary_and_no_other(segmented, words):
    result = segmented((" Café 🎉  is\nopen, I think ", "context"))
    offsets, expected = word_offsets(result.text), {0}
    for word in words:
        result = result.with_boundary_toggled(offsets[word])
        expected ^= {offsets[word]}
    assert {segment.start for segment in result.segments} == expected
    assert "".join(result.text[s.start : s.end] for s in result.segments) == result.text
