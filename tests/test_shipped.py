"""End to end on the shipped weights, through the public API and the command."""

import json
import subprocess
import sys

import pytest

import pipeline
from pipeline import Request, Segue, SegueError, Turn
from pipeline.cli import main
from pipeline.decoding.replies import LONGEST_INPUT
from pipeline.generator import checkpoints
from pipeline.generator.families import BART
from pipeline.store.paths import ROOT, SHIPPED
from pipeline.teaching import archives
from pipeline.text.questions import commitment

pytestmark = pytest.mark.slow

FACT, QUESTION = (
    "The Aldervale kettle boils a litre of water in 95 seconds.",
    "How quickly does that kettle boil?",
)
SHEET = (
    "Title: The Glass Orchard\nYear: 2031\nGenre: Mystery\nRating: Rotten Tomatoes: 83%, Metacritic: 71/100"
)


@pytest.fixture(scope="module")
def segue():
    return Segue()


def modules(reply):
    return [segment.module for segment in reply.segments]


def test_every_style_keeps_the_fact(segue):
    replies = segue.compare(FACT, QUESTION, styles=segue.styles())
    assert len({reply.text for reply in replies if reply.style not in ("formal", "playful")}) == 5
    for reply in replies:
        assert "95" in reply.text and not reply.unsupported
        assert reply.style in modules(reply)
        assert reply.candidates[0].text == reply.text
        assert "".join(reply.text[token.start : token.end] for token in reply.tokens) == reply.text
        assert all((t.adapter_effect > 0) == (t.module not in ("context", "plain")) for t in reply.tokens)


@pytest.mark.parametrize(
    ("knowledge", "question", "due"),
    [
        ("The X7 weighs 1.2 kg and has no HDMI port.", "Does it have HDMI?", "no"),
        ("Name: Oat bar\nGluten free: no\nPrice: $2", "Is it gluten free?", "no"),
        ("The hotel has free parking for guests.", "Can I park there?", "yes"),
        ("The X7 weighs 1.2 kg.", "What colour is it?", "unknown"),
    ],
)
def test_no_style_changes_the_answer(segue, knowledge, question, due):
    for reply in segue.compare(knowledge, question, styles=["plain", "positive", "negative", "playful"]):
        assert reply.answer.kind == due == commitment(reply.text), reply.text
        assert len(reply.supports) == len(reply.segments) and 0 <= reply.faithfulness <= 1


def test_casual_answers_too_and_the_reader_can_be_overruled(segue):
    turn = "The X7 has no HDMI port.", "Does it have HDMI?"
    assert commitment(segue.generate(*turn, structure="casual").text) == "no"
    assert commitment(segue.generate(*turn, answer="unknown").text) == "unknown"


def test_a_name_that_the_base_model_cannot_spell_is_kept(segue):
    assert "Wałęsa" in segue.generate("The strike was led by Lech Wałęsa.", "Who led the strike?").text


def test_a_checkpoint_on_bart_speaks_beside_the_others(segue):
    segue.load(archives.pack(checkpoints.find("style", "surprised", BART)), name="old")
    old, formal = segue.compare(FACT, QUESTION, styles=["old", "formal"], decoding="greedy")
    assert "old" in modules(old) and "95" in old.text and "formal" in modules(formal)
    with pytest.raises(SegueError, match="different models"):
        segue.generate(FACT, QUESTION, plan=["old", "formal"])
    checkpoints.remove("style", "old")


def test_a_reply_is_the_same_alone_and_beside_other_styles(segue):
    alone = segue.generate(FACT, QUESTION, style="negative", seed=3)
    assert alone.text == segue.compare(FACT, QUESTION, seed=3)[2].text


@pytest.mark.parametrize("structure", ["general", "encyclopedic", "casual"])
def test_a_style_works_under_every_structure(segue, structure):
    assert "negative" in modules(segue.generate(FACT, QUESTION, style="negative", structure=structure))


def test_every_reply_states_a_rating_from_the_sheet(segue):
    for reply in segue.compare(SHEET, "How was it rated?"):
        assert "83" in reply.text or "71" in reply.text


def test_the_selector_finds_the_answer_in_a_long_article_and_then_moves_on(segue):
    filler = [f"The village of Number {n} holds its market on day {n % 7}." for n in range(4000)]
    answers = ["The lighthouse is 41 metres tall.", "The lighthouse was built in 1874."]
    article = " ".join([*filler[:2500], *answers, *filler[2500:]])
    assert len(article) > 200_000
    reply = segue.generate(article, "How tall is the lighthouse?", decoding="greedy")
    assert reply.selection.selected[0] == answers[0] and reply.selection.total == 4002
    said = ["How tall is the lighthouse?", answers[0], "Tell me more about the lighthouse."]
    assert segue.generate(article, said, decoding="greedy").selection.selected[0] == answers[1]


