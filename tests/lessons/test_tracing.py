import math

import pytest
import torch

from pipeline.decoding.constraints import shortlist
from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.lessons.examples import PLAN
from pipeline.lessons.tracing import token_name, token_texts, trace
from tests import tiny


@pytest.fixture(scope="module")
def traced():
    tokens, generator = tiny.tokens(), tiny.generator(styles=("positive",))
    kept = tuple(zip(("Oh I see.", "It weighs 1.2 kg", "and I love it."), PLAN, strict=True))
    source = tokens.source(["It weighs 1.2 kg."], ["Is it light?"], "yes")
    writer = Writer(tokens, source, Steering("positive", kept=kept))
    return generator, writer, trace(generator, writer)


def test_the_best_candidate_is_what_the_decoder_wrote_with_its_probability(traced):
    _, writer, result = traced
    compared = 0
    for step, token in zip(writer.steps, result.tokens, strict=True):
        if (shown := dict(token.views[token.module].candidates).get(token.text)) and token.text:
            assert shown == pytest.approx(math.exp(step.log_probability), rel=1e-3)
            compared += 1
    assert compared >= 3


def test_each_module_attends_to_its_own_part_of_the_source_only(traced):
    *_, result = traced
    in_context = tuple(i >= result.split for i in range(len(result.source)))
    for token in result.tokens:
        for module, view in token.views.items():
            assert view.visible == tuple(flag == (module == "context") for flag in in_context)
            assert tuple(weight > 0 for weight in view.attention) == view.visible
            assert sum(view.attention) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("index", [0, 2, 5, 11])
@pytest.mark.parametrize("module", PLAN)
def test_a_what_if_equals_teacher_forcing_with_that_one_step_changed(traced, index, module):
    generator, writer, result = traced
    modules = [generator.module_names.index(step.module) for step in writer.steps[: index + 1]]
    modules[index] = generator.module_names.index(module)
    reply = torch.tensor([[*(step.token for step in writer.steps[:index]), writer.tokens.eos]])
    one_hot = torch.eye(len(PLAN))[modules][None]
    with torch.no_grad():
        encoded = generator.encode([writer.source])
        state = generator.force(encoded, reply, torch.zeros(1, index + 1), one_hot, 2).states[0, -1]
    logits = generator.base.output.weight @ state
    (first, p), (second, q) = result.tokens[index].views[module].candidates[:2]
    listed = shortlist(generator, writer.tokens, writer.source, writer.steering).nonzero()[:, 0].tolist()
    ids = dict(zip(token_texts(writer.tokens, listed), listed, strict=True))
    assert math.log(p / q) == pytest.approx(float(logits[ids[first]] - logits[ids[second]]), abs=1e-3)


def test_the_fact_reaches_the_context_module_from_the_first_word():
    """The answer to the lesson's question."""
    tokens, generator = tiny.tokens(), tiny.generator(styles=())
    seen = []
    for fact in ("Cats eat fish.", "Fish eat cats."):
        writer = Writer(tokens, tokens.source([fact], ["Tell me."]), Steering(plan=("context",)))
        seen.append(trace(generator, writer).tokens[0].views["context"].attention)
    assert seen[0] != pytest.approx(seen[1], abs=1e-4)


def test_tokens_join_to_the_exact_text():
    text = "Café *a* costs $5 & more"
    assert "".join(token_texts(tiny.tokens(), tiny.tokens().ids(text))) == " " + text


def test_the_source_shows_its_markers_and_the_kind_of_answer(traced):
    *_, result = traced
    assert "".join(result.source[: result.split]) == " context It weighs 1.2 kg."
    assert "".join(result.source[result.split :]) == " question: Is it light? reply: yes[EOS]"


def test_a_token_that_is_only_a_space_has_a_name():
    assert [token_name(text) for text in (" cat", " ", "")] == ["cat", "[space]", "[EOS]"]
