"""Files as evaluation tools and chat programs write them. The text in files/ is model-written."""

import json
import math
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from pipeline.turns import open_table, read_table, turns_of
from pipeline.turns.columns import map_columns
from pipeline.turns.writing import json_lines

FOLDER = Path(__file__).with_name("files")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def read(*records, **columns):
    return turns_of(read_table(json_lines(records), "a.jsonl"), columns)


def said(role, content):
    return {"role": role, "content": content}


def triples(found):
    return [(turn.context, turn.knowledge, turn.response) for turn in found.turns]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_of_file_gives_its_turns(name):
    flags = EXPECTED[name]["flags"]
    chosen = {flag.split("-")[2]: column for flag, column in zip(flags[::2], flags[1::2], strict=True)}
    found = turns_of(open_table(FOLDER / name), chosen, need_response=True)
    expected = [(tuple(t["context"]), tuple(t["knowledge"]), t["response"]) for t in EXPECTED[name]["turns"]]
    assert (triples(found), found.bad_rows) == (expected, ())


@pytest.mark.parametrize(
    ("names", "chosen", "knowledge", "context"),
    [
        ("context response", {}, None, "context"),
        ("question context answer source", {}, "context", "question"),
        ("history context answer", {}, "context", "history"),
        ("context knowledge question", {}, "knowledge", "context"),
        ("input context retrieval_context", {}, "retrieval_context", "input"),
        ("Asked context", {"context": "asked"}, "context", "Asked"),
        ("question context", {"context": "context"}, None, "context"),
    ],
)
def test_context_is_the_knowledge_only_beside_a_question(names, chosen, knowledge, context):
    mapped = map_columns(names.split(), chosen)
    assert (mapped.get("knowledge"), mapped.get("context")) == (knowledge, context)


def test_an_empty_knowledge_column_gives_way_to_a_filled_one():
    case = {"input": "Why?", "actual_output": "So.", "retrieval_context": None, "context": ["It is so."]}
    assert triples(read(case)) == [(("Why?",), ("It is so.",), "So.")]


def test_a_conversations_number_is_not_its_text():
    (turn,) = read({"conversation": "c-7", "question": "Why?", "answer": "So."}).turns
    assert (turn.context, turn.extra) == (("Why?",), {"conversation": "c-7"})


def test_parquet_cells_are_what_json_would_hold():
    row = {
        "answer": "So.",
        "contexts": [{"text": "A."}, {"text": "B."}],
        "f1": math.nan,
        "on": date(2024, 5, 1),
    }
    (turn,) = turns_of(read_table(pd.DataFrame([row]).to_parquet(), "stdin")).turns
    assert (turn.knowledge, turn.extra) == (("A.", "B."), {"f1": None, "on": "2024-05-01"})


def test_a_table_by_index_takes_its_ids_from_it():
    data = pd.DataFrame({"response": ["A.", "B."]}, ["x", "y"]).to_json(orient="index").encode()
    assert [(t.id, t.response) for t in turns_of(read_table(data, "a.json")).turns] == [
        ("x", "A."),
        ("y", "B."),
    ]


def test_a_chat_gives_what_was_said_and_known_by_each_turn():
    picture = {"type": "image_url", "image_url": {"url": "a.png"}}
    chat = [
        said("user", [picture, {"type": "text", "text": "What is it?"}]),
        said("assistant", "A cat."),
        said("user", "Does it purr?"),
        said("assistant", None) | {"tool_calls": [{"id": "1"}]},
        said("tool", "Cats purr."),
        said("assistant", [{"type": "text", "text": "Yes."}, {"type": "text", "text": "Often."}]),
        said("user", "Thanks."),
    ]
    found = read({"id": "c", "log": chat}, {"id": "d", "log": chat[:2]}, {"id": "e", "log": chat[:1]})
    assert triples(found)[:2] == [
        (("What is it?",), (), "A cat."),
        (("What is it?", "A cat.", "Does it purr?"), ("Cats purr.",), "Yes.\nOften."),
    ]
    assert [(t.id, t.extra["conversation id"]) for t in found.turns] == [
        ("c-1", "c"),
        ("c-2", "c"),
        ("d-1", "d"),
    ]
    assert [str(row) for row in found.bad_rows] == ["row 3: the assistant says nothing in this chat"]
    assert found.notes[0].startswith(
        "response from the assistant's messages in 'log'; knowledge from the system"
    )


CHAT = [said("system", "Cats purr."), said("user", "Do they?"), said("assistant", "Yes.")]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bare.json", json.dumps(CHAT, indent=1)),
        ("wrapped.json", json.dumps({"conversations": [{"messages": CHAT}]})),
        ("pandas.csv", pd.DataFrame({"messages": [CHAT]}).to_csv()),
        ("hub.json", json.dumps({"prompt": "Do they?", "messages": CHAT, "source": "forum"})),
        ("split.json", json.dumps({"prompt": CHAT[1:2], "completion": CHAT[2:], "facts": "Cats purr."})),
    ],
    ids=lambda value: value[:12],
)
def test_a_chat_may_be_held_in_any_usual_way(name, data):
    assert triples(turns_of(read_table(data.encode(), name))) == [(("Do they?",), ("Cats purr.",), "Yes.")]


def test_a_chats_knowledge_can_come_from_a_column_or_from_nowhere():
    assert read({"messages": CHAT, "documents": ["Dogs bark."]}).turns[0].knowledge == ("Dogs bark.",)
    assert read({"messages": CHAT}, knowledge=None).turns[0].knowledge == ()


def test_a_chat_that_awaits_its_response_or_has_one_beside_it_is_a_context():
    assert triples(read({"messages": CHAT[1:2]})) == [(("Do they?",), (), "")]
    assert triples(read({"messages": CHAT[1:], "reply": "Often."})) == [(("Do they?", "Yes."), (), "Often.")]


def test_an_unforeseen_shape_is_named_and_can_be_reached_into():
    row = {"response": "Yes.", "trace": {"found": ["Cats purr."]}}
    assert read(row).notes == (
        "response from 'response'",
        "unused, but kept for grouping and export: 'trace'",
    )
    assert read(row, knowledge="trace.found").turns[0].knowledge == ("Cats purr.",)
    assert "no text under a usual name: 'found'" in read(row, knowledge="trace").bad_rows[0].reason


def test_infinite_numbers_are_written_validly_and_read_back():
    row = {"response": 'To "Infinity", NaN', "high": math.inf, "low": [-math.inf]}
    assert json.loads(json_lines([row]), parse_constant=pytest.fail) == row
    for data in (json_lines([row]), json.dumps(row).encode()):
        assert read_table(data, "a.jsonl").rows[0].cells == row
