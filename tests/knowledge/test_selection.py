import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import SegueError, Turn
from pipeline.text.language import require_english
from pipeline.text.sentences import LONGEST_SENTENCE, sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. Watson paid $1.50 in the U.S. Army. He left!",
            ["Dr. Watson paid $1.50 in the U.S. Army.", "He left!"],
        ),
        ("- Price: $5\r\n* weight: 2 kg\r\n\r\n---", ["Price: $5", "weight: 2 kg"]),
        ("price: five\nweight: two", ["price: five", "weight: two"]),
        (
            "A line from a PDF is\nwrapped here.[12] Again. Again.",
            ["A line from a PDF is wrapped here.", "Again."],
        ),
        ("🎉 🎉", []),
    ],
)
def test_sentences(text, expected):
    assert sentences([text]) == expected


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.sampled_from(["{}", "W{}.", "w{},", "W{}\n"]), max_size=300))
def test_no_word_is_lost_and_no_sentence_is_too_long(patterns):
    text = " ".join(pattern.format(f"x{i}") for i, pattern in enumerate(patterns))
    found = sentences([text])
    assert " ".join(found).split() == text.split()
    assert all(len(sentence.split()) <= LONGEST_SENTENCE for sentence in found)


@pytest.mark.parametrize(
    "text",
    [
        "東京は日本の首都です。",
        "Москва — столица России.",
        "La tour Eiffel est une tour de fer qui est à Paris.",
    ],
)
def test_other_languages_are_refused(text):
    with pytest.raises(SegueError, match="English"):
        require_english(Turn((), (text,)))


def test_foreign_names_and_bare_fields_are_english_enough():
    require_english(Turn((), ("Tokyo (東京) is large.", "Café de la Paix is in Paris.")))
    require_english(Turn(("🎉",), ("Title: La La Land", "Cast: Leonardo da Vinci, Robert De Niro")))
    with pytest.raises(SegueError):
        require_english(Turn(("Wie hoch ist der Turm und wer hat ihn gebaut?",)))
