import math

import pytest
import torch

from pipeline.decoding.writer import Steering, Writer
from pipeline.generator.tokens import EOS
from pipeline.lessons.examples import PLAN
from pipeline.lessons.tracing import token_texts, trace
from tests import tiny


@pytest.fixture(scope="module")
def traced():
    tokens, generator = tiny.tokens(), tiny.generator(styles=("positive",))
    kept = tuple(zip(("Oh I see.", "It weighs 1.2 kg", "and I love it."), PLAN, strict=True))
    writer = Writer(tokens, tokens.source(["It weighs 1.2 kg."], ["Is it light?"]), Steering(kept=kept))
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
    reply = torch.tensor([[*(step.token for step in writer.steps[:index]), EOS]])
    one_hot = torch.eye(len(PLAN))[modules][None]
    with torch.no_grad():
        encoded = generator.encode([writer.source])
        state = generator.force(encoded, reply, torch.zeros(1, index + 1), one_hot, None).states[0, -1]
    logits = generator.embedding.weight @ state
    (first, p), (second, q) = [c for c in result.tokens[index].views[module].candidates if c[0]][:2]
    ids = {text: i for i in [*range(300), *writer.source.ids] for text in token_texts(writer.tokens, [i])}
    ids |= {text: writer.tokens.ids(text.strip())[0] for text in (first, second) if text not in ids}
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
    text = "Café 🎉 naïve <b>"
    assert "".join(token_texts(tiny.tokens(), tiny.tokens().ids(text))) == " " + text
