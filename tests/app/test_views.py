import re
from html.parser import HTMLParser

import plotly.graph_objects as go
from hypothesis import given, settings
from hypothesis import strategies as some

from app import report
from app.views import escape, palette
from app.views.segments import highlighted_html, segments_html
from pipeline import Segment
from pipeline.text.word_links import linked_words

quick = settings(max_examples=100, derandomize=True, deadline=None)
texts = some.text("ab <>&\"'$*é🎉", min_size=1, max_size=30)
spans = some.lists(some.tuples(some.integers(0, 30), some.integers(0, 30)), max_size=4)


def shown(html):
    """What a browser would show, less the modules' labels."""
    pieces = []
    parser = HTMLParser()
    parser.handle_data = pieces.append
    parser.feed(re.sub(r'<span class="segment-label">\w+</span>', "", html))
    parser.close()
    return "".join(pieces)


@quick
@given(texts, some.integers(0, 30), spans)
def test_segments_show_exactly_their_text_whatever_is_marked(text, cut, marked):
    cut = min(cut, len(text))
    segments = [Segment(0, cut, "context"), Segment(cut, len(text), "plain")]
    assert shown(segments_html(text, segments)) == text
    assert shown(highlighted_html(text, [Segment(*span, "plain") for span in marked])) == text


def test_a_segment_has_its_label_and_its_colour():
    html = segments_html("It costs 12.", [Segment(0, 12, "negative")])
    assert ">negative<" in html
    assert palette.colour("negative") in html


def test_any_number_of_styles_get_colours_of_their_own_and_keep_them():
    names = ["context", "plain", "positive", "negative", *(f"taught-{n}" for n in range(30))]
    colours = [palette.colour(name) for name in names]
    assert len(set(colours)) == len(names)
    assert all(re.fullmatch("#[0-9A-F]{6}", colour) for colour in colours)
    assert [palette.colour(name) for name in reversed(names)] == colours[::-1]


def test_a_tooltip_wraps_and_holds_no_markup_or_maths():
    lines = escape.plotly("It cost $5, now $9 <b>today</b>. " * 6, width=40).split("<br>")
    assert len(lines) > 3
    assert not any(set(line) & set("<$") for line in lines)
    assert shown(lines[0]).startswith("It cost $5, now $9 <b>today</b>.")


def test_a_report_holds_plotly_once_and_only_when_it_has_a_figure():
    figure = go.Figure(go.Bar(y=[1]))
    none, one, two = (len(report.document("<T>", ["<p>Hi</p>", *[figure] * n])) for n in range(3))
    assert none < 20_000
    assert one > 1_000_000
    assert two - one < 50_000
    assert "<title>&lt;T&gt;</title>" in report.document("<T>", [])


def test_linked_words_are_the_shared_content_words():
    text = "The batteries of the Kestrel last 1,150 hours."
    found = linked_words(text, ["the kestrel lasts 1150 days"], "plain")
    assert [text[span.start : span.end] for span in found] == ["Kestrel", "last", "1,150"]
