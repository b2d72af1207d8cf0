import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text.sentences import sentence_spans, sentence_starts


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Holt paid $1.20.|Was it fair?|Yes!",
        "It weighs approx. five kilos.|Heavy.",
        "i love it.|it is great",
        'He said "Go."|We went.',
    ],
)
def test_where_sentences_end(marked):
    text = marked.replace("|", " ")
    assert [text[start:end] for start, end in sentence_spans(text)] == marked.split("|")


@settings(derandomize=True, max_examples=200)
@given(st.text("aB.? \n\r\u00a0🎉", max_size=30))
def test_the_spans_hold_every_word_and_no_line_end(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert " ".join(pieces).split() == text.split()
    assert all([piece.strip()] == piece.splitlines() for piece in pieces)
    assert len(sentence_starts(text)) == max(len(pieces), 1)
