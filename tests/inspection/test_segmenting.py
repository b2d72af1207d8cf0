"""Segmenting with the shipped weights, through the API and the command."""

import json
from dataclasses import replace

import pytest

from pipeline import Segue, SegueError, Turn
from pipeline.cli import main
from pipeline.inspection.segmenting import segment
from pipeline.inspection.verdicts import Verdicts
from pipeline.ranking import directions
from pipeline.ranking.reading.encoder import WINDOW
from pipeline.ranking.reading.evidence import Witnesses

pytestmark = pytest.mark.slow

FACT = "The X7 laptop weighs 1.2 kg and its battery lasts 14 hours."


@pytest.fixture(scope="module")
def segue():
    return Segue()


def pieces(result):
    return [(result.text[s.start : s.end], s.module) for s in result.segments]


def test_segments_get_the_modules_that_a_reader_would_give(segue):
    expected = [
        ("Thanks for asking. ", "context"),
        ("It weighs 1.2 kg. ", "plain"),
        ("I love the battery! ", "positive"),
        ("The laptop looks horrible.", "negative"),
    ]
    assert pieces(segue.segment("".join(text for text, _ in expected), FACT)) == expected


def test_a_true_paraphrase_is_knowledge_and_a_changed_number_is_caught(segue):
    fact = "The museum is closed on Mondays. Admission costs 12 euros."
    true, false = (
        segue.segment(t, fact) for t in ("You pay twelve euros to enter.", "Admission costs 21 euros.")
    )
    assert true.segments[0].module != "context" and true.supports[0].verdict == "supported"
    assert true.supports[0].evidence == "Admission costs 12 euros."
    assert false.faithfulness < 0.5 < true.faithfulness


def test_an_export_without_verdicts_gets_them_and_keeps_its_segments(segue):
    result = segue.segment("It weighs 1.2 kg.", FACT).with_boundary_toggled(3)
    (again,) = segment(segue.models, directions.load(), [replace(result, verdicts=Verdicts(), origin=None)])
    assert again.segments == result.segments and len(again.supports) == 2 and again.origin is None


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("It weighs a delightfully light 1.2 kg.", "positive"),
        ("Its battery lasts a measly 14 hours, which is annoying.", "negative"),
        ("Whoa, its battery lasts a whole 14 hours! I never expected that.", "surprised"),
        ("Please be advised that the battery is rated for 14 hours.", "formal"),
        ("I understand your worry. Rest assured, the battery lasts 14 hours.", "empathetic"),
    ],
)
def test_the_probe_hears_the_style(segue, text, style):
    evidence = Witnesses(segue.models).unchecked(Turn(knowledge=(FACT,), response=text))
    assert evidence.likeliest_module("probe", text.split().index("1.2" if "1.2" in text else "14")) == style


def test_the_probe_has_a_row_for_every_gap_across_its_windows(segue):
    encoder = Witnesses(segue.models).encoder
    assert [len(gaps) for gaps in encoder.windows("a 🎉 . " * WINDOW)] == [64, 64, 64, 64, 31]


def test_a_clause_is_found_without_punctuation_or_knowledge(segue):
    result = segue.segment("we stayed at home because it was raining")
    assert pieces(result) == [("we stayed at home ", "context"), ("because it was raining", "context")]
    assert (result.shares.pklg, result.shares.lklg) == (None, None)
    assert (result.supports, result.faithfulness) == ((), None)


def test_a_loose_full_stop_stays_with_its_sentence(segue):
    assert [text for text, _ in pieces(segue.segment("i like it . it is light ."))] == [
        "i like it . ",
        "it is light .",
    ]


ODD = [
    "🎉",
    "  Café 🎉 naïve,\n\n\tbut\u00a0fine </s> <b> ",
    "?! ... ,",
    "a\x1fb \x00 c",
    "x" * 900 + " 東京",
]


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_odd_text_is_tiled_and_explained_word_by_word(segue, text):
    result = segue.segment(text, FACT, explain=True)
    assert "".join(piece for piece, _ in pieces(result)) == text
    assert all(text[s.start - 1].isspace() and not text[s.start].isspace() for s in result.segments[1:])
    found = result.explanation
    assert {len(values) for values in found.boundaries.values()} == {len(text.split()) - 1}
    assert {len(rows) for rows in found.modules.values()} == {len(text.split())}
    assert found.readings[0].segments == result.segments


def test_a_response_longer_than_the_encoder_takes_is_segmented_to_its_end(segue):
    result = segue.segment(
        "My neighbour keeps three old grey geese in the garden behind her house. " * 75 + FACT, FACT
    )
    assert sum(text.startswith("My neighbour") for text, _ in pieces(result)) == 75
    assert pieces(result)[-1][1] == "plain"


def test_a_fact_at_the_end_of_a_long_article_counts(segue):
    article = " ".join(f"Paragraph {n} concerns something else." for n in range(5000)) + " " + FACT
    result = segue.segment("It weighs 1.2 kg.", article, explain=True)
    assert result.shares.lklg == 1 and FACT in result.explanation.knowledge


def test_a_response_reads_the_same_alone_and_in_a_file(segue):
    texts = [
        "I think that it weighs 1.2 kg, which is light.",
        "No.",
        "Sorry, I have no idea what it costs today.",
    ]
    together = segue.segment(Turn(knowledge=(FACT,), response=text) for text in texts)
    assert [result.segments for result in together] == [
        segue.segment(t, FACT, explain=True).segments for t in texts
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [(" \n", "empty"), ("a " * 60_000, "limit")], ids=["empty", "huge"]
)
def test_an_unusable_response_is_refused(segue, text, cause):
    with pytest.raises(SegueError, match=cause):
        segue.segment(text)


def test_the_command_prints_a_line_a_turn_and_reports_bad_rows(tmp_path, capsys):
    file, export = tmp_path / "in.csv", tmp_path / "out.csv"
    file.write_text(
        f"ID;Knowledge;Reply\r\na;{FACT};I like it. It weighs 1.2 kg.\r\nb;;\r\nc;;NA\r\n", "utf-8-sig"
    )
    assert main(["segment", str(file), "--json", "--export", str(export)]) == 0
    out, err = capsys.readouterr()
    first, second = map(json.loads, out.splitlines())
    assert 0 <= first.pop("faithfulness") <= 1
    assert [own.pop("support")["verdict"] for own in first["segments"]] == ["no claim", "supported"]
    assert first == {
        "id": "a",
        "text": "I like it. It weighs 1.2 kg.",
        **dict.fromkeys(("pklg", "pklg_module"), 0.5),
        **dict.fromkeys(("lklg", "lklg_module"), 4 / 7),
        "segments": [
            {"start": 0, "end": 11, "module": "context"},
            {"start": 11, "end": 28, "module": "plain"},
        ],
    }
    assert (second["id"], second["text"], second["pklg"]) == ("c", "NA", None)
    assert "row 3: the response is empty" in err
    assert main(["segment", str(export), "--json"]) == 0
    assert capsys.readouterr().out == out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "no response column"),
        (["--response-column", "nope"], "no column 'nope'"),
        (["--response-column", "said", "--group-by", "nope"], "to group by"),
        (["--response-column", "said", "--export", "in.csv"], "would overwrite"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(tmp_path, capsys, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("said,by\nHello,me\n")
    assert main(["segment", "in.csv", *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
