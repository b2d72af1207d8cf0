"""The reading ranker's search, against enumeration."""

import math
from dataclasses import replace
from itertools import chain, combinations, islice, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.maxent import Ranker
from pipeline.ranking.reading.agreement import agreement
from pipeline.ranking.reading.boundaries import PASSAGE_WORDS, candidate_cuts, clause_breaks, likeliest_sets
from pipeline.ranking.reading.candidates import Evidence, candidates
from pipeline.ranking.reading.modules import WINDOW, windows
from pipeline.ranking.reading.readings import best_readings, marginals, rank
from pipeline.ranking.shared import shared_features
from pipeline.turns import Segment, Turn

MODULES = ("context", "plain", "positive")
RANKER = Ranker({"boundary log-odds by the probe": 1, "module differs from the labelling rule's": -2})
quick = settings(max_examples=25, derandomize=True, deadline=None)


def evidence(probabilities):
    text = " ".join(["cats", "purr,", "I", "think."][i % 4] for i in range(len(probabilities) + 1))
    sources = {"probe": probabilities, "posterior": probabilities[::-1], "clause breaks": clause_breaks(text)}
    labels = {span: "plain" for cuts in chain(*candidate_cuts(sources)) for span in pairwise(cuts)}
    modules = {"probe": [(0.5, 0.3, 0.2)] * (len(probabilities) + 1)}
    return Evidence(Turn(knowledge=("Cats purr.",), response=text), MODULES, sources, modules, labels)


@quick
@given(st.lists(st.floats(-5, 5), max_size=7))
def test_sets_of_boundaries_come_likeliest_first(odds):
    every = [gaps for size in range(len(odds) + 1) for gaps in combinations(range(len(odds)), size)]
    found = [tuple(gaps) for gaps in likeliest_sets(odds)]
    assert sorted(found) == sorted(every)
    totals = [sum(odds[gap] for gap in gaps) for gaps in found]
    assert totals == pytest.approx(sorted(totals, reverse=True))


@quick
@given(st.lists(st.floats(0, 1), max_size=6), st.integers(1, 25))
def test_every_reading_tiles_the_text_and_the_marginals_are_probabilities(pattern, repeats):
    found = evidence(pattern * repeats)
    ranked = rank(RANKER, found)
    for reading in best_readings(ranked, 4):
        assert "".join(found.turn.response[s.start : s.end] for s in reading.segments) == found.turn.response
    boundaries, modules = marginals(ranked, found.offsets, MODULES)
    assert all(0 <= p <= 1 + 1e-9 for p in boundaries)
    assert modules.sum(1).tolist() == pytest.approx([1] * len(modules))


def test_the_best_readings_of_a_long_response_are_those_of_enumeration():
    ranked = rank(
        RANKER, evidence([0.9 if i % 17 == 16 else 0.3 / (1 + i % 13) for i in range(PASSAGE_WORDS + 9)])
    )
    every = sorted((math.prod(p for p, _ in choice) for choice in product(*ranked)), reverse=True)
    assert len(ranked) == 2
    assert [reading.probability for reading in best_readings(ranked, 6)] == pytest.approx(every[:6])


def test_reading_counts_the_shared_features_just_as_writing_does():
    found = evidence([0.2, 0.6, 0.4, 0.9, 0.1])
    for candidate in islice(chain(*candidates(found)), 60):
        shared = shared_features(found.turn.response, candidate.segments, found.turn)
        assert shared.items() <= candidate.features.items()


def test_every_style_has_the_same_shared_features():
    def features(module):
        return shared_features("I love cats.", [Segment(0, 12, module)], Turn(knowledge=("Cats purr.",)))

    assert features("positive") == features("pirate") != features("plain")


def test_clause_breaks_pass_over_abbreviations_lists_and_loose_marks():
    text = "Dr. No has cats, dogs and fish , but I don't . Do you?"
    assert [word for word, cut in zip(text.split()[1:], clause_breaks(text), strict=True) if cut] == [
        "but",
        "Do",
    ]


def test_a_change_of_module_is_proposed_as_a_boundary_inside_a_discourse_unit():
    sources = {"probe": [0.0, 0.0, 0.9], "posterior": [0.0, 0.0, 0.9], "module changes": [0.9, 0.0, 0.0]}
    assert candidate_cuts(sources)[0][0] == (0, 1, 3, 4)


def test_no_candidate_gives_context_to_what_the_checker_finds_stated():
    found = evidence([0.0, 1.0, 0.0])

    def openings(own):
        return {c.segments[0].module for c in chain(*candidates(own)) if len(c.segments) == 2}

    assert openings(found) == set(MODULES)
    assert openings(replace(found, stated=frozenset({0, 1}))) == {"plain", "positive"}


def test_agreement_counts_starts_and_words_alike():
    offsets, reference = [0, 2, 4, 6, 8], [Segment(0, 2, "context"), Segment(2, 8, "plain")]
    assert agreement(offsets, reference, reference) == 1
    assert agreement(offsets, [Segment(0, 8, "plain")], reference) == pytest.approx((2 / 3 + 3 / 4) / 2)


@quick
@given(st.lists(st.sampled_from(["word"] * 9 + ["end."]), min_size=1, max_size=9), st.integers(1, 30))
def test_the_module_heads_windows_tile_the_words(pattern, repeats):
    words = pattern * repeats
    runs = [words[window] for window in windows(" ".join(words))]
    assert list(chain(*runs)) == words and all(0 < len(run) <= WINDOW for run in runs)
