"""The shipped grammar and weights, on model-written sentences."""

import json
import random
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.cli import main
from pipeline.errors import SegueError
from pipeline.grammar import MAX_WORDS, Dutch, ranked
from pipeline.grammar.dutch import CHECKPOINT, subject_first, subject_note
from pipeline.grammar.examples import SHOWCASES
from pipeline.grammar.formalism.text import tokenise
from pipeline.grammar.learning.features import GENERATION, PARSING, SHARED, SUBJECT_FRONTING, kind
from pipeline.grammar.study.experiment import read_results
from pipeline.grammar.study.pairs import PAIRS, judge_pairs


def subjects(reading):
    return [dependent for _, relation, dependent in reading.triples if relation == "su"]


def test_subject_first_wins_and_object_first_follows(dutch):
    first, second, *_ = readings = dutch.parse("Jan zag de man")
    assert set(first.triples) == {("zag", "su", "Jan"), ("zag", "obj1", "man"), ("man", "det", "de")}
    assert set(second.triples) == {("zag", "obj1", "Jan"), ("zag", "su", "man"), ("man", "det", "de")}
    assert first.probability > second.probability
    assert sum(reading.probability for reading in readings) == pytest.approx(1)


@pytest.mark.parametrize(("sentence", "subject"), [("Hem zag de man", "man"), ("De mannen zag Jan", "Jan")])
def test_case_and_agreement_rule_out_the_first_phrase_as_subject(dutch, sentence, subject):
    assert {word for reading in dutch.parse(sentence) for word in subjects(reading)} == {subject}


def test_one_weight_turns_both_rankings(dutch):
    readings = dutch.parse("Jan zag de man")
    sentences = dutch.generate(readings[0].logical_form)
    assert [sentence.text for sentence in sentences] == ["Jan zag de man.", "De man zag Jan."]
    turned = dutch.ranker("reversible").with_weights({SUBJECT_FRONTING: -8})
    assert subjects(ranked(readings, turned)[0]) == ["man"]
    assert ranked(sentences, turned)[0].text == "De man zag Jan."
    share = subject_first(sentences, dutch.ranker("reversible"), [-8])
    assert share == pytest.approx([ranked(sentences, turned)[1].probability])


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("Wij zagen de man", "Wij zag de man"),
        ("Hij zag het huis", "Hij zag de huis"),
        ("Ik heb hem gezien", "Mij heb hem gezien"),
        ("Hij heeft hem gezien", "Hij hem heeft gezien"),
        ("Hij zei dat hij hem heeft gezien", "Hij zei dat hij hem heb gezien"),
    ],
)
def test_constraints_leave_only_fragments_of_a_bad_sentence(dutch, good, bad):
    assert dutch.parse(good)[0].derivation.complete
    assert not any(reading.derivation.complete for reading in dutch.parse(bad))


def test_nine_in_ten_bad_sentences_of_the_minimal_pairs_are_refused_as_reported(dutch):
    result = judge_pairs(dutch)
    assert len({bad for _, good, bad in PAIRS if good != bad}) == result["pairs"] == 40
    assert not result["good_refused"] and len(result["bad_parsed"]) <= 4
    assert "Gisteren hij zag hem" not in result["bad_parsed"]
    assert result == read_results()["minimal_pairs"]


@pytest.mark.parametrize("pronoun", ["Mij", "Jou", "Hem", "Ons", "Hen"])
def test_a_fronted_object_pronoun_is_never_the_subject(dutch, pronoun):
    assert {word for reading in dutch.parse(f"{pronoun} kent de man") for word in subjects(reading)} == {
        "man"
    }


@pytest.mark.parametrize(
    ("sentence", "verb", "subject"),
    [
        ("Het meisje kust de jongen", "kust", "meisje"),
        ("De hond bijt de man", "bijt", "hond"),
        ("De man ziet Jan", "ziet", "man"),
        ("Jan kust Marie", "kust", "Jan"),
        ("De boer melkt de koe", "melkt", "boer"),
        ("Ik fiets naar school", "fiets", "Ik"),
        ("Wij vissen", "vissen", "Wij"),
        ("De vrouw knuffelt de hond", "knuffelt", "vrouw"),
    ],
)
def test_an_everyday_sentence_gets_its_verb_and_subject(dutch, sentence, verb, subject):
    assert (verb, "su", subject) in dutch.parse(sentence)[0].triples


def test_names_keep_their_capitals_wherever_they_move(dutch):
    sentences = dutch.generate(dutch.parse("Marie kust Jan")[0].logical_form)
    assert {sentence.text for sentence in sentences} == {"Marie kust Jan.", "Jan kust Marie."}


def test_a_note_says_when_the_subject_is_no_choice(dutch):
    assert subject_note(dutch.parse("Jan zag de man")) == ""
    assert "can only be “man”" in subject_note(dutch.parse("Hem zag de man"))
    assert "No reading has a subject" in subject_note(dutch.parse("In de tuin"))


