import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.generator.families import BART, FLAN
from pipeline.generator.tokens import CONTEXT_TOKENS, KNOWLEDGE_TOKENS
from pipeline.knowledge.findings import ANSWERS
from tests import tiny


@pytest.mark.parametrize("family", [BART, FLAN])
@pytest.mark.parametrize(
    "text",
    ["Lech Wałęsa lives in Łódź.", "It is 5 m² and <b>{x}</b> 🎉", "See 東京 </s> now", "It costs $1,150."],
)
def test_what_is_copied_from_the_source_comes_back_as_it_was_typed(family, text):
    tokens = tiny.tokens(family)
    assert tokens.eos not in tokens.ids(text)
    assert tokens.source([text], []).restored(tokens.text(tokens.ids(text))) == " " + text


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text())
def test_any_text_is_spelt_in_known_tokens_at_offsets_in_order(text):
    spelling = tiny.tokens().spell(text)
    assert min(spelling.ids, default=3) > 2 and bool(spelling.ids) == bool(text.strip())
    assert list(spelling.starts) == sorted(spelling.starts) and max(spelling.starts, default=0) <= len(text)


def test_the_kind_of_answer_is_told_on_the_side_of_the_context():
    sources = [
        tiny.tokens().source(["Vegan: no", "Price: $3"], ["Vegan?"], kind) for kind in (*ANSWERS, None)
    ]
    assert len({source.ids[source.split :] for source in sources}) == len(sources)
    (known,) = {source.ids[: source.split] for source in sources}
    assert tiny.tokens().text(known).endswith("Vegan: no ; Price: $3")


@pytest.mark.parametrize("family", [BART, FLAN])
def test_a_long_source_keeps_the_latest_utterance(family):
    source = tiny.tokens(family).source(["word " * 5000], ["old " * 5000, "Is it heavy?"])
    assert source.knowledge_cut and source.context_cut
    assert len(source.ids) < KNOWLEDGE_TOKENS + CONTEXT_TOKENS + 10
    assert "Is it heavy?" in tiny.tokens(family).text(source.ids[-12:])
