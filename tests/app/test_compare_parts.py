from dataclasses import replace

import pytest

from app.compare import figures
from app.compare.cards import card_html, conversation_html
from app.compare.examples import EXAMPLES, stored_replies, turn_of
from app.compare.inputs import INPUTS, request_of
from app.compare.sources import links_html
from pipeline import Controls, Reply, Request, Segment, SegueError, Turn
from pipeline.decoding.replies import DEFAULT_STYLES, Candidate, Token
from pipeline.evaluation import dials
from pipeline.knowledge.findings import Selection, Sentence
from pipeline.serving.saved import load_replies, save_replies
from pipeline.text.measures import shares

TURN = Turn(("Is tea cheap?",), ("Tea costs $5 at <b>Nell</b>.",))
TEXT = "Not cheap. It costs $7"
SEGMENTS = (Segment(0, 11, "context"), Segment(11, 22, "negative"))
REPLY = Reply(
    Request(TURN, ("negative",)), "negative", TEXT, SEGMENTS, shares(TEXT, SEGMENTS, TURN.knowledge),
    Selection((Sentence(TURN.knowledge[0], 1.0, True),), 1), unsupported=((21, 22),),
    tokens=(
        Token(0, 4, "context", 0.5, 0.1, 0.0, {"context": 0.7, "negative": 0.3}),
        Token(4, 11, "context", 0.5, 0.9, 0.0, None),
        Token(11, 22, "negative", 0.5, 0.2, 0.4, {"context": 0.6, "negative": 0.4}),
    ),
)  # fmt: skip


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_has_stored_replies_for_the_default_request_alone(name):
    request = Request(turn_of(EXAMPLES[name].knowledge, EXAMPLES[name].conversation))
    assert tuple(reply.style for reply in stored_replies(request)) == DEFAULT_STYLES
    assert not stored_replies(replace(request, controls=Controls(seed=1)))


def test_the_page_has_the_defaults_of_the_api():
    request = request_of(INPUTS.defaults)
    assert request == Request(request.turn)


def test_saved_replies_load_again(tmp_path):
    replies = [REPLY, replace(REPLY, request=REPLY.rewriting(1, "plain"))]
    save_replies(replies, tmp_path / "replies.json")
    assert load_replies(tmp_path / "replies.json") == replies
    (tmp_path / "replies.json").write_text('{"format": "segue-replies", "version": 1, "replies": [{}]}')
    with pytest.raises(SegueError, match="not a file of replies"):
        load_replies(tmp_path / "replies.json")


def test_a_card_says_when_it_is_a_draft_or_stored_and_what_is_unsupported():
    assert '"tag">draft<' in card_html("", replace(REPLY, draft=True))
    assert '"tag">stored<' in card_html("", REPLY, "stored")
    assert '"tag"' not in card_html("", REPLY)
    assert "conversation: 7<" in card_html("", REPLY)


def test_the_users_utterances_stay_on_their_side_as_the_conversation_grows():
    assert 'theirs">Hi' in conversation_html(["Hi", "Hello"], ours_last=True)
    assert 'theirs">Hi' in conversation_html(["Hi", "Hello", "Well?"])


def test_each_segment_is_linked_to_what_its_module_attends_to():
    context, negative = links_html(REPLY).split("</tr>")[:2]
    assert "From the conversation" in context and context.count(">cheap</span>") == 2
    assert "From the knowledge" in negative and negative.count(">costs</span>") == 2
    assert "<b>" not in negative


def test_the_charts_show_the_tokens_values():
    boundaries = figures.boundaries(REPLY, "")
    assert [(bar.name, bar.y) for bar in boundaries.data] == [("context", (0.1, 0.9)), ("negative", (0.2,))]
    assert [line.x0 for line in boundaries.layout.shapes] == [1.5]
    assert [bar.y for bar in figures.adapters(REPLY, "", 0.4).data] == [(0, 0), (0.4,)]
    assert [bar.text for bar in figures.modules(REPLY, "").data] == [("✓ 70%", "60%"), ("30%", "✓ 40%")]


def test_a_sweep_moves_one_dial_across_its_whole_range():
    request = Request(TURN, controls=Controls(seed=4, strength=0.7))
    controls = [asked.controls for asked in dials.sweep(request, "knowledge_bias")]
    assert (controls[0].knowledge_bias, controls[-1].knowledge_bias) == (-4, 4)
    assert {replace(c, knowledge_bias=0.0) for c in controls} == {request.controls}


@pytest.mark.parametrize(
    ("asked", "dial"),
    [
        (Request(Turn(("Hi",))), "strength"),
        (Request(TURN, ("plain",)), "strength"),
        (Request(TURN, controls=Controls(plan=("plain",))), "knowledge_bias"),
    ],
)
def test_a_dial_that_can_do_nothing_is_not_swept(asked, dial):
    with pytest.raises(SegueError, match="this dial"):
        dials.sweep(asked, dial)


def test_a_reading_has_the_replys_measure_and_its_candidates_mean():
    rival = Candidate("Tea costs", (Segment(0, 9, "negative"),), 0.1, {})
    reply = replace(REPLY, candidates=(Candidate(TEXT, SEGMENTS, 0.9, {}), rival))

    def confidence(style, texts):
        return [0.9 if text == TEXT else 0.5 for text in texts]

    (knowledge,) = dials.readings([reply], "knowledge_bias", confidence)
    (strength,) = dials.readings([reply, replace(reply, style="plain")], "strength", confidence)
    assert (knowledge.value, knowledge.mean) == pytest.approx((0.6, 0.8))
    assert (strength.setting, strength.value, strength.mean) == pytest.approx((1.0, 0.9, 0.7))


def test_a_dials_chart_has_the_means_as_a_line_and_the_replies_as_dots():
    readings = [
        dials.Reading(0.0, "negative", "<a>", 0.1, 0.2),
        dials.Reading(1.0, "negative", "b", 0.9, 0.8),
    ]
    line, dots = figures.dial_range(readings, "strength", 1.0).data
    assert (line.y, dots.y, dots.customdata) == ((0.2, 0.8), (0.1, 0.9), ("&lt;a&gt;", "b"))
