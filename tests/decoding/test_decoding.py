from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.decoding.batch import decode
from pipeline.decoding.constraints import may_follow, shortlist
from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.generator.scoring import WINDOW, score
from tests import tiny

KNOWLEDGE = ["Café 🎉 naïve costs $1.25, and weighs 3 kg."]
MODULES = ["context", "plain", "positive", "negative"]
quick = settings(max_examples=6, deadline=None, derandomize=True)


@pytest.fixture(scope="module")
def generator():
    return tiny.generator()


def writer(steering=None, seed=None, knowledge=KNOWLEDGE, context=("Tell me.",)):
    return Writer(tiny.tokens(), tiny.tokens().source(knowledge, context), steering or Steering(), seed)


def written(generator, *writers):
    for _ in decode(generator, writers):
        pass
    return writers


def modules_of(done):
    return [segment.module for segment in done.segments()]


@pytest.mark.parametrize(
    "steering",
    [
        Steering("positive"),
        Steering("auto"),
        Steering(plan=("context", "negative", "plain")),
    ],
)
@torch.no_grad()
def test_cached_decoding_equals_teacher_forcing(generator, steering):
    done, _ = written(generator, writer(steering, "1"), writer(Steering("negative"), "2", ["Other facts."]))
    steps = done.steps
    reply = torch.tensor([[step.token for step in steps]])
    boundaries = torch.tensor([[*(float(bool(step.module_probabilities)) for step in steps[1:]), 0.0]])
    modules = F.one_hot(torch.tensor([[MODULES.index(step.module) for step in steps]]), 4).float()
    requested = None if steering.style == "auto" else MODULES.index(done.agenda.requested(0))
    forced = generator.force(generator.encode([done.source]), reply, boundaries, modules, requested)

    logits = (forced.states[0] @ generator.base.output.weight.T).masked_fill(
        ~shortlist(generator, done.tokens, done.source, steering), -torch.inf
    )
    expected = logits.log_softmax(-1).gather(1, reply.T).squeeze(1)
    assert len(done.segments()) > 1 or steering.style == "auto"
    assert [step.log_probability for step in steps] == pytest.approx(expected.tolist(), abs=2e-3)
    boundary = forced.boundary_logits[0].sigmoid().tolist()
    assert [step.boundary_probability for step in steps] == pytest.approx(boundary, abs=1e-3)
    for step, prior in zip(steps, forced.module_logits[0].softmax(-1).tolist(), strict=True):
        for module, probability in (step.module_probabilities or {}).items():
            assert probability == pytest.approx(prior[MODULES.index(module)], abs=1e-3)


def test_changing_k_cannot_change_what_the_context_module_writes(generator, monkeypatch):
    def reply(module):
        return written(generator, writer(Steering(plan=(module,))))[0].text()

    before = {module: reply(module) for module in ("context", "plain")}
    encode = generator.encode

    def with_other_k(sources):
        encoded = encode(sources)
        noise = 3 * torch.randn_like(encoded.states) * encoded.knowledge[..., None]
        return replace(encoded, states=encoded.states + noise)

    monkeypatch.setattr(generator, "encode", with_other_k)
    assert reply("context") == before["context"]
    assert reply("plain") != before["plain"]


def test_a_reply_depends_on_its_seed_and_not_on_its_neighbours(generator):
    (alone,) = written(generator, writer(Steering("positive"), "7"))
    others = [
        writer(Steering("negative"), "7"),
        writer(Steering("positive"), "8"),
        writer(knowledge=["Cats purr."]),
    ]
    *_, together = written(generator, *others, writer(Steering("positive"), "7"))
    assert together.text() == alone.text() != others[1].text()


@quick
@given(st.sampled_from(["plain", "positive", "auto"]), st.integers(0, 99))
def test_without_knowledge_only_the_context_module_speaks(generator, style, seed):
    (done,) = written(generator, writer(Steering(style, knowledge_bias=4), str(seed), knowledge=[]))
    assert set(modules_of(done)) == {"context"}


