import itertools
import math
from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F

from pipeline.generator import objective
from pipeline.generator.families import BART, FLAN
from pipeline.generator.latents import carry, openings
from pipeline.training.examples import Example, collate, spell
from pipeline.turns import Turn
from tests import tiny

TURN = Turn(("Is it heavy?",), ("The X7 weighs 1.2 kg.",))


def batch_of(generator, *examples, tokens=None):
    tokens = tokens or tiny.tokens()
    spelt = [spell(example, tokens, generator.module_names) for example in examples]
    return collate(spelt, generator.encode([own.source for own in spelt]), tokens)


def states(generator, batch):
    modules = F.one_hot(batch.modules, len(generator.module_names)).float()
    return generator.force(batch.encoded, batch.reply, batch.boundaries, modules, None).states


@pytest.mark.parametrize("family", [BART, FLAN])
@torch.no_grad()
def test_with_the_additions_off_the_states_are_those_of_transformers(family):
    generator = tiny.generator(additions=False, family=family)
    example = Example.joined(TURN, [("Not at all. " * 6, "context"), ("I love its 1.2 kg.", "positive")])
    batch = batch_of(generator, example, tokens=tiny.tokens(family))
    everything = torch.ones_like(batch.encoded.knowledge)
    unmasked = replace(batch, encoded=replace(batch.encoded, knowledge=everything, context=everything))

    inputs = torch.tensor([[*generator.prefix, *batch.reply[0, :-1]]])
    theirs = tiny.published(family=family)(
        batch.source_tokens[None], decoder_input_ids=inputs, output_hidden_states=True
    )
    expected = theirs.decoder_hidden_states[-1][:, len(generator.prefix) - 1 :]
    assert torch.allclose(states(generator, unmasked), expected, atol=1e-3)
    assert not torch.allclose(states(generator, batch), expected, atol=0.1)


@torch.no_grad()
def test_only_the_context_module_hears_a_voice():
    generator = tiny.generator()
    for module, hears in (("context", True), ("plain", False)):
        batch = batch_of(generator, Example.joined(TURN, [("It is light.", module)]))
        given = batch.encoded, batch.reply, batch.boundaries, F.one_hot(batch.modules, 4).float()
        assert torch.equal(generator.force(*given, 1).states, generator.force(*given, 2).states) != hears


@pytest.mark.parametrize(
    ("module", "hidden", "seen"),
    [
        ("context", "knowledge", "context"),
        ("plain", "context", "knowledge"),
        ("positive", "context", "knowledge"),
    ],
)
@torch.no_grad()
def test_each_module_sees_only_its_own_part_of_the_source(module, hidden, seen):
    generator = tiny.generator()
    batch = batch_of(generator, Example.joined(TURN, [("Well, no.", module), ("It is light.", module)]))

    def with_noise_in(part):
        noise = torch.randn_like(batch.encoded.states) * getattr(batch.encoded, part)[..., None]
        return replace(batch, encoded=replace(batch.encoded, states=batch.encoded.states + noise))

    assert torch.equal(states(generator, with_noise_in(hidden)), states(generator, batch))
    assert not torch.allclose(states(generator, with_noise_in(seen)), states(generator, batch), atol=1e-2)


@torch.no_grad()
def test_adapters_act_only_from_their_own_segment_on():
    generator = tiny.generator()
    batch = batch_of(generator, Example.joined(TURN, [("It is light.", "plain"), ("I hate it.", "negative")]))
    before = states(generator, batch)
    generator.styles[0].adapters[0].up.bias.normal_()
    assert torch.equal(states(generator, batch), before)
    generator.styles[1].adapters[0].up.bias.normal_()
    changed = (states(generator, batch) != before).any(-1)
    assert changed.tolist() == (batch.modules == 3).tolist()


