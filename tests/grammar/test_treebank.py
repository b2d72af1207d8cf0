"""Reading trees, the measures, and the commands that train and score."""

import json
import math
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.cli import main
from pipeline.errors import SegueError
from pipeline.grammar import Dutch
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.logical_form import triples, unordered
from pipeline.grammar.formalism.rules import Grammar
from pipeline.grammar.formalism.text import tokenise
from pipeline.grammar.formalism.treebank import read_tree, read_treebank
from pipeline.grammar.learning.induction import gold_derivation
from pipeline.grammar.learning.ngrams import NGrams
from pipeline.grammar.learning.scoring import concept_overlap, gtm
from pipeline.grammar.study import contexts
from pipeline.grammar.study.experiment import read_results
from pipeline.grammar.study.report import report


def test_the_grammar_derives_each_gold_tree_with_its_coindexed_triples(trees):
    examples = [read_tree(xml, sentence) for sentence, xml in trees.items()]
    lexicon = Lexicon.induce(examples)
    for example in examples:
        derivation = gold_derivation(example, lexicon, Grammar())
        assert derivation.complete, example.text
        assert unordered(derivation.tree()) == unordered(example.tree)
        assert triples(derivation.tree(), lexicon.perfect_with_zijn) == example.triples


def test_gold_triples_include_the_passives_object(trees):
    example = read_tree(trees["Het boek werd gezien"], "tree")
    named = {
        (example.tokens[h[0]].text, relation, example.tokens[d[0]].text) for h, relation, d in example.triples
    }
    assert named == {
        ("boek", "det", "Het"),
        ("werd", "su", "boek"),
        ("werd", "vc", "gezien"),
        ("gezien", "obj1", "boek"),
    }


def test_two_orders_of_one_gold_tree_have_one_logical_form(trees):
    one, other = (
        read_tree(trees[sentence], "tree").tree for sentence in ("Jan zag de man .", "De man zag Jan")
    )
    assert one != other and unordered(one) == unordered(other)


@pytest.mark.parametrize(
    "damage",
    [
        lambda xml: xml[:-9],
        lambda xml: xml.replace(b"postag", b"other"),
        lambda xml: xml.replace(b'begin="1"', b'begin="one"'),
        lambda xml: xml.replace(b'index="1"', b'index="2"', 1),
        lambda xml: b"<html/>",
    ],
)
def test_a_malformed_tree_names_its_file(trees, tmp_path, damage):
    (tmp_path / "17.xml").write_bytes(damage(trees["Het boek werd gezien"]))
    with pytest.raises(SegueError, match="17.xml is not an Alpino tree"):
        read_treebank(tmp_path)


def test_punctuation_is_peeled_off_but_stays_within_words():
    tokens = tokenise("\"'s Morgens,zei dr. De Vries, kost het (ca. 1,5 euro) auto's.\"")
    assert [t.text for t in tokens] == [
        "'s",
        "Morgens",
        "zei",
        "dr.",
        "De",
        "Vries",
        "kost",
        "het",
        "ca.",
        "1,5",
        "euro",
        "auto's",
    ]
    assert (tokens[2].before, tokens[-1].after) == (",", '."')


def test_the_measures_on_worked_examples():
    assert concept_overlap({1, 2, 3}, {2, 3, 4, 5}) == (2, 4)
    assert gtm("cdeab", "abcde") == pytest.approx(math.sqrt(9 + 4) / 5)
    assert gtm("ab", "abcd") == pytest.approx(2 * 1 * 0.5 / 1.5)
    assert gtm("aab", "aba") == pytest.approx(math.sqrt(4 + 1) / 3)
    assert gtm("", "abc") == 0


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("abc", min_size=1, max_size=8), st.text("abc", min_size=1, max_size=8))
def test_gtm_is_one_only_for_the_same_sentence(found, gold):
    assert 0 <= gtm(found, gold) <= 1
    assert (gtm(found, gold) == 1) == (found == gold)


def test_ngram_probabilities_sum_to_one_with_the_unknown_word():
    model = NGrams.fit(["aab", "abc", "ca"], order=3)
    for history in ("aa", "cc", "#a", "zz"):
        assert sum(model.probability([*history, item]) for item in "abc#?") == pytest.approx(1)


def test_evaluate_reads_an_archive_and_counts_words_without_punctuation(treebank, tmp_path, capsys):
    with tarfile.open(archive := tmp_path / "trees.tar.xz", "w:xz") as file:
        file.add(treebank, "trees")
    assert main(["grammar", "evaluate", str(archive), "--max-words", "4", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    # The object-first tree is missed both ways, and the other two are right.
    assert result["sentences"] == 9
    assert result["concept_accuracy"] == pytest.approx(100 * (3 + 1 + 4) / (3 + 3 + 4), abs=0.01)
    assert result["gtm"] == pytest.approx(100 * (2 + math.sqrt(6) / 4) / 3, abs=0.01)
    archive.write_bytes(archive.read_bytes()[:200])
    assert main(["grammar", "evaluate", str(archive)]) == 2
    assert "trees.tar.xz" in capsys.readouterr().err


@pytest.mark.slow
def test_training_and_the_experiment_run_on_a_tiny_treebank(treebank, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path / "cache"))
    out, results = tmp_path / "tiny", tmp_path / "results.json"
    assert main(["grammar", "train", str(treebank), "--dev", str(treebank), "--out", str(out)]) == 0
    card = json.loads(capsys.readouterr().out)
    assert card["dev"]["concept_accuracy"] > 85
    assert ("zag", "su", "Jan") in Dutch.load(out).parse("Jan zag de man")[0].triples

    monkeypatch.setattr(
        "pipeline.grammar.study.training.score_all", None
    )  # the training candidates are cached
    experiment = ["grammar", "experiment", str(treebank), str(treebank), "--out", str(results)]
    assert main([*experiment, "--checkpoint", str(out)]) == 0
    assert capsys.readouterr().out.strip() == report(read_results(results))
    for direction in contexts.DIRECTIONS:
        scores = read_results(results)["lengths"]["short"][direction]["scores"]
        assert scores["random"]["value"] < scores["reversible"]["value"] <= scores["oracle"]["value"]
    assert main(experiment) == 2
    assert "was not trained on" in capsys.readouterr().err