@quick
@given(st.integers(0, 99), st.sampled_from([-4, 0, 4]))
def test_a_styled_reply_has_a_styled_segment_and_its_segments_tile_it(generator, seed, bias):
    (done,) = written(generator, writer(Steering("negative", knowledge_bias=bias), str(seed)))
    text, segments = done.text(), done.segments()
    assert "negative" in modules_of(done) and "positive" not in modules_of(done)
    assert "".join(text[segment.start : segment.end] for segment in segments) == text
    assert all(text[segment.start - 1] == " " for segment in segments[1:])
    assert "\ufffd" not in text


@quick
@given(st.lists(st.sampled_from(MODULES), min_size=1, max_size=4), st.integers(0, 99))
def test_a_plan_is_followed(generator, plan, seed):
    (done,) = written(generator, writer(Steering(plan=tuple(plan)), str(seed)))
    assert modules_of(done) == plan
    assert all(step.module in step.module_probabilities for step in done.steps if step.module_probabilities)


def test_kept_segments_come_back_exactly(generator):
    kept = (("Café 🎉 naïve, ", "context"), ("it costs $1.25. ", "plain"))
    (done,) = written(generator, writer(Steering(plan=("negative",), kept=kept)))
    pieces = [(done.text()[segment.start : segment.end], segment.module) for segment in done.segments()]
    assert tuple(pieces[:2]) == kept
    assert pieces[2][1] == "negative"


def test_a_refused_end_opens_the_owed_segment():
    owing = writer(Steering("positive"))
    owing.open({"context": 9.0, "plain": 0.0, "positive": -9.0})
    owing.write(tiny.tokens().ids("Yes"), [-0.1], 0.0)
    assert not owing.write([tiny.tokens().eos], [-0.1], 0.0) and not owing.finished
    owing.open({"context": 9.0, "plain": 0.0, "positive": -9.0})
    assert owing.module == "positive"


def test_no_boundary_falls_inside_a_number():
    copying = writer()
    copying.open({"context": 0.0, "plain": 9.0})
    ends = []
    for token in tiny.tokens().ids("It really costs $1.25."):
        copying.write([token], [-0.1], 0.0)
        ends.append(copying.ends_segment(9.0 if tiny.tokens().text([token]) == "." else -9.0, 0.0))
    assert ends == [False] * (len(ends) - 1) + [True]


def test_a_coarse_word_cannot_be_spelt_unless_it_is_quoted():
    tokens = tiny.tokens()
    *before, last = tokens.ids("the little slut")
    assert not may_follow(tokens, tokens.source(["A drill."], []), before, last)
    assert may_follow(tokens, tokens.source(["He wrote 'slut' on it."], []), before, last)


def test_digits_come_only_from_the_source(generator):
    allowed = shortlist(generator, tiny.tokens(), writer().source, Steering())
    digits = {tiny.tokens().text([token]).strip() for token in (allowed & tiny.tokens().has_digit).nonzero()}
    assert "3" in digits and all(piece in KNOWLEDGE[0] for piece in digits)


@quick
@given(st.integers(0, 99))
def test_a_rewritten_reply_does_not_go_back_to_its_old_style(generator, seed):
    steering = Steering("positive", plan=("negative",), kept=(("It is light. ", "positive"),))
    (done,) = written(generator, writer(steering, str(seed)))
    assert modules_of(done)[:2] == ["positive", "negative"] and "positive" not in modules_of(done)[1:]


def test_a_response_longer_than_the_window_is_scored_whole(generator):
    text = " ".join(f"This is sentence number {n}." for n in range(40))
    for source in (None, tiny.tokens().source(KNOWLEDGE, [])):
        scores = score(generator, tiny.tokens(), text, source)
        assert len(scores.boundary) == len(scores.modules) == len(tiny.tokens().ids(text)) > 3 * WINDOW
        forced = [start for start, p in zip(scores.starts[1:], scores.boundary, strict=False) if p == 1]
        assert len(forced) >= 3 and all(text[start:].startswith("This") for start in forced)
