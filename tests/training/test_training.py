import gzip
import json
import random
from dataclasses import replace

import pytest
import torch

from pipeline.knowledge.weak_labels import Opinion, label_modules
from pipeline.training import answers, loop, questions
from pipeline.training.corpora import Corpora, is_clean
from pipeline.training.examples import Example, epoch, spell, tidy
from pipeline.training.trainer import Settings, Trainer
from pipeline.turns import Turn
from tests import tiny

SETTINGS = Settings(epochs=3, batch=4, rate=1e-2, elbo_share=0.5)


def examples():
    return [e for e in questions.written(answers.turns("dev")) if e.style == "positive"][:8]


def trainer(resumable=False, style=False, **options):
    generator = tiny.generator(["positive"] if style else [], additions=False)
    return Trainer(generator, generator.styles or [generator.structure], tiny.tokens(), resumable, **options)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY", 0)
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path))
    whole = trainer()
    whole.fit(examples(), SETTINGS)

    def die(stage, done, total):
        if (stage, done) == ("Training", 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer(True, progress=die).fit(examples(), SETTINGS)
    losses = []
    resumed = trainer(True, on_loss=losses.append)
    resumed.fit(examples(), SETTINGS)

    assert len(losses) == 2
    for name, weight in whole.parts[0].state_dict().items():
        assert torch.equal(weight, resumed.parts[0].state_dict()[name]), name
    assert not list(tmp_path.glob("resume/*"))


def test_training_a_style_lowers_its_perplexity_and_changes_nothing_else():
    style = trainer(style=True)
    structure = {name: weight.clone() for name, weight in style.generator.structure.named_parameters()}
    before = style.score(examples())
    style.fit(examples(), SETTINGS)
    assert style.score(examples())["perplexity_given_labels"] < before["perplexity_given_labels"]
    assert all(torch.equal(w, structure[name]) for name, w in style.generator.structure.named_parameters())


def test_labels_reach_the_right_tokens():
    example = Example.joined(
        Turn(), [("Oh dear!", "context"), ("I love it.", "positive"), ("Bad.", "unknown")]
    )
    spelt = spell(example, tiny.tokens(), ["context", "plain", "positive"])
    texts = [
        tiny.tokens().text([t for t, m in zip(spelt.reply, spelt.modules, strict=True) if m == i])
        for i in range(3)
    ]
    assert texts == [" Oh dear!", " Bad.", " I love it."]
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


@pytest.mark.parametrize("encoder", [False, True])
def test_the_encoder_learns_only_when_it_is_asked_to(encoder):
    own = trainer()
    before = [weight.clone() for weight in own.generator.structure.encoder_weights()]
    own.fit(examples(), replace(SETTINGS, epochs=1, encoder=encoder))
    assert all(map(torch.equal, before, own.generator.structure.encoder_weights())) != encoder


def test_an_epoch_has_each_example_once_and_keeps_a_sources_replies_together():
    spelt = [
        spell(e, tiny.tokens(), ["context", "plain"]) for e in questions.written(answers.turns("dev")[:30])
    ]
    batches = epoch(spelt, 12, random.Random(0))
    assert sorted(row for batch in batches for row in batch) == list(range(120))
    assert all(len({spelt[row].source for row in batch}) == 3 for batch in batches)


def test_changed_data_misses_the_cache(tmp_path, monkeypatch):
    labelled = []

    def label(self, name, turns):
        labelled.append(turns)
        return [Example.joined(turn, [(turn.response, "context")]) for turn in turns]

    def responses(folder, response):
        (tmp_path / folder).mkdir(exist_ok=True)
        row = json.dumps({"context": ["Hi"], "knowledge": [], "response": response})
        (tmp_path / folder / "chat.jsonl.gz").write_bytes(gzip.compress(row.encode()))
        return [e.turn.response for e in Corpora(tmp_path / folder).dialogue("chat", 5, factual=False)]

    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Corpora, "_labelled", label)
    assert responses("a", "Hello there.") == responses("b", "Hello there.") == ["Hello there."]
    assert responses("a", "Good day.") == ["Good day."] and len(labelled) == 2


def test_tidy_and_clean():
    assert tidy("yes , i dont know.Its 1.2 kg!!!  ok") == "Yes, I don't know. Its 1.2 kg! ok."
    assert is_clean(Turn((), ("Rome is old.",), "I like Rome."))
    assert not is_clean(Turn((), ("Rome is old.",), "I like Milan."))
