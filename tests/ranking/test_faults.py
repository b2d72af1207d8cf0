from dataclasses import replace

import pytest

from pipeline.knowledge.findings import CONTRADICTED, SUPPORTED, Checked, Support
from pipeline.maxent import Ranker
from pipeline.ranking.writing import faults, tact
from pipeline.ranking.writing.choice import choose
from pipeline.ranking.writing.features import Brief, Written
from pipeline.turns import Segment, Turn

TURN = Turn(("Does it have HDMI?",), ("The X7 weighs 1.2 kg and has no HDMI port.",))
LONGEST_WINS = Ranker({"length": 10.0})


def written(text, verdict=SUPPORTED):
    return Written(text, (Segment(0, len(text), "plain"),), (-1.0,), Checked((Support(verdict, 0.9),), 0.5))


@pytest.mark.parametrize(
    ("answer", "rival", "why"),
    [
        ("no", written("Yes, it has a fine port for any screen."), "another answer"),
        ("unknown", written("No, it does not have any such port."), "another answer"),
        (None, written("No, it does not have any such port."), "another answer"),
        ("no", written("No, but it has an HDMI port at least.", CONTRADICTED), "contradicts"),
        ("no", written("No, and it weighs all of 12 kg as well."), "number"),
    ],
)
def test_a_candidate_that_fails_a_check_never_wins(answer, rival, why):
    choice = choose(LONGEST_WINS, [rival, written("It lacks HDMI.")], Brief(TURN, answer))
    assert choice.index == 1 and choice.passed and len(choice.candidates) == 1
    ((text, reason),) = choice.rejected
    assert text == rival.text and why in reason


def test_among_those_that_pass_the_ranker_decides():
    choice = choose(LONGEST_WINS, [written("No."), written("No, it has no HDMI port.")], Brief(TURN, "no"))
    assert choice.index == 1 and not choice.rejected and not choice.notes


def test_a_reply_that_gives_the_answer_beats_one_that_leaves_it_out():
    choice = choose(LONGEST_WINS, [written("The X7 has no HDMI port."), written("No.")], Brief(TURN, "no"))
    assert choice.index == 1 and "does not open" in choice.rejected[0][1]


def test_a_styled_reply_beats_the_bare_fact_unless_the_matter_is_grave():
    def winner(fact):
        pool = [replace(written(text), style_confidence=0.99) for text in (f"{fact} {fact}", "A fine 40.")]
        return choose(LONGEST_WINS, pool, Brief(Turn((), (fact,)), "detail")).index

    assert (winner("It seats 40."), winner("It killed 40.")) == (1, 0)


def test_where_all_fail_the_reply_says_so():
    choice = choose(LONGEST_WINS, [written("It has HDMI.", CONTRADICTED)], Brief(TURN, "no"))
    assert not choice.passed and "contradicts the knowledge" in choice.notes[0]


@pytest.mark.parametrize(("sense", "convinces"), [(0.9, True), (0.3, False)])
def test_a_winner_that_makes_little_sense_passes_but_does_not_convince(sense, convinces):
    own = written("No, it has no HDMI port.")
    choice = choose(
        LONGEST_WINS, [replace(own, checked=replace(own.checked, sense=sense))], Brief(TURN, "no")
    )
    assert choice.passed and not choice.notes and choice.convinces == convinces


def test_a_garbled_fact_is_a_splice_and_a_shortened_one_is_not():
    knowledge = ["She was born in Halifax and raised in Suffolk."]
    assert faults.splices("She was born in Suffolk.", knowledge) == 1
    assert faults.splices("She was born in Halifax.", knowledge) == 0


def test_cheer_is_tactless_only_on_a_grave_matter():
    text, flood = "Luckily, it was a lovely 40.", Turn((), ("The flood killed 40 people.",))
    assert faults.failed_check(text, Checked(), flood, "detail") == "is tactless"
    assert faults.failed_check(text, Checked(), Turn((), ("It was 40 degrees.",)), "detail") is None


@pytest.mark.parametrize("text", ["It killed 40!", "It killed 40. I adore it.", "40. Floods bore me."])
def test_an_exclamation_praise_or_a_sneer_is_tactless_even_after_the_users_own_exclamation(text):
    flood = Turn(("No! How many?",), ("The flood killed 40 people.",))
    assert tact.is_tactless(text, flood) and not tact.is_tactless("It killed 40. I'm so sorry.", flood)


def test_a_word_has_a_weight_of_its_own_after_a_setback():
    ranker = Ranker({"adds 'but' as positive of a setback": 9.0, "adds 'and' as positive": 1.0})
    for index, fact in enumerate(("Sales rose.", "Sales fell.")):
        texts = [f"{fact[:-1]}, {word} I like it." for word in ("and", "but")]
        pool = [replace(written(text), segments=(Segment(0, len(text), "positive"),)) for text in texts]
        assert choose(ranker, pool, Brief(Turn((), (fact,)), "detail", fact)).index == index


def test_grave_matters():
    assert tact.is_grave(Turn((), ("The flood killed 40 people.",)))
    assert tact.is_grave(Turn(("I am furious about this bill.",), ("The fee is $4.",)))
    assert not tact.is_grave(Turn(("Is it warm?",), ("The award went to a skilled baker.",)))


def test_a_styled_reply_is_measured_against_the_plain_replys_detail():
    turn = Turn(("Who won?",), ("Sorescu took silver. Lindgren took gold.",))
    pool = [written("Sorescu took a splendid silver."), written("Lindgren took a splendid gold.")]
    ranker = Ranker({"the plain reply's details": 1.0})
    for index, plain in enumerate(("Sorescu took silver.", "Lindgren took gold.")):
        assert choose(ranker, pool, Brief(turn, "detail", plain)).index == index


@pytest.mark.parametrize(("said", "presumes"), [("Thanks a lot", False), ("I like jazz.", True)])
def test_a_welcome_needs_thanks(said, presumes):
    assert faults.presumes_thanks("You're very welcome!", Turn((said,))) == presumes