@torch.no_grad()
def test_padding_changes_nothing():
    generator = tiny.generator()
    short = Example.joined(Turn(("Hi",), ("Cats purr.",)), [("They purr.", "plain")])
    long = Example.joined(TURN, [("No, not at all.", "context"), ("It weighs 1.2 kg.", "plain")])

    def terms(*examples):
        return objective.terms(generator, batch_of(generator, *examples), torch.zeros(len(examples)) > 0, 1.0)

    for name in ("likelihood", "prior_supervision", "posterior_supervision", "module_kl", "boundary_kl"):
        assert torch.isclose(getattr(terms(short, long), name)[0], getattr(terms(short), name)[0], rtol=1e-4)


def test_a_module_lasts_until_the_next_boundary():
    boundaries = torch.tensor([[0.0, 1, 0, 1, 0]])
    choices = F.one_hot(torch.tensor([[2, 0, 1, 2, 0]])).float()
    assert carry(boundaries, choices).argmax(-1).tolist() == [[2, 2, 1, 1, 0]]
    assert openings(boundaries).tolist() == [[1, 0, 1, 0, 1]]


def every_derivation(generator, batch):
    """log p(R, M, Z) and log q(M, Z) of each way to segment the batch's one reply."""
    length, count = batch.reply.shape[1], len(generator.module_names)
    q_boundary, q_module = generator.posterior(batch.reply, torch.tensor([length]))
    q_boundary = q_boundary.masked_fill(~batch.may_end, -1e4)
    for ends in itertools.product([0.0, 1.0], repeat=length - 1):
        boundaries = torch.tensor([[*ends, 0.0]])
        opens = openings(boundaries).bool()
        for chosen in itertools.product(range(count), repeat=int(opens.sum())):
            modules = torch.tensor(chosen)[opens.cumsum(1) - 1]
            forced = generator.force(
                batch.encoded, batch.reply, boundaries, F.one_hot(modules, count).float(), None
            )

            def latent(boundary_logits, module_logits, boundaries=boundaries, modules=modules, opens=opens):
                m = F.binary_cross_entropy_with_logits(
                    boundary_logits[:, :-1], boundaries[:, :-1], reduction="sum"
                )
                return -float(m + F.cross_entropy(module_logits[opens], modules[opens], reduction="sum"))

            words = float(objective.token_log_probabilities(generator, forced, batch, None).sum())
            yield words + latent(forced.boundary_logits, forced.module_logits), latent(q_boundary, q_module)


@pytest.mark.parametrize("seed", [0, 1])
@torch.no_grad()
def test_the_elbo_is_below_the_log_likelihood_found_by_enumeration(seed):
    generator = tiny.generator(["positive"], seed)
    example = Example.joined(TURN, [("It is light", "plain")])
    joint, posterior = (
        torch.tensor(list(every_derivation(generator, batch_of(generator, example)))).double().T
    )
    assert float(posterior.exp().sum()) == pytest.approx(1, abs=1e-4)
    exact_elbo = float((posterior.exp() * (joint - posterior)).sum())

    draws = 300
    many = batch_of(generator, *[example] * draws)
    assert many.reply[0, -1] == tiny.tokens().eos
    sampled = objective.terms(generator, many, torch.ones(draws) > 0, 0.7).elbo
    error = float(sampled.std()) / math.sqrt(draws)
    assert float(sampled.mean()) == pytest.approx(exact_elbo, abs=4 * error)
    assert float(sampled.mean()) + 4 * error < float(joint.logsumexp(0))


def test_the_likelihood_alone_sends_gradients_to_the_posterior():
    generator = tiny.generator()
    example = Example.joined(TURN, [("Not at all.", "context"), ("It weighs 1.2 kg.", "plain")])
    parts = objective.terms(generator, batch_of(generator, *[example] * 4), torch.ones(4) > 0, 1.0)
    parts.likelihood.sum().backward()
    for row in generator.structure.posterior.head[-1].weight.grad:  # boundary, context, plain
        assert row.abs().sum() > 0
    assert generator.structure.posterior.lstm.weight_ih_l0_reverse.grad.abs().sum() > 0
    assert generator.styles[0].posterior.lstm.weight_ih_l0.grad.abs().sum() > 0
