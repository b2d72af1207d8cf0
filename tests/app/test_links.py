import base64
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from app import links
from app.compare.inputs import INPUTS, Utterance, request_of
from pipeline import Controls, Request, SegueError, Turn
from pipeline.knowledge.findings import Document, Passage

quick = settings(max_examples=100, derandomize=True, deadline=None)
values = some.recursive(
    some.none() | some.booleans() | some.integers() | some.floats(allow_nan=False) | some.text(),
    lambda inner: some.lists(inner, max_size=3),
    max_leaves=4,
)
RELEASED_TOKEN = (
    "eNpFj8sKgzAQRX9Fhi5VdCGFbLr1A7prpUzjNIbGRPJQivjvTdJFt3MP597Z4WXsjB4YOBKBKufRE5SwknXSaGBtCQsKigA384I2"
    "hT-I7fDWZlM05vhKWHDjvCtOXR0hbnSSoM8a6OVd92Yr5sCnS3Z8FDlgN9AkIrQSDOlqA_fB5j50AVVCiUZg5xJG4maUWqS1OC-x"
    "OYssaeEnYE3dlf9Jj6fE6K_auokvKIwjbsNxfAF4PVBz"
)


@quick
@given(some.dictionaries(some.text(), values))
def test_a_state_survives_a_link_and_a_file(state):
    assert links.from_token("compare", links.to_token("compare", state)) == state
    assert links.from_file("compare", links.to_file("compare", state)) == state


def test_a_released_link_still_opens():
    request = request_of(INPUTS.checked(links.from_token("compare", RELEASED_TOKEN)))
    assert request.turn.knowledge == ("Tea costs $5.",)
    assert request.turn.context == ("Hi", "How much?")
    assert request.styles == ("negative",)
    assert request.controls == Controls(
        structure="casual", seed=7, decoding="sampled", strength=0.5, knowledge_bias=-1
    )


def test_the_released_file_and_link_open_whole():
    released = Path(__file__).with_name("released")
    token = (released / "compare-link.txt").read_text().strip().removeprefix("/?s=")
    state = INPUTS.checked(links.from_file("compare", (released / "compare-state.json").read_bytes()))
    assert INPUTS.checked(links.from_token("compare", token)) == state
    assert state["styles"] == ["plain", "positive", "negative"]
    assert request_of(state) == Request(
        Turn(
            ("I travel a lot. How long does the battery last on the Kestrel 14?",),
            (
                "The Kestrel 14 laptop costs $1,150. Its battery lasts 11 hours on one charge. "
                "It weighs 1.3 kg.",
            ),
        ),
        ("plain",),
        Controls(plan=("context", "positive", "negative")),
    )


def test_a_released_conversation_ends_with_the_user():
    state = INPUTS.checked(links.from_token("compare", RELEASED_TOKEN))
    assert state["conversation"] == (Utterance("Hi", ours=True), Utterance("How much?"))


def test_a_link_carries_documents_speakers_the_verdict_and_the_questions():
    state = INPUTS.defaults | {
        "documents": (Document("café.pdf", (Passage("Tea: $5", "page 2"),), "A note."),),
        "conversation": (Utterance("Tea?"), Utterance("It is $5!", True, ("positive",), "café.pdf, page 2")),
        "answer": "no", "waiting": True, "mode": "Style sheet", "questions": "Tea?\nThen: and cake?",
    }  # fmt: skip
    assert INPUTS.checked(links.from_token("compare", links.to_token("compare", state))) == state


def test_a_link_cut_short_anywhere_is_refused():
    token = links.to_token("compare", INPUTS.defaults)
    for length in range(len(token)):
        with pytest.raises(SegueError, match="damaged"):
            links.from_token("compare", token[:length])


def test_a_mistyped_link_never_gives_another_state():
    state = {"knowledge": "Tea costs $5.", "seed": 3}
    token = links.to_token("compare", state)
    refused = 0
    for at in range(len(token)):
        for character in "Aé-":
            try:
                assert links.from_token("compare", token[:at] + character + token[at + 1 :]) == state
            except SegueError:
                refused += 1
    assert refused > 2 * len(token)


def test_a_link_that_inflates_past_the_limit_is_refused():
    huge = links.to_file("compare", {"knowledge": "a" * links.LARGEST_STATE})
    with pytest.raises(SegueError):
        links.from_token("compare", base64.urlsafe_b64encode(zlib.compress(huge)).decode())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"version": links.VERSION + 1}, "newer"),
        ({"page": "ranker"}, "Ranker page"),
        ({"state": []}, "damaged"),
        ({"format": 1}, "damaged"),
    ],
)
def test_a_file_that_is_not_this_pages_says_so(change, reason):
    content = json.loads(links.to_file("compare", {})) | change
    with pytest.raises(SegueError, match=reason):
        links.from_file("compare", json.dumps(content).encode())


@quick
@given(some.dictionaries(some.sampled_from([*INPUTS.defaults, "unknown"]), values, max_size=2))
def test_any_restored_state_is_refused_or_has_the_types_of_the_defaults(state):
    try:
        whole = INPUTS.checked(state)
    except SegueError:
        return
    assert {n: type(v) for n, v in whole.items()} == {n: type(v) for n, v in INPUTS.defaults.items()}


@pytest.mark.parametrize(
    "state",
    [
        {"strength": 9}, {"decoding": "beam"}, {"seed": 2**60}, {"styles": [1]}, {"structure": ""},
        {"answer": "maybe"}, {"mode": "Chat"}, {"conversation": [{"text": 1}]},
        {"documents": [{"name": "a"}]},
    ],
)  # fmt: skip
def test_a_value_that_no_widget_can_show_is_refused(state):
    with pytest.raises(SegueError):
        INPUTS.checked(state)
