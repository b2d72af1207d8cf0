import random

import pytest
import torch

from pipeline.knowledge.weak_labels import Opinion, label_modules
from pipeline.text.measures import invents_a_number
from pipeline.training import loop, sheets
from pipeline.training.attitudes import with_attitude
from pipeline.training.corpora import is_clean
from pipeline.training.examples import Example, spell, tidy
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import Turn
from tests import tiny

SETTINGS = Settings(epochs=3, batch=4, rate=1e-2, elbo_share=0.5)


def examples(style="positive", count=8):
    rng = random.Random(0)
    return [with_attitude(sheets.sheet(rng).fact, style, rng) for _ in range(count)]


def trainer(cache=None, style=False, **options):
    generator = tiny.generator(["positive"] if style else [], additions=False)
    return Trainer(
        generator, generator.styles[0] if style else generator.structure, tiny.tokens(), cache, **options
    )


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY", 0)
    whole = trainer()
    whole.fit(examples(), SETTINGS)

    def die(stage, done, total):
        if (stage, done) == ("Training", 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer(tmp_path, progress=die).fit(examples(), SETTINGS)
    losses = []
    resumed = trainer(tmp_path, on_loss=losses.append)
    resumed.fit(examples(), SETTINGS)

    assert len(losses) == 2
    for name, weight in whole.part.state_dict().items():
        assert torch.equal(weight, resumed.part.state_dict()[name]), name
    assert not list(tmp_path.glob("resume*"))


def test_training_a_style_lowers_its_perplexity_and_changes_nothing_else():
    style = trainer(style=True)
    structure = {name: weight.clone() for name, weight in style.generator.structure.named_parameters()}
    before = style.score(examples())
    style.fit(examples(), SETTINGS)
    assert style.score(examples())["perplexity_given_labels"] < before["perplexity_given_labels"]
    assert all(torch.equal(w, structure[name]) for name, w in style.generator.structure.named_parameters())


def test_labels_reach_the_right_tokens():
    example = Example.joined(Turn(), [("Oh 🎉!", "context"), ("I love it.", "positive"), ("Bad.", "unknown")])
    spelt = spell(example, tiny.tokens(), ["context", "plain", "positive"])
    texts = [
        tiny.tokens().text([t for t, m in zip(spelt.reply, spelt.modules, strict=True) if m == i])
        for i in range(3)
    ]
    assert texts == [" Oh 🎉!", " Bad.", " I love it."]
    ends = [tiny.tokens().text([t]) for t, ended in zip(spelt.reply, spelt.boundaries, strict=True) if ended]
    assert ends == ["!", "."]


class AlwaysSure:
    def confidence(self, texts, label):
        return [0.99] * len(texts)


def test_a_style_needs_the_speakers_own_opinion_of_the_knowledge():
    pieces = [
        "I love my job. ",
        "I love pandas. ",
        "Great pandas eat bamboo. ",
        "Bamboo grows near my old house.",
    ]
    turn = Turn((), ("Great pandas eat bamboo.",), "".join(pieces))
    starts = [turn.response.index(piece) for piece in pieces]
    (segments,) = label_modules([turn], [starts], {"positive": Opinion(AlwaysSure(), "positive")})
    assert [segment.module for segment in segments] == ["context", "positive", "plain", "context"]


@pytest.mark.parametrize("style", ["positive", "negative", "surprised"])
def test_composed_examples_have_the_style_and_invent_nothing(style):
    for example in examples(style, 300):
        text = example.turn.response
        assert style in {segment.module for segment in example.segments}
        assert "".join(text[segment.start : segment.end] for segment in example.segments) == text
        assert not invents_a_number(text, example.turn) and not set("@{<") & set(text)


def test_tidy_and_clean():
    assert tidy("yes , i dont know.Its 1.2 kg!!!  ok") == "Yes, I don't know. Its 1.2 kg! ok."
    assert is_clean(Turn((), ("Rome is old.",), "I like Rome."))
    assert not is_clean(Turn((), ("Rome is old.",), "I like Milan."))