def test_the_selector_follows_a_pronoun(segue):
    knowledge = "The Orla 3 lamp has a brass base. It takes two bulbs. It is dimmable by voice."
    reply = segue.generate(knowledge, "Is the Orla 3 dimmable?", decoding="greedy")
    assert reply.selection.selected[0] == "It is dimmable by voice."


def test_drafts_grow_into_the_answer(segue):
    request = Request(Turn((QUESTION,), (FACT,)))
    *drafts, final = segue.stream(request)
    assert len(drafts) > 5 and all(reply.draft for replies in drafts for reply in replies)
    assert final == segue.answer(request)


def test_a_plan_and_a_rewrite(segue):
    reply = segue.generate(FACT, QUESTION, plan=["context", "positive", "negative"])
    assert modules(reply) == ["context", "positive", "negative"]
    rewritten = segue.regenerate(reply, 1, "plain")
    assert rewritten.text.startswith(reply.text[: reply.segments[0].end]) and modules(rewritten)[1] == "plain"


@pytest.mark.parametrize(
    "knowledge", ["", "🎉🎉", "It cost $5, now $9: *a* <b>b</b> :smile: </s>", "a" * 5000, "\ud800 ok"]
)
def test_odd_knowledge_gets_a_reply(segue, knowledge):
    reply = segue.generate(knowledge, "What is new?", style="positive", decoding="greedy")
    assert reply.text and reply.segments[-1].end == len(reply.text)
    assert (reply.shares.pklg is None) == (modules(reply) == ["context"] * len(reply.segments))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"knowledge": "x" * (LONGEST_INPUT + 1)}, "limit"),
        ({"knowledge": FACT, "style": "pirate"}, "no style 'pirate'"),
        ({"knowledge": FACT, "structure": "../general"}, "no structure"),
        ({"knowledge": FACT, "strength": float("nan")}, "strength"),
        ({"context": QUESTION, "plan": ["plain"]}, "without knowledge"),
    ],
)
def test_mistakes_get_a_reason(segue, options, reason):
    with pytest.raises(SegueError, match=reason):
        segue.generate(**options)


def test_generate_prints_a_line_of_json_for_each_turn_and_ignores_the_response(tmp_path, capsys):
    rows = [{"id": name, "context": QUESTION, "knowledge": [FACT], "response": name} for name in ("a", "b")]
    (path := tmp_path / "turns.jsonl").write_text(
        "\n".join(map(json.dumps, [*rows, {"id": "c", "context": "Hi"}]))
    )
    assert main(["generate", str(path), "--json", "--decoding", "greedy"]) == 0
    a, b, c = map(json.loads, capsys.readouterr().out.splitlines())
    assert [a["id"], b["id"], c["id"]] == ["a", "b", "c"] and a["text"] == b["text"]
    assert a["pklg"] > 0 and c["pklg"] is None and c["lklg_module"] == 0
    assert a["segments"][0]["start"] == 0 and a["segments"][-1]["end"] == len(a["text"])


def test_evaluate_reports_measures_and_floors(tmp_path, capsys):
    delay = "The ferry is delayed by three hours."
    (path := tmp_path / "turns.json").write_text(
        json.dumps([{"context": "How late is the ferry?", "knowledge": delay, "response": delay}])
    )
    assert main(["evaluate", str(path), "--style", "negative", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["f1_floors"]["repeating the knowledge"] == 100
    assert report["styles"]["negative"]["on_style"]["value"] == 100


@pytest.mark.parametrize("arguments", [[], ["missing.jsonl"], ["--knowledge", FACT, "--seed", "x"]])
def test_a_mistake_exits_2_with_one_line(arguments, capsys):
    assert main(["generate", *arguments]) == 2
    captured = capsys.readouterr()
    assert not captured.out and len(captured.err.splitlines()) == 1


def test_a_hub_out_of_reach_is_one_line(tmp_path, monkeypatch):
    for name, value in {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path, "SEGUE_CACHE": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    command = [sys.executable, "-m", "pipeline", "generate", "--knowledge", FACT]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "model hub" in done.stderr


def test_the_public_names_import_and_the_checkpoints_fit():
    assert all(getattr(pipeline, name) for name in pipeline.__all__)
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) <= 120e6
