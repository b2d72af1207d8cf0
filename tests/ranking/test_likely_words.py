import pytest

from pipeline.maxent import Ranker, train
from pipeline.ranking.writing import likely_words
from pipeline.ranking.writing.likely_words import Prompt, expected_f1
from pipeline.text.measures import f1
from pipeline.training.likely_words import word_contexts
from pipeline.turns import Turn

TURN = Turn(("What about owls?",), ("Owls hunt mice at night, and mice hide.",))


def test_with_certain_words_the_expected_f1_is_the_real_one(monkeypatch):
    monkeypatch.setitem(likely_words.USUAL_LENGTH, True, 8)
    weights = {
        "function word": -50,
        "content word": -50,
        "known function word": 100,
        "known content word": 100,
    }
    texts = ["Owls hunt mice.", "Mice, mice, mice and cats.", "I like it.", ""]
    expected = expected_f1(texts, Prompt(TURN, True), Ranker(weights))
    assert expected == pytest.approx([f1(text, TURN.knowledge[0]) for text in texts])


def test_it_learns_a_habit_and_no_topic():
    turns = [Turn((), (f"Cats eat fish{n} and rice{n}.",), "Well, cats adore films") for n in "abcdefgh"]
    model = train(word_contexts(turns, True), variance=10)
    well, never, films, zebras = expected_f1(["well", "never", "films", "zebras"], Prompt(TURN, True), model)
    assert well > 10 * never and films == zebras == 0


def test_the_shipped_model_expects_a_fact_but_not_of_chat():
    texts = ["Owls hunt mice at night.", "I think that it is."]
    for factual in (True, False):
        fact, chat = expected_f1(texts, Prompt(TURN, factual), likely_words.shipped(factual))
        assert (fact > chat) == factual
