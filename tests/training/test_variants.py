import math
import random

import pytest
import torch

from pipeline.evaluation import variants as experiment
from pipeline.generator.bart import from_published
from pipeline.generator.model import Structure
from pipeline.generator.tokens import EOS, PREFIX
from pipeline.training import loop, recipes, sheets, variants
from pipeline.training.corpora import Corpora
from pipeline.training.trainer import Settings, Trainer
from pipeline.training.variants import PLAIN_BART, SEGUE, WEAK_LABELS, Variant, share_of
from pipeline.turns import Turn
from tests import tiny

RNG = random.Random(0)
EXAMPLES = [sheets.plain_answer(sheets.sheet(RNG).fact, RNG) for _ in range(200)]
SETTINGS = Settings(1, batch=4, elbo_share=0.5)


@pytest.fixture
def variant(tmp_path, monkeypatch):
    original = tiny.published()
    bart = from_published(original.config.to_dict(), original.state_dict())
    monkeypatch.setattr(variants, "load_bart", lambda folder: bart)
    monkeypatch.setattr(loop, "has_bfloat16", lambda: False)
    monkeypatch.setattr(recipes, "passes", lambda name, corpora: [(EXAMPLES[:8], SETTINGS)] * 2)
    return lambda name: Variant(name, Corpora(tmp_path, tmp_path))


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
    plain, original = variant(PLAIN_BART), tiny.published()
    turns = [Turn(("Is it old?",), ("Rome is old.",), "Yes, very old."), Turn(("Hi",), (), "Hello there.")]
    nats, length = 0.0, 0
    for turn in turns:
        source = torch.tensor([tiny.tokens().source(turn.knowledge, turn.context).ids])
        reply = tiny.tokens().ids(turn.response)
        states = original(source, decoder_input_ids=torch.tensor([[*PREFIX, *reply]])).last_hidden_state
        logits = states[0, 1:] @ original.shared.weight.T
        nats += torch.nn.functional.cross_entropy(logits, torch.tensor([*reply, EOS]), reduction="sum")
        length += len(reply) + 1
    figure = experiment.perplexity(plain.trainer(Structure(plain.bart.shape)), turns, exact=True)
    assert figure.value == pytest.approx(math.exp(nats / length), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "modules"), [(PLAIN_BART, {"context"}), (WEAK_LABELS, {"context", "plain"})]
)
def test_a_variant_has_the_recipes_turns_and_steps_and_is_trained_once(variant, fits, name, modules):
    first = variant(name).structure("casual")
    assert len(fits) == 4  # two passes each for `general` and for `casual`
    for examples, settings in fits:
        assert [example.turn for example in examples] == [example.turn for example in EXAMPLES[:8]]
        assert {segment.module for example in examples for segment in example.segments} == modules
        assert settings == Settings(1, batch=4, elbo_share=0)
    again = variant(name).structure("casual")
    assert len(fits) == 4 and all(
        torch.equal(w, again.state_dict()[n]) for n, w in first.state_dict().items()
    )
    before = variant(name).structure("casual", share=0).state_dict()
    assert any(not torch.equal(weight, before[n]) for n, weight in first.state_dict().items())


def test_the_token_baseline_learns_every_style_with_its_name(variant, fits):
    variant(PLAIN_BART).told(["positive", "negative"])
    examples, _ = fits[-1]
    assert [example.turn.knowledge[0] for example in examples] == ["positive"] * 8 + ["negative"] * 8


def test_segue_itself_is_the_shipped_weights(tmp_path, fits):
    structure = Variant(SEGUE, Corpora(tmp_path, tmp_path)).structure("encyclopedic")
    assert not fits and structure.words.sum() > 4000


def test_a_smaller_share_is_part_of_a_larger():
    small, large = (share_of(EXAMPLES, share) for share in (0.2, 0.6))
    assert all(example in large for example in small)
    assert 25 < len(small) < 55 and 100 < len(large) < 140 and share_of(EXAMPLES, 1) == EXAMPLES


def test_the_difference_in_f1_is_paired():
    turns = [Turn(response="red fox"), Turn(response="blue jay"), Turn()]
    figure = experiment.f1_difference(turns, ["red fox", "blue jay", "x"], ["red hen", "blue tit", "y"])
    assert (figure.value, figure.low, figure.high) == (50, 50, 50)
