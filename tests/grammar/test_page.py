"""The Dutch subject of the Ranker page, and its figures."""

import re

import pytest
from streamlit.testing.v1 import AppTest

from app.ranker.dutch import VIEWS
from app.views.dutch import diagrams, english
from app.views.waterfall import waterfall
from pipeline.grammar.formalism.notation import describe
from pipeline.maxent import Ranker


@pytest.fixture
def page():
    return AppTest.from_string("from app.ranker import dutch\ndutch.show()", default_timeout=180).run()


def rows(page):
    """The text of each candidate: the readings, then the sentences."""
    assert not page.exception
    bodies = [element.proto.body for element in page.get("html") if "rk-row" in element.proto.body]
    return [" ".join(re.sub(r"<i>.*?</i>|<[^>]+>|&nbsp;", " ", body).split()) for body in bodies]


@pytest.mark.slow
def test_the_slider_turns_both_rankings_and_reset_turns_them_back(page):
    learned = rows(page)
    assert "“Jan saw the man”" in learned[0] and "Jan subject zag de man object" in learned[2]
    page.slider(key="ranker.weight").set_value(-8.0).run()
    assert "“The man saw Jan”" in rows(page)[0] and "De man object zag Jan subject" in rows(page)[2]
    next(button for button in page.button if button.label == "Reset").click().run()
    assert rows(page) == learned


@pytest.mark.slow
def test_picking_the_other_reading_generates_from_it(page):
    page.button(key="ranker.pick.1").click().run()
    assert "De man subject zag Jan object" in rows(page)[2]


@pytest.mark.slow
def test_a_change_to_the_logical_form_reaches_the_verb_and_ends_with_the_sentence(page):
    page.text_input(key="ranker.sentence").set_value("De hond bijt hem").run()
    next(control for control in page.segmented_control if control.label.startswith("hond")).set_value(
        "plural"
    ).run()
    assert any("De honden subject bijten hem object" in row for row in rows(page))
    page.text_input(key="ranker.sentence").set_value("De kat bijt mij").run()
    assert not any("katten" in row for row in rows(page))
    assert any("No reading has a choice of subject" in caption.value for caption in page.caption)


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("De muis bijt de kaas", "The mouse bites the cheese"),
        ("Ik eet een appel", "I eat an apple"),
        ("De meisjes kusten hem", "The girls kissed him"),
        ("De boer melkt de koe", "The farmer [melkt] the cow"),
    ],
)
def test_a_typed_sentence_gets_a_paraphrase(dutch, sentence, meaning):
    assert english.paraphrase(dutch.parse(sentence)[0].derivation.tree()) == meaning


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_draws_fragments_and_keeps_markup_as_text(page, view):
    page.session_state["ranker.view"] = view
    page.text_input(key="ranker.sentence").set_value("Hij zien de <b>man</b>").run()
    assert "&lt;b&gt;man" in rows(page)[0]
    assert not any("<b>man<" in element.proto.body for element in page.get("html"))


@pytest.mark.slow
def test_fragments_are_marked_and_a_long_sentence_is_refused(page):
    page.text_input(key="ranker.sentence").set_value("Hij zien de man").run()
    assert "No full parse" in page.warning[0].value
    page.text_input(key="ranker.sentence").set_value("man " * 41).run()
    assert "41 words" in page.error[0].value and not rows(page)


def test_the_waterfall_ends_at_the_log_odds_and_keeps_the_highlight():
    ranker = Ranker({"<tiny>": 0.01} | {f"f{i}": (-1) ** i * (i + 1) for i in range(12)})
    winner = dict.fromkeys(ranker.weights, 1)
    figure = waterfall(ranker.explain(winner, {}), highlight="<tiny>", most=3)
    *steps, total = figure.data[0].x
    assert sum(steps) == pytest.approx(total) == pytest.approx(ranker.score(winner))
    assert figure.layout.yaxis.ticktext[:4] == ("f11", "f10", "<b>&lt;tiny&gt;</b>", "10 smaller features")


def test_a_matrix_shows_a_shared_value_once_under_one_number():
    html = diagrams.matrix(describe("[head [agr ?a [num sg]], dependent [agr ?a]]"))
    assert (html.count('rk-tag">1<'), html.count("sg")) == (2, 1)


def test_english_tells_the_two_readings_of_a_relative_clause_apart(dutch):
    readings = dutch.parse("De vrouw die Jan kent, schrijft een brief")[:2]
    assert {english.paraphrase(reading.derivation.tree()) for reading in readings} == {
        "The woman who knows Jan writes a letter",
        "The woman who Jan knows writes a letter",
    }
