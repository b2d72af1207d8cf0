"""The fast path against the float definition: on a tiny model, and on the shipped one."""

import random
from itertools import pairwise

import pytest
import torch
import torch.nn.functional as F

from pipeline import Controls, Request, Turn
from pipeline.decoding.batch import Batch, decode
from pipeline.decoding.lineup import decode_lines
from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.generator.families import BART, FLAN
from pipeline.generator.fast import graphs
from pipeline.generator.fast.generator import FastGenerator
from pipeline.generator.models import Models
from pipeline.replying import Attempt
from pipeline.runtime.sessions import Session
from pipeline.runtime.tracing import Trace
from tests import tiny

TURNS = [
    Turn(("What is a cello?",), ("The cello is a bowed instrument with four strings, tuned in fifths.",)),
    Turn(("I never sleep well.", "Why not?", "Too much tea, I guess."), ("Green tea has less caffeine.",)),
    Turn(("Tell me about the X7.",), ("The X7 laptop weighs 1.2 kg and its battery lasts 14 hours.",)),
]
REPLY = "I love it! It has four strings, and it weighs 1.2 kg, but I think the tea is a waste of money."


@pytest.fixture(scope="module", params=[BART, FLAN], ids=["bart", "t5"])
def family(request):
    return request.param


@pytest.fixture(scope="module")
def tokens(family):
    return tiny.tokens(family)


@pytest.fixture(scope="module")
def pair(family, tokens):
    """One tiny generator, in float and fast."""
    slow = tiny.generator(family=family)
    base = graphs.merged(tiny.base(family=family), slow.structure)
    built = graphs.encoder_graphs(base, tokens) | graphs.decoder_graphs(base, slow.structure, tokens)
    styles = dict(zip(slow.module_names[2:], slow.styles, strict=True))
    return slow, FastGenerator(base, slow.structure, styles, {n: Session(g) for n, g in built.items()})


@pytest.fixture(scope="module")
def fast():
    return Models()


@torch.no_grad()
def states(generator, tokens, modules):
    """Of `REPLY` to each turn, with the given modules taking turns token by token."""
    encoded = generator.encode([tokens.source(turn.knowledge, turn.context) for turn in TURNS])
    reply = torch.tensor([[*tokens.ids(REPLY), tokens.eos]] * len(TURNS))
    chosen = torch.tensor(modules).repeat(reply.numel())[: reply.numel()].view_as(reply)
    gates = F.one_hot(chosen, len(generator.module_names)).float()
    return generator.force(encoded, reply, torch.zeros(reply.shape), gates, 2).states


def written(generator, writers):
    for _ in decode(generator, writers):
        pass
    return writers


@pytest.mark.parametrize("modules", [[0], [1], [2], [3], [0, 1, 2, 2, 3]])
def test_each_module_does_what_it_does_in_float(pair, tokens, modules):
    expected, found = (states(generator, tokens, modules) for generator in pair)
    by_another = states(pair[0], tokens, [(module + 1) % 4 for module in modules])
    assert (found - expected).norm() < 0.15 * (by_another - expected).norm()


@torch.no_grad()
def test_the_output_layer_keeps_the_order_of_its_list(pair, tokens):
    h, listed = states(pair[0], tokens, [1])[0], torch.tensor([2, 17, 299, 300, 5000])
    expected, found = (generator.output_layer(listed)(h) for generator in pair)
    torch.testing.assert_close(found, expected, atol=0.05 * float(expected.std()), rtol=0)


@pytest.mark.parametrize("strength", [0.0, 0.5, 1.5])
@torch.no_grad()
def test_strength_and_the_adapters_effect_are_as_in_float(pair, tokens, strength):
    source, ids = tokens.source(TURNS[0].knowledge, ()), torch.tensor([[2, 0, 38, 657]])
    gates = torch.tensor([[[0, 1, 0, 0], [0, 0, strength, 0], [0, 0, 0, strength], [0, 0, 0, strength]]])
    expected, found = (
        g.read(ids, torch.arange(4)[None], g.remember(g.encode([source])), gates)[1] for g in pair
    )
    torch.testing.assert_close(found, torch.zeros(1, 4) if expected is None else expected, atol=0, rtol=0.05)


