"""Every public call takes what a user would mean, or raises SegueError. No model is loaded."""

import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline import Controls, Document, Passage, Reply, Segment, Segue, SegueError, Turn, api
from pipeline.cli import main
from pipeline.knowledge.findings import Answer, Selection, Sentence, Support
from pipeline.text.measures import shares

FACT = "The X7 weighs 1.2 kg."


@pytest.fixture
def segue(monkeypatch):
    """It hands back what it would have passed to the models."""
    monkeypatch.setattr(Segue, "answer", lambda _, request: (request,))
    monkeypatch.setattr(api.segmenting, "segment", lambda _, __, turns, explain: turns)
    monkeypatch.setattr(api.teacher, "teach", lambda assignment: assignment)
    return Segue()


@pytest.mark.parametrize(
    "given",
    [FACT, [FACT], [None, FACT, np.nan], pd.Series([FACT, pd.NA]), np.array([FACT]), [{"content": FACT}]],
)
def test_a_turn_takes_text_in_any_usual_form(given):
    assert hash(Turn(given, given)) == hash(Turn((FACT,), (FACT,)))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, np.float32("nan"), ""])
def test_a_missing_value_is_empty(missing):
    assert Turn(missing, missing, missing, missing) == Turn()


def test_numbers_and_words_that_look_missing_are_text():
    assert Turn(knowledge=[1889, "NA"], response="null", id=np.int64(7)) == Turn(
        (), ("1889", "NA"), "null", "7"
    )


def test_segment_takes_texts_turns_frames_and_files(segue, tmp_path):
    expected = [Turn(knowledge=FACT, response=response) for response in "ab"]
    frame = pd.DataFrame({"response": ["a", "b"], "context": [None, np.nan]})
    frame.to_csv(file := tmp_path / "turns.csv", index=False)
    for given in (["a", "b"], iter("ab"), frame.response, [Turn(response="a"), "b"], frame, file):
        found = segue.segment(given, knowledge=FACT)
        assert [Turn(turn.context, turn.knowledge, turn.response) for turn in found] == expected
    assert segue.segment("a", FACT) == segue.segment(expected[0]) == expected[0]
    assert segue.teach("style", "own", str(file)).turns == tuple(pipeline.read_turns(file))


def test_generate_takes_controls_and_documents(segue, tmp_path):
    (file := tmp_path / "x7.txt").write_text(FACT)
    own = Document("own", (Passage(FACT),))
    request = segue.generate(None, "Hi", style=None, seed=np.int64(2), strength="0.5", plan=None)
    assert (request.styles, request.controls) == (("plain",), Controls(seed=2, strength=0.5))
    assert segue.generate(documents=own).documents == (own,)
    for given in (file, str(file), [file]):
        (document,) = segue.generate(documents=given).documents
        assert (document.name, document.passages[0].text) == ("x7.txt", FACT)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: Turn(response=["a"]), "response must be text"),
        (lambda s: Turn(knowledge=b"a"), "not bytes"),
        (lambda s: Turn(knowledge=pd.DataFrame({"a": ["b"]})), "not DataFrame"),
        (lambda s: s.generate(FACT, sead=1), "no option 'sead'"),
        (lambda s: s.generate(FACT, seed=1.5), "whole number"),
        (lambda s: s.generate(FACT, strength="high"), "a number"),
        (lambda s: s.generate(FACT, style=["a", "b"]), "style must be text"),
        (lambda s: s.generate(FACT, styles=["a", "b"]), "use compare"),
        (lambda s: s.generate(pipeline.store.paths.ROOT), "documents"),
        (lambda s: s.generate(documents="missing.pdf"), "missing.pdf"),
        (lambda s: s.generate(documents=[3]), "Document"),
        (lambda s: s.segment(["a", "b"], knowledge=["c", "d"]), "one for each"),
        (lambda s: s.segment([Turn(knowledge="a", response="b")], knowledge="c"), "its own knowledge"),
        (lambda s: s.segment([["a"]]), "response must be text"),
        (lambda s: s.regenerate("text", 0, "plain"), "Reply"),
        (lambda s: s.stream(FACT), "Request"),
        (lambda s: s.explain("a", "b"), "Candidate"),
        (lambda s: s.teach("style", "own", ["a"]), "Turn"),
        (lambda s: s.teach("style", "own", [], epochs=3), "no option 'epochs'"),
        (lambda s: s.export("styles", "positive"), "'styles'"),
        (lambda s: s.load("missing.zip"), "missing.zip"),
        (lambda s: s.load(None), "bytes"),
        (lambda s: pipeline.keeps_a_fact("a", FACT), "Turn"),
        (lambda s: pipeline.distinct(["a"], 0), "n-gram"),
    ],
)
def test_a_mistake_is_named(segue, call, cause):
    with pytest.raises(SegueError, match=cause):
        call(segue)


def test_the_measures_take_one_text_or_a_column():
    assert pipeline.copied(FACT, FACT) == 1 and pipeline.f1(FACT, np.nan) == 0
    assert pipeline.distinct("go go", 1) == 0.5
    assert pipeline.commonest_opening(pd.Series(["a b c", "a b c d", None, "e"])) == 0.5


@pytest.fixture
def command(monkeypatch, tmp_path):
    """`segue generate` over a document, with a stand-in for the models."""

    def answer(_, request):
        ((passage,),), text = (document.passages for document in request.documents), "Łódź 🎉 is big."
        segments = (Segment(0, len(text), "plain"),)
        read = Sentence(passage.text, 0.9, True, request.documents[0].name, "page 2")
        reply = Reply(
            request, "plain", text, segments, shares(text, segments, ()),
            Selection((read, Sentence("No.", 0.1, False)), 2), answer=Answer(request.controls.answer, 0.2),
            supports=(Support("contradicted", 0.8, FACT),), faithfulness=0.1,
        )  # fmt: skip
        return (reply,)

    monkeypatch.setattr(Segue, "answer", answer)
    (tmp_path / "x7.txt").write_text(FACT)
    return ["generate", "--knowledge-file", str(tmp_path / "x7.txt"), "--answer", "no"]


def test_json_has_the_answer_the_support_and_the_citations(command, capsys):
    assert main([*command, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["answer"], record["faithfulness"]) == (
        {"kind": "no", "probability": 0.2, "sure": True},
        0.1,
    )
    assert record["segments"][0]["support"] == {
        "verdict": "contradicted",
        "probability": 0.8,
        "evidence": FACT,
    }
    assert record["citations"] == [{"text": FACT, "file": "x7.txt", "place": "page 2"}]


def test_a_console_that_lacks_a_character_gets_its_code(command, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(command) == 0
    assert console.buffer.getvalue().decode("cp1252").strip() == r"\u0141ód\u017a \U0001f389 is big."
    assert capsys.readouterr().err.splitlines() == ["Contradicted: Łódź 🎉 is big.", "Source: x7.txt, page 2"]


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"segue {pipeline.__version__}\n"
