import pytest
import torch

from pipeline.decoding.constraints import shortlist
from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.lessons.examples import STRENGTHS
from pipeline.lessons.strength import STEM, next_words
from pipeline.lessons.tracing import token_name
from tests import tiny


@pytest.mark.parametrize(("strength", "module"), [(0.0, "plain"), (1.0, "negative")])
def test_the_curves_run_from_the_plain_module_to_the_style(strength, module):
    tokens, generator = tiny.tokens(), tiny.generator()
    writer = Writer(tokens, tokens.source(["It weighs 1.2 kg."], ["Is it light?"]), Steering("negative"))
    reply = torch.tensor([[*tokens.ids(STEM), tokens.eos]])
    modules = torch.eye(4)[generator.module_names.index(module)].expand(*reply.shape, -1)
    listed = shortlist(generator, tokens, writer.source, writer.steering).nonzero().squeeze(1)
    with torch.no_grad():
        forced = generator.force(generator.encode([writer.source]), reply, 0.0 * reply, modules, None)
        expected = (generator.base.output.weight[listed] @ forced.states[0, -1]).softmax(-1)
    names = [token_name(tokens.text([int(i)])) for i in listed]
    for word, curve in next_words(generator, writer).items():
        spelt_so = [float(p) for name, p in zip(names, expected, strict=True) if name == word]
        assert pytest.approx(curve[STRENGTHS.index(strength)], rel=1e-3) in spelt_so
