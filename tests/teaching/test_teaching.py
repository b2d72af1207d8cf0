"""Real, short runs on the shipped weights."""

import json
import subprocess
import tempfile

import pytest

from pipeline import Segue, SegueError, Turn
from pipeline.cli import main
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.pretrained import hub
from pipeline.store.paths import graphs_dir
from pipeline.teaching.assignments import Assignment
from pipeline.teaching.labels import Labeller
from pipeline.teaching.sampled import Sampling
from pipeline.teaching.samples import sample_turns
from pipeline.teaching.teacher import teach
from pipeline.text.words import vocabulary
from pipeline.training.examples import silent

pytestmark = pytest.mark.slow

FACT, QUESTION = "The Orla lamp costs $32 and uses 6 watts.", "How much is the lamp?"


@pytest.fixture(scope="module")
def segue():
    return Segue()


@pytest.fixture
def children(monkeypatch, tmp_path):
    """The processes that teaching starts. Its scratch folders go under tmp_path."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


def test_a_taught_style_speaks_travels_and_changes_no_other(segue, tmp_path, monkeypatch):
    others, turns = ["plain", "positive", "negative"], sample_turns("pirate")[:12]
    before = segue.compare(FACT, QUESTION, styles=others)
    report = segue.teach("style", "pirate", turns, effort=0.4)
    assert sum(report.losses[-3:]) < sum(report.losses[:3])
    assert segue.compare(FACT, QUESTION, styles=others) == before
    *beside, pirate = segue.compare(FACT, QUESTION, styles=[*others, "pirate"])
    assert [reply.text for reply in beside] == [reply.text for reply in before]
    its_words = vocabulary(t.response for t in turns) - vocabulary(t.knowledge[0] for t in turns)
    assert vocabulary([pirate.text]) & its_words and "32" in pirate.text

    alone = segue.generate(FACT, QUESTION, style="pirate").text
    assert main(["teach", "export", "style", "pirate", str(tmp_path / "p.zip")]) == 0
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path / "elsewhere"))
    assert "pirate" not in segue.styles()
    assert main(["teach", "load", str(tmp_path / "p.zip")]) == 0
    assert segue.generate(FACT, QUESTION, style="pirate").text == alone


def test_a_structure_moves_towards_its_examples(capsys):
    assert main(["teach", "structure", "terse", "--sample", "terse", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["figures"]
    examples, before, after = (figures[who]["words"] for who in ("examples", "before", "after"))
    assert abs(after - examples) < abs(before - examples) * 2 / 3  # the ranker still favours whole facts
    assert checkpoints.find("structure", "terse").card().fields()["dev_scores"] == figures


def test_a_classifier_teaches_from_the_models_own_replies(segue):
    report = segue.teach("style", "glum", [], classifier=hub.SENTIMENT.name, label="negative", effort=0.4)
    assert report.trained_on >= 10 and list(report.figures) == ["before", "after"]
    assert len(report.trials) == 5 and any(trial.unchosen for trial in report.trials)
    assert all(trial.unchosen != trial.after for trial in report.trials)
    card = checkpoints.find("style", "glum").card()
    assert card.classifier.label == "negative" and "own replies" in card.fields()["training_data"][0]


def test_a_corpus_gives_the_remarks_that_the_model_lacks_unless_they_add_a_claim(segue, monkeypatch):
    monkeypatch.setattr(segue.models, "classifier", lambda name: Keyword())
    task = Assignment(kind="style", name="ugh", turns=(), classifier="any", label="ugh,", effort=0.05)
    sampling = Sampling(segue.models, task, silent)
    with pytest.raises(SegueError, match="in 0 sound replies"):
        sampling.accepted([])
    remarks = ["Ugh, how dreadful.", "Ugh, what a bore.", "Ugh, it was banned after a lawsuit."]
    accepted, start = sampling.accepted([Turn(response=remark) for remark in remarks])
    assert start is None and {example.style for example in accepted} == {"ugh"}
    assert sum("lawsuit" in example.turn.response for example in accepted) < len(accepted) / 5


class Keyword:
    def confidence(self, texts, label):
        return [float(text.count(label.title()) > 0) for text in texts]


def kept(folder):
    """Its files and scratch folders. The empty data folder is made before the work."""
    return [path for path in folder.rglob("*") if path.is_file() or path.name.startswith("segue-")]


def test_cancelling_stops_the_child_and_keeps_nothing(children, tmp_path):
    def cancel(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        teach(Assignment(kind="style", name="pirate", turns=sample_turns("pirate")), cancel)
    assert children[0].returncode and not kept(tmp_path)


def test_a_structure_that_is_not_installed_leaves_no_graphs(children, tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "cache"))
    (graphs := graphs_dir("structure-terse")).mkdir(parents=True)
    assignment = Assignment(kind="structure", name="terse", turns=sample_turns("terse"))
    with pytest.raises(SegueError, match="nothing was saved"):
        teach(assignment, lambda *stage: children[0].kill())
    assert not graphs.exists()


def test_a_killed_child_is_reported_and_nothing_is_kept(children, tmp_path):
    assignment = Assignment(kind="style", name="pirate", turns=sample_turns("pirate"))
    with pytest.raises(SegueError, match="nothing was saved"):
        teach(assignment, lambda *stage: children[0].kill())
    assert not kept(tmp_path)


def test_a_long_example_is_cut_to_whole_sentences_and_the_knowledge_that_it_uses():
    article = " ".join([*(f"Room {n} has a window." for n in range(200)), FACT])
    turn = Turn((QUESTION,), (article,), "The Orla lamp costs $32. " + "That is what I heard. " * 30)
    trainable = Labeller(Models(), "general").trainable(turn)
    assert trainable.knowledge == (FACT,)
    assert trainable.response.endswith("heard.") and len(trainable.response.split()) < 64


def test_an_emoji_is_not_learned_by_its_name():
    turn = Turn((QUESTION,), (FACT,), "Yay 🎉 it costs $32 at 20 °C ❤️")
    assert Labeller(Models(), "general").trainable(turn).response == "Yay it costs $32 at 20 °C"
