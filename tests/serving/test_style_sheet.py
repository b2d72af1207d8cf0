import io
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from pipeline import Reply, Request, Segment, SegueError, Turn
from pipeline.knowledge.findings import Answer, Selection, Sentence, Support
from pipeline.serving.citations import cited
from pipeline.serving.style_sheet import MOST_QUESTIONS, Question, Sheet, questions_of, typed_from, workbook
from pipeline.text.measures import shares

BASE = Request(Turn((), ("Tea costs $5.",)), ("plain", "positive"))
TEA = Sentence("=HYPERLINK(1) Tea\x07 costs $5.", 0.6, True, "@menu.pdf", "page 2")
CAKE = Sentence("Cake is $3. It is fresh.", 0.4, True)


def reply(request, style="plain", answer=None):
    text = f"={style} on {request.turn.context[-1]}"
    segments = (Segment(0, len(text), style),)
    selection = Selection((TEA, CAKE), 2)
    return Reply(request, style, text, segments, shares(text, segments, ()), selection, answer=answer)


def filled(typed):
    """The sheet, and the conversations that were asked."""
    sheet, asked = Sheet(BASE, questions_of(typed)), []
    while request := sheet.next_request():
        asked.append(request.turn.context)
        assert request.turn.knowledge == BASE.turn.knowledge
        question = request.turn.context[-1]
        answer = Answer("unknown" if "TV" in question else "detail", 0.9, sure="maybe" not in question)
        if "Чай" in question:
            sheet.add(request, problem="it is not English")
        else:
            sheet.add(request, [reply(request, style, answer) for style in request.styles])
    return sheet, asked


def test_a_follow_up_goes_on_from_the_first_style_or_from_the_reply_given():
    _, asked = filled("A?\nthen: B?\n\nC?\nReply: c.\nThen: D?\nThen: Чай?\nThen: E?")
    start = ("C?", "c.", "D?", "=plain on D?")
    assert asked == [("A?",), ("A?", "=plain on A?", "B?"), start[:3], (*start, "Чай?"), (*start, "E?")]


def test_the_summary_counts_what_went_unanswered_and_why():
    sheet, _ = filled("Tea?\nTV?\nTV, maybe?\nЧай?")
    reasons = ["", "the knowledge does not say", "the reader is unsure", "it is not English"]
    assert [row.gap for row in sheet.rows] == reasons
    assert sheet.summary() == "1 of 4 questions answered, 3 unanswered."
    del sheet.rows[1:]
    assert "3 more" in sheet.summary()


def test_the_spreadsheet_has_the_grid_and_sources_and_no_formula():
    book = openpyxl.load_workbook(io.BytesIO(workbook(filled("=1+1?\nTV?\nЧай?")[0])))
    heading, first, second, third = book["Style sheet"].iter_rows(values_only=True)
    assert heading[:4] == ("Question", "plain", "positive", "Source")
    source = "=HYPERLINK(1) Tea  costs $5. (@menu.pdf, page 2)"
    assert first[:4] == ("=1+1?", "=plain on =1+1?", "=positive on =1+1?", source)
    assert (second[3:5], third[4]) == ((None, "the knowledge does not say"), "it is not English")
    assert [cell.value for cell in book["Sources"][3]][6:8] == ["@menu.pdf", "page 2"]
    assert book["Unanswered"]["A2"].value == "TV?"
    assert all(cell.data_type != "f" for page in book for row in page for cell in row)


def test_a_reply_cites_the_sentence_that_supports_it_and_chat_cites_none():
    plain = reply(Request(Turn(("Cake?",))))
    assert cited(plain) == TEA
    assert cited(replace(plain, supports=(Support("supported", 0.9, "Cake is $3."),))) == CAKE
    assert cited(replace(plain, answer=Answer("chat", 0.9), supports=(Support("no claim", 0.9),))) is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "Is it open?\r\n\r\nTea, or cake?\r\n"),
        ("headed.csv", '\ufeffQuestions\r\nIs it open?\r\n"Tea, or cake?"\r\n'),
        ("headless.csv", 'Is it open?\n"Tea, or cake?"\n'),
        ("wide.csv", "id;question;owner\n1;Is it open?;Sales\n2;Tea, or cake?;Sales\n"),
        ("lines.jsonl", '{"question": "Is it open?"}\n{"question": "Tea, or cake?"}\n'),
    ],
)
def test_a_list_is_the_same_however_it_was_saved(name, content):
    assert typed_from(content.encode(), name) == "Is it open?\nTea, or cake?"


def test_a_whole_conversation_is_answered_at_its_last_turn():
    typed = typed_from(json.dumps({"id": 1, "context": ["A?", "a.", "B?"]}).encode(), "talks.jsonl")
    assert questions_of(typed) == (Question("A?", given="a."), Question("B?", follows=True))


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("Then: and?", "no question above"), ("a" * 1001, "line 1"), ("Why?\n" * (MOST_QUESTIONS + 1), "limit")],
    ids=["orphan", "long", "many"],
)
def test_a_list_that_cannot_be_asked_is_refused(typed, reason):
    with pytest.raises(SegueError, match=reason):
        questions_of(typed)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(some.lists(some.sampled_from(["A?", "Then: B?", "Reply: c", "Then:", " ", "TV?", "Чай"]), max_size=8))
def test_every_question_gets_one_row_and_the_user_speaks_last(lines):
    sheet, asked = filled("\n".join(["Hello", *lines]))
    assert len(sheet.rows) == sheet.total
    assert all(len(context) % 2 for context in asked)
