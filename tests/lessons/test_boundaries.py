from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

from pipeline.errors import SegueError
from pipeline.lessons.boundaries import Gap, relax, sample_latents, soft_samples
from pipeline.turns import Turn
from tests import tiny

TURN = Turn(("Is it light?",), ("It weighs 1.2 kg.",), "Café 🎉 yes, it weighs ≤1.2 kg.")


@pytest.fixture(scope="module")
def generator():
    return tiny.generator(styles=())


@pytest.fixture(scope="module")
def latents(generator):
    return sample_latents(generator, tiny.tokens(), TURN)


def test_gaps_lie_between_words_and_segments_tile_the_response(latents):
    assert [gap.after for gap in latents.gaps] == TURN.response.split()[:-1]
    for draw in latents.draws:
        assert "".join(latents.text[s.start : s.end] for s in draw.segments) == TURN.response
    assert len({draw.segments for draw in latents.draws}) > 1


@pytest.mark.parametrize("temperature", [0.1, 1, 5])
def test_rounding_the_soft_sample_gives_the_drawn_boundaries_at_any_temperature(latents, temperature):
    """The answer to the lesson's question."""
    for number, draw in enumerate(latents.draws):
        lengths = [len(latents.text[s.start : s.end].split()) for s in draw.segments]
        cuts = np.flatnonzero(np.array(latents.relaxed(number, temperature)) > 0.5) + 1
        assert [b - a for a, b in pairwise([0, *cuts, len(latents.gaps) + 1])] == lengths


def test_relaxing_is_the_gumbel_softmax_of_training():
    logits = torch.tensor([[0.0, 0.8]] * 5)
    torch.manual_seed(0)
    expected = torch.nn.functional.gumbel_softmax(logits, tau=0.5)[:, 1]
    torch.manual_seed(0)
    gumbels = -torch.empty_like(logits).exponential_().log()
    assert relax(0.8, (gumbels[:, 1] - gumbels[:, 0]).numpy(), 0.5) == pytest.approx(
        expected.numpy(), abs=1e-5
    )


def test_boundaries_are_drawn_as_often_as_the_posterior_says():
    gap = Gap("word", -1.0)
    assert np.mean(np.array(soft_samples(gap, 2.0)) > 0.5) == pytest.approx(gap.posterior, abs=0.03)


def test_the_boundary_term_covers_the_divergence_of_the_bars_shown(latents):
    """It also holds the prior's chances inside words, where the posterior has none, so it is no smaller."""
    q = np.array([gap.posterior for gap in latents.gaps])
    for draw in latents.draws:
        p = np.array(draw.prior)
        shown = (q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p))).sum()
        assert 0 < shown < draw.boundary_kl


def test_draws_neither_use_nor_move_the_shared_random_state(generator, latents):
    before = torch.manual_seed(5).get_state()
    assert sample_latents(generator, tiny.tokens(), TURN) == latents
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize(("response", "reason"), [("Yes.", "one word"), ("🎉 " * 40, "takes 64")])
def test_a_response_that_cannot_be_drawn_is_refused(generator, response, reason):
    with pytest.raises(SegueError, match=reason):
        sample_latents(generator, tiny.tokens(), replace(TURN, response=response))
