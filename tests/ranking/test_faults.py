import pytest

from pipeline.ranking.writing import faults
from pipeline.turns import Turn

REEF = ["The reef, off the coast of Queensland, is the largest in the world."]


@pytest.mark.parametrize(
    ("heard", "text", "count"),
    [
        ("Does Scotland have a national animal?", "Yes it is.", 2),
        ("Can penguins fly?", "Penguins cannot fly. They cannot.", 1),
        ("I love coffee.", "Yes, coffee is widely traded.", 0),
        ("Can I smoke?", "No smoking is allowed.", 0),
        ("Is it old?", "It is 400 years old.", 0),
        ("I like tea.", "Me too! Tea is Chinese.", 1),
    ],
)
def test_answers_that_do_not_fit(heard, text, count):
    assert faults.misfits(text, Turn((heard,), ("A fact.",))) == count


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("I like that the reef, off the coast of Queensland. Lovely!", True),
        ("I like that the reef, off the coast of Queensland, is the largest.", False),
        ("The reef is the largest in the world.", False),
    ],
)
def test_a_sentence_that_stops_before_its_verb(text, stops):
    assert faults.stops_before_the_verb(text, REEF) == stops


def test_an_article_before_a_bare_subject_but_not_before_a_label():
    assert faults.added_articles("The Lisbon is a port.", ["Lisbon is a port."]) == 1
    assert faults.added_articles("Lisbon is the port.", ["Lisbon is a port."]) == 0
    assert faults.added_articles("The price is $5.", ["Price: $5"]) == 0


def test_a_garbled_fact_is_a_splice_and_a_shortened_one_is_not():
    knowledge = ["She was born in Halifax and raised in Suffolk."]
    assert faults.splices("She was born in Suffolk.", knowledge) == 1
    assert faults.splices("She was born in Halifax.", knowledge) == 0