def test_a_checkpoint_without_associations_still_parses(tmp_path):
    shutil.copytree(CHECKPOINT, tmp_path / "dutch", ignore=shutil.ignore_patterns("associations.*"))
    assert subjects(Dutch.load(tmp_path / "dutch").parse("Hij zag de man")[0]) == ["Hij"]
    (tmp_path / "dutch" / "associations.json.gz").write_bytes(b"junk")
    with pytest.raises(SegueError, match="associations"):
        Dutch.load(tmp_path / "dutch")


def test_generation_keeps_the_verb_second_and_the_cluster_last(dutch):
    main_clause = dutch.generate(dutch.parse("Gisteren heeft hij hem gezien")[0].logical_form)
    assert {s.derivation.spoken[0] for s in main_clause} >= {"gisteren", "hij", "hem"}
    assert all(s.derivation.spoken[1] == "heeft" for s in main_clause[:5])
    embedded = dutch.generate(dutch.parse("Ik denk dat hij hem gezien heeft")[0].logical_form)
    assert set([s.text for s in embedded if s.text.startswith("Ik")][:2]) == {
        f"Ik denk dat hij hem {v}." for v in ("gezien heeft", "heeft gezien")
    }


@pytest.mark.parametrize(
    "sentence",
    [
        *(showcase.sentence for showcase in SHOWCASES),
        "Wie heeft de brief geschreven?",
        "De zwiebelaar krompelde gisteren een flurkje.",
        "Na de lange vergadering in Den Haag besloten de leden het plan voorlopig niet uit te voeren.",
    ],
)
def test_a_readings_logical_form_generates_the_sentence(dutch, sentence):
    words = tuple(token.text.lower() for token in tokenise(sentence))
    for reading in dutch.parse(sentence)[:3]:
        assert words in [s.derivation.spoken for s in dutch.generate(reading.logical_form, seeking=sentence)]


def test_unknown_words_are_guessed(dutch):
    triples = dutch.parse("De zwiebelaar krompelde een flurkje.")[0].triples
    assert {("krompelde", "su", "zwiebelaar"), ("krompelde", "obj1", "flurkje")} <= set(triples)


def test_the_logical_form_leaks_no_order(dutch):
    for one, other in [
        ("Gisteren zag hij de man", "Hij zag de man gisteren"),
        ("De man en de vrouw kwamen", "De vrouw en de man kwamen"),
    ]:
        assert dutch.parse(one)[0].logical_form == dutch.parse(other)[0].logical_form

    def shuffled(node):
        dependents = random.Random(1).sample(node.dependents, len(node.dependents))
        return replace(node, dependents=tuple((relation, shuffled(below)) for relation, below in dependents))

    reading = dutch.parse("De oude man en de vrouw kochten gisteren een huis")[0]
    expected = [(s.text, s.probability) for s in dutch.generate(reading.logical_form)]
    for meaning in (
        shuffled(reading.logical_form),
        dutch.model.logical_form(shuffled(reading.derivation.tree())),
    ):
        assert [(s.text, s.probability) for s in dutch.generate(meaning)] == expected


def test_each_model_has_the_features_of_its_directions(dutch):
    kinds = {name: {kind(feature) for feature in ranker.weights} for name, ranker in dutch.rankers.items()}
    assert kinds == {
        "reversible": {SHARED, PARSING, GENERATION},
        "parsing": {SHARED, PARSING},
        "generation": {SHARED, GENERATION},
    }
    assert sum(file.stat().st_size for file in CHECKPOINT.iterdir()) < 6_000_000


pieces = st.sampled_from(
    ["de", "man", "zag", "en", "te", "die", "er", "is", ",", "'s", "1,5", "Den", "🎉", "<b>", "İ"]
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(pieces | st.text(max_size=4), min_size=1, max_size=7).map(" ".join))
def test_any_text_is_parsed_and_generated_with_all_its_words(dutch, text):
    words = sorted(token.text.lower() for token in tokenise(text))
    if words:
        reading = dutch.parse(text)[0]
        assert sorted(reading.derivation.spoken) == words
        sentences = dutch.generate(reading.logical_form, seeking=text)
        assert words in [sorted(sentence.derivation.spoken) for sentence in sentences]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no words"), ("?!", "no words"), ("de " * (MAX_WORDS + 1), "limit"), ("x" * 5000, "limit")],
)
def test_empty_and_overlong_input_is_refused(dutch, text, cause):
    with pytest.raises(SegueError, match=cause):
        dutch.parse(text)


def test_the_commands_print_json(capsys):
    assert main(["grammar", "parse", "Jan zag de man.", "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["readings"][0]
    assert ["zag", "su", "Jan"] in best["triples"] and 0.5 < best["probability"] < 1
    assert main(["grammar", "generate", "Jan zag de man.", "--reading", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sentences"][0]["text"] == "De man zag Jan."
    assert main(["grammar", "parse", "Hij zien de man"]) == 0
    assert capsys.readouterr().out.startswith("No full parse")
