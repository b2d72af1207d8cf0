import math

import pytest
import torch

from pipeline.evaluation import variants as experiment
from pipeline.generator.families import BART, FLAN, Family
from pipeline.generator.model import Generator, Structure
from pipeline.training import answers, loop, questions, recipes
from pipeline.training.corpora import Corpora
from pipeline.training.trainer import Settings, Trainer
from pipeline.training.variants import PLAIN_BART, PLAIN_FLAN, WEAK_LABELS, Variant, share_of
from pipeline.turns import Turn
from tests import tiny

EXAMPLES = questions.written(answers.turns("dev"))[:200]
SETTINGS = Settings(1, batch=4, elbo_share=0.5)


@pytest.fixture
def variant(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path))
    monkeypatch.setattr(Family, "base", lambda self: tiny.base(family=BART))
    monkeypatch.setattr(loop, "has_bfloat16", lambda: False)
    monkeypatch.setattr(recipes, "passes", lambda name, corpora: [(EXAMPLES[:8], SETTINGS)])
    return lambda name: Variant(name, Corpora(tmp_path))


@pytest.fixture
def fits(monkeypatch):
    calls, fit = [], Trainer.fit

    def recorded(self, examples, settings):
        calls.append((examples, settings))
        fit(self, examples, settings)

    monkeypatch.setattr(Trainer, "fit", recorded)
    return calls


@torch.no_grad()
def test_plain_bart_has_the_perplexity_that_transformers_gives(variant):
    plain, original, tokens = variant(PLAIN_BART), tiny.published(family=BART), tiny.tokens(BART)
    turns = [Turn(("Is it old?",), ("Rome is old.",), "Yes, very old."), Turn(("Hi",), (), "Hello there.")]
    nats, length = 0.0, 0
    for turn in turns:
        source = torch.tensor([tokens.source(turn.knowledge, turn.context).ids])
        reply = tokens.ids(turn.response)
        states = original(source, decoder_input_ids=torch.tensor([[*plain.base.prefix, *reply]]))[0]
        logits = states[0, 1:] @ original.shared.weight.T
        nats += torch.nn.functional.cross_entropy(logits, torch.tensor([*reply, tokens.eos]), reduction="sum")
        length += len(reply) + 1
    trainer = Trainer(Generator(plain.base, Structure(plain.base), {}), [], plain.tokens)
    figure = experiment.perplexity(trainer, turns, exact=True)
    assert figure.value == pytest.approx(math.exp(nats / length), rel=1e-3)


@pytest.mark.parametrize("name", [PLAIN_BART, WEAK_LABELS])
def test_a_variant_has_the_recipes_replies_and_steps_and_is_trained_once(variant, fits, name):
    def weights(share=1.0):
        return variant(name).trained("casual", share).generator.structure.state_dict()

    first = weights()
    assert len(fits) == 2  # `general`, and then `casual`
    for examples, settings in fits:
        assert [e.turn.response for e in examples] == [e.turn.response for e in EXAMPLES[:8]]
        assert ({s.module for e in examples for s in e.segments} == {"context"}) == (name == PLAIN_BART)
        assert (examples[1].turn.knowledge[0] == "positive") == (name == PLAIN_BART)
        assert settings == Settings(1, batch=4, elbo_share=0)
    again, before = weights(), weights(share=0)
    assert len(fits) == 2 and all(torch.equal(weight, again[n]) for n, weight in first.items())
    assert any(not torch.equal(weight, before[n]) for n, weight in first.items())


def test_plain_flan_is_told_the_verdict_and_the_style_and_has_no_knowledge_side(variant, fits, monkeypatch):
    monkeypatch.setattr(Family, "base", lambda self: tiny.base(family=FLAN))
    plain = Variant(PLAIN_FLAN, variant(PLAIN_FLAN).corpora, FLAN)
    trainer = plain.taught([(EXAMPLES[:8], SETTINGS)])
    ((examples, _),) = fits
    assert [e.answer for e in examples] == [e.answer for e in EXAMPLES[:8]] and examples[0].answer
    assert examples[1].turn.knowledge[0] == "positive" and not trainer.generator.styles
    assert all(weight.isfinite().all() for weight in trainer.generator.structure.parameters())
    turn = EXAMPLES[0].turn
    (writer,) = experiment.greedy(trainer, [turn], answers=["no"])
    told = tiny.tokens(FLAN).source(turn.knowledge, turn.context, "no")
    assert (writer.source.ids, writer.source.split) == (told.ids, 0)


def test_a_smaller_share_is_part_of_a_larger():
    small, large = (share_of(EXAMPLES, share) for share in (0.2, 0.6))
    assert all(example in large for example in small)
    assert 25 < len(small) < 55 and 100 < len(large) < 140 and share_of(EXAMPLES, 1) == EXAMPLES


def test_the_difference_in_f1_is_paired():
    turns = [Turn(response="red fox"), Turn(response="blue jay"), Turn()]
    figure = experiment.f1_difference(turns, ["red fox", "blue jay", "x"], ["red hen", "blue tit", "y"])
    assert (figure.value, figure.low, figure.high) == (50, 50, 50)
