import pytest

from pipeline.decoding.plans import Steering
from pipeline.decoding.writer import Writer
from pipeline.generator.families import BART
from tests import tiny


def after(opening, knowledge, context, offered):
    """The word that a greedy writer picks after `opening`, given each word's log-probability."""
    tokens = tiny.tokens(BART)
    writer = Writer(tokens, tokens.source([knowledge], [context]), Steering())
    writer.open({"plain": 0.0})
    for token in tokens.ids(opening):
        writer.write([token], [0.0], 0.0)
    firsts = {tokens.ids(word)[0]: word for word in offered}
    writer.write(list(firsts), list(offered.values()), 0.0)
    return firsts[writer.steps[-1].token]


@pytest.mark.parametrize(
    ("opening", "knowledge", "context", "offered", "word"),
    [
        ("I hate that", "Cats sleep all day.", "", {"Cats": -0.4, "cats": -1.4}, "cats"),
        ("I hate it.", "Cats sleep all day.", "", {"Cats": -0.4, "cats": -1.4}, "Cats"),
        ("I hate that", "Cats sleep all day.", "Do cats sleep?", {"Cats": -0.1, "cats": -6}, "cats"),
        ("I hate that", "Overtime is unpaid.", "", {"Overtime": -0.1, "overtime": -4.6}, "overtime"),
        ("I hate that", "Apple sold phones.", "", {"Apple": -0.1, "apple": -6}, "Apple"),
        ("I hate that", "Python is old.", "Who made Python?", {"Python": -0.2, "python": -1}, "Python"),
        ("I hate that", "Red Bull is sweet.", "", {"Red": -0.2, "red": -1}, "Red"),
        ("That is", "We saw the Great Wall.", "", {"great": -0.2, "Great": -3}, "great"),
    ],
)
def test_only_a_name_keeps_its_capital_inside_a_sentence(opening, knowledge, context, offered, word):
    assert after(opening, knowledge, context, offered) == word


def test_a_word_that_changes_case_is_spelt_out_to_its_end():
    tokens = tiny.tokens(BART)
    writer = Writer(tokens, tokens.source(["Kimchi is Korean."], ["What is kimchi?"]), Steering())
    writer.open({"plain": 0.0})
    writer.write(tokens.ids("that"), [0.0], 0.0)
    writer.write([tokens.ids("Kimchi")[0], tokens.ids("kimchi")[0]], [-0.1, -3.0], 0.0)
    while (token := writer.scripted) is not None:
        assert not writer.ends_segment(9.0, 0.0)
        writer.write([token], [0.0], 0.0)
    assert writer.text() == "that kimchi"
