"""Generating from lemmas and attributes, and changing them."""

import json

import pytest

from pipeline.cli import main
from pipeline.errors import SegueError
from pipeline.grammar import attributes
from pipeline.grammar.formalism import everyday, morphology


def test_the_logical_form_holds_no_inflected_word(dutch):
    meaning = dutch.parse("De oude mannen hebben het boek gelezen")[0].logical_form
    assert not any(node.word.form for node in meaning.walk())
    assert sorted(node.word.lemma for node in meaning.walk()) == [
        "boek",
        "de",
        "de",
        "hebben",
        "lezen",
        "man",
        "oud",
    ]
    assert meaning.word.tag == "verb.present"


@pytest.mark.parametrize(
    ("sentence", "changes", "expected"),
    [
        ("De man ziet Jan", {"man": "plural"}, "De mannen zien Jan."),
        ("De kinderen slapen", {"kind": "singular"}, "Het kind slaapt."),
        ("Ik ben ziek", {"ik": "plural"}, "Wij zijn ziek."),
        ("Wij hebben hem gezien", {"wij": "singular", "hebben": "past"}, "Ik had hem gezien."),
        ("Hij leest een oud boek", {"boek": "plural"}, "Hij leest oude boeken."),
        ("De kinderen die slapen, dromen", {"kind": "singular"}, "Het kind dat slaapt droomt."),
        ("De man kwam en zag hem", {"man": "plural"}, "De mannen kwamen en zagen hem."),
        ("De zwiebelaar krompelde hem", {"zwiebelaar": "plural"}, "De zwiebelaars krompelden hem."),
    ],
)
def test_agreement_follows_a_change_in_every_order(dutch, sentence, changes, expected):
    sentences = dutch.generate(dutch.edit(dutch.parse(sentence)[0].logical_form, changes))
    assert expected in [s.text for s in sentences]
    assert {tuple(sorted(s.derivation.spoken)) for s in sentences} == {
        tuple(sorted(expected.lower().rstrip(".").split()))
    }


def test_the_form_of_the_verb_follows_the_place_of_jij(dutch):
    sentences = dutch.generate(dutch.parse("Morgen kom jij")[0].logical_form)
    assert {s.text for s in sentences if s.derivation.complete} >= {"Jij komt morgen.", "Morgen kom jij."}
    assert not {s.text for s in sentences} & {"Jij kom morgen.", "Morgen komt jij."}


def test_a_counted_noun_has_no_other_number_and_a_wrong_change_is_refused(dutch):
    meaning = dutch.parse("Hij leest twee boeken")[0].logical_form
    assert {(a.lemma, a.value) for a in attributes(meaning)} == {("lezen", "present"), ("hij", "singular")}
    with pytest.raises(SegueError, match="can change lezen"):
        dutch.edit(meaning, {"boek": "singular"})


def test_the_command_changes_the_logical_form(capsys):
    assert main(["grammar", "generate", "De man slaapt", "--set", "man=plural", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sentences"][0]["text"] == "De mannen slapen."
    assert main(["grammar", "generate", "De man slaapt", "--set", "man=past"]) == 2


@pytest.mark.parametrize(
    "forms",
    [
        "werken werkt werkte gewerkt", "leven leeft leefde geleefd", "praten praat praatte gepraat",
        "luisteren luistert luisterde geluisterd", "vertellen vertelt vertelde verteld",
        "proberen probeert probeerde geprobeerd", "reizen reist reisde gereisd",
    ],
)  # fmt: skip
def test_a_weak_verb_is_conjugated_and_found_again(forms):
    infinitive, *expected = forms.split()
    found = morphology.conjugated(infinitive)
    third = found.get("verb.present.3") or found["verb.present.sg"]
    assert [third, found["verb.past.sg"], found["verb.participle"]] == expected
    assert infinitive in morphology.infinitives(expected[1], "verb.past.sg")


def test_regular_nouns_and_adjectives_follow_the_spelling():
    nouns = {"boom": "bomen", "kat": "katten", "brief": "brieven", "tafel": "tafels", "auto": "auto's"}
    assert {noun: morphology.plural(noun) for noun in nouns} == nouns
    assert all(noun in morphology.singulars(plural) for noun, plural in nouns.items())
    assert [morphology.inflected(a) for a in ("groot", "wit", "lief", "houten")] == [
        "grote",
        "witte",
        "lieve",
        "houten",
    ]


def test_the_shipped_lexicon_has_every_everyday_word(dutch):
    words = [word for entry in everyday.entries() for word in entry.words()]
    assert len(words) > 1000
    assert [w for w in words if w.tag not in dutch.model.lexicon.entries.get(w.form.lower(), {})] == []