def test_a_row_is_not_affected_by_a_huge_one_beside_it():
    torch.manual_seed(0)
    weight, x = torch.randn(32, 64), torch.randn(50, 64)
    x[:, 3] += 40  # an outlying channel, which would leave plain int8 an error of 9%
    with Trace() as trace:
        y = F.linear(trace.standing_for(x, trace.input("x")), weight)
    run = Session(trace.finish({"y": y}))
    assert torch.equal(run(x=x[:1])[0], run(x=torch.cat([x[:1], 1000 * x]))[0][:1])
    assert (run(x=x)[0] - y).std() < 0.02 * y.std(0).mean()


@pytest.mark.slow
@torch.no_grad()
def test_the_shipped_model_predicts_as_in_float(fast):
    def predictions(models):
        generator = models.generator(styles=["positive", "negative"])
        output = generator.output_layer(generator.structure.words.nonzero()[:, 0])
        return output(states(generator, models.tokens, [0] * 4 + [1] * 8 + [2] * 5 + [3] * 9)).log_softmax(-1)

    expected, found = predictions(Models(fast=False)), predictions(fast)
    assert 0 < (expected.exp() * (expected - found)).sum(-1).mean() < 0.01


@pytest.mark.slow
def test_a_reply_is_the_same_alone_among_other_styles_and_among_other_turns(fast):
    def last_writer(*requests):
        controls = Controls(decoding="sampled", seed=5)
        lines = [line for own in requests for line in Attempt.at(fast, Request(*own, controls)).lines]
        for _ in decode_lines(fast, lines):
            pass
        return lines[-1].writers[0]

    expected = last_writer((TURNS[0], ["negative"]))
    for others in ([], [(turn, ["positive"]) for turn in TURNS[1:]]):
        found = last_writer(*others, (TURNS[0], ["plain", "positive", "negative"]))
        assert found.text() == expected.text()
        logs = [[step.log_probability for step in writer.steps] for writer in (found, expected)]
        assert logs[0] == pytest.approx(logs[1], abs=1e-4)  # one different rounding to int8 would be 0.01


@pytest.mark.parametrize("path", [0, 1], ids=["float", "fast"])
def test_rows_that_join_leave_and_share_their_beginnings_write_what_they_write_alone(pair, tokens, path):
    generator, chance = pair[path], random.Random(path)
    turns = [*TURNS, Turn((), (REPLY * 3,))]
    asked = [
        (tokens.source(turn.knowledge, turn.context), Steering(style), seed)
        for turn in turns
        for style, seed in (("positive", "1"), ("positive", "2"), ("positive", "2"), ("plain", None))
    ]
    writers, batch, rows, readings = [Writer(tokens, *own) for own in asked], Batch(), 0, set()
    for first, last in pairwise([0, 4, 5, 8, 13, 16]):
        batch.join(generator, writers[first:last])
        for step in range(chance.choice([1, 3, 8])):
            batch.step()
            rows += len(batch.rows)
            readings |= {(first, step, row.slot) for row in batch.rows}
        batch.leave(writers[:4] if last == 8 else ())
    while batch.rows:
        batch.step()
    assert len(readings) < rows and not any(writer.finished for writer in writers[:4])
    for writer, own in list(zip(writers, asked, strict=True))[4::2]:
        (alone,) = written(generator, [Writer(tokens, *own)])
        assert (writer.text(), writer.segments()) == (alone.text(), alone.segments())
        logs = [[step.log_probability for step in one.steps] for one in (writer, alone)]
        assert logs[0] == pytest.approx(logs[1], abs=1e-4 if path else 5e-3)


def test_the_cache_gives_what_teacher_forcing_gives(pair, tokens):
    generator = pair[1]
    sources = [tokens.source(turn.knowledge, turn.context) for turn in TURNS]
    for writer in written(generator, [Writer(tokens, s, Steering("positive"), "1") for s in sources]):
        reply = torch.tensor([[step.token for step in writer.steps]])
        modules = torch.tensor([[generator.module_names.index(step.module) for step in writer.steps]])
        with torch.no_grad():
            encoded, gates = generator.encode([writer.source]), F.one_hot(modules, 4).float()
            forced = generator.force(encoded, reply, torch.zeros(reply.shape), gates, 2)
        found = [step.boundary_probability for step in writer.steps]
        assert found == pytest.approx(forced.boundary_logits[0].sigmoid().tolist(), abs=5e-3)
