from dataclasses import replace

import pytest

from app.compare import figures
from app.compare.cards import card_html
from app.compare.conversation import conversation_html, utterance_of
from app.compare.examples import EXAMPLES, stored_replies
from app.compare.inputs import INPUTS, Utterance, request_of, state_of
from app.compare.sources import links_html
from app.compare.strips import Word, strip_html, words
from app.compare.verdict import verdict_html
from pipeline import Controls, Reply, Request, Segment, SegueError, Turn
from pipeline.decoding.replies import DEFAULT_STYLES, Candidate, Token
from pipeline.evaluation import dials
from pipeline.knowledge.findings import Answer, Selection, Sentence, Support
from pipeline.serving.saved import load_replies, save_replies
from pipeline.text.measures import shares

TURN = Turn(("Is tea cheap?",), ("Tea costs $5 at <b>Nell</b>.",))
TEXT = "Not cheap. It costs $7"
SEGMENTS = (Segment(0, 11, "context"), Segment(11, 22, "negative"))
REPLY = Reply(
    Request(TURN, ("negative",)), "negative", TEXT, SEGMENTS, shares(TEXT, SEGMENTS, TURN.knowledge),
    Selection((Sentence(TURN.knowledge[0], 1.0, True, "<menu>.pdf", "page 2"),), 1),
    supports=(Support("no claim", 0.8), Support("contradicted", 0.9, TURN.knowledge[0])), faithfulness=0.1,
    tokens=(
        Token(0, 4, "context", 0.5, 0.1, 0.0, {"context": 0.7, "negative": 0.3}),
        Token(4, 11, "context", 0.5, 0.9, 0.0, None),
        Token(11, 22, "negative", 0.5, 0.2, 0.4, {"context": 0.6, "negative": 0.4}),
    ),
)  # fmt: skip


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_has_stored_replies_for_the_default_request_alone(name):
    request = request_of(INPUTS.defaults | state_of(EXAMPLES[name]))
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


def test_a_card_says_when_it_is_a_draft_or_stored():
    assert '"tag">draft<' in card_html("", replace(REPLY, draft=True))
    assert '"tag">stored<' in card_html("", REPLY, "stored")
    assert '"tag"' not in card_html("", REPLY)


def test_a_card_has_the_verdicts_and_its_source_as_text():
    card = card_html("", REPLY)
    assert 'data-verdict="contradicted"' in card and "faithfulness <b>0.10</b>" in card
    assert "<cite>&lt;menu&gt;.pdf, page 2</cite>" in card and "<b>Nell" not in card
    assert "It is plain." in card_html("", replace(REPLY, notes=("It is plain.",)))
    assert "Closest" in card_html("", replace(REPLY, selection=replace(REPLY.selection, fit=0.2)))
    assert "<cite>" not in card_html("", replace(REPLY, answer=Answer("unknown", 0.9)))


def test_the_verdict_says_who_gave_it_and_commits_to_nothing_when_unsure():
    assert verdict_html(REPLY) == ""
    sure = verdict_html(replace(REPLY, answer=Answer("no", 0.94)))
    assert ">No<" in sure and "94% sure" in sure
    unsure = verdict_html(replace(REPLY, answer=Answer("no", 0.4, sure=False)))
    assert ">Unsure<" in unsure and ">No<" not in unsure
    request = replace(REPLY.request, controls=Controls(answer="yes"))
    overruled = verdict_html(replace(REPLY, request=request, answer=Answer("yes", 0.03)))
    assert "Your verdict" in overruled and ">Yes<" in overruled and "3%" in overruled


def test_the_strip_has_each_words_last_boundary_and_mean_effect():
    pieces = (
        Token(11, 12, "negative", 0.5, 0.0, 0.1, {"negative": 1.0}),
        Token(12, 14, "negative", 0.5, 0.2, 0.3, None),
    )
    reply = replace(REPLY, text="Not cheap. <i>", tokens=(*REPLY.tokens[:2], *pieces))
    assert words(reply) == [
        Word("Not", "context", 0.1, 0.0), Word("cheap.", "context", 0.9, 0.0),
        Word("<i>", "negative", 0.2, 0.2),
    ]  # fmt: skip
    strip = strip_html(reply, scale=0.4)
    assert '"boundary" style="height:90%"' in strip and '"effect" style="height:50%"' in strip
    assert "&lt;i&gt;" in strip and f"lklg<b>{REPLY.shares.lklg:.2f}</b>" in strip


def test_the_modules_chart_ticks_a_planned_module_whatever_its_probability():
    planned = replace(REPLY.tokens[2], module_probabilities={"context": 0.6, "plain": 0.4})
    figure = figures.modules(replace(REPLY, tokens=(planned,)), "")
    assert [bar.name for bar in figure.data] == ["context", "plain", "negative"]
    assert "✓ negative" in figure.layout.yaxis.ticktext[0]


def test_a_picked_reply_keeps_its_side_its_style_and_its_source():
    picked = utterance_of(REPLY)
    assert picked == Utterance(TEXT, True, ("negative",), "<menu>.pdf, page 2")
    html = conversation_html([Utterance("Hi"), picked])
    assert html.index("theirs") < html.index("Hi") < html.index("ours") < html.index("&lt;menu&gt;.pdf")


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
