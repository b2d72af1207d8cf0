import pytest
from streamlit.testing.v1 import AppTest

from app import report
from app.inspect import summary
from pipeline.inspection import paper
from pipeline.inspection.comparisons import Choices


@pytest.fixture
def results(answer, segmented):
    made = [answer(i * i / 150, f"<u>{i // 3}", system=f"<i>{i % 3}</i>", good=i > 4) for i in range(12)]
    return [*made, segmented(("<b>Wow</b>", "context"), knowledge=())]


@pytest.mark.parametrize(("rows", "by", "figures"), [(slice(13), ("system",), 4), (slice(12, 13), (), 1)])
def test_the_web_page_has_its_figures_and_keeps_text_as_text(results, rows, by, figures):
    parts = list(summary.report_parts("a.csv", results[rows], Choices(by)))
    assert sum(not isinstance(part, str) for part in parts) == figures
    page = report.document("Inspection", parts)
    assert "<b>Wow" not in page and "<i>1</i>" not in page and "<u>1" not in page
    assert (paper.NO_KNOWLEDGE in page[: page.index("<table")]) == (not by)


def test_the_web_page_shows_each_turn_and_follows_compare_with(results):
    parts = summary.report_parts("a.csv", results[:12], Choices(("system",), baseline="<i>2</i>"))
    parts = [part for part in parts if isinstance(part, str)]
    assert any("for 2 pairs" in part for part in parts)
    assert all(text in parts[-1] for text in ("Question &lt;u&gt;3?", "The X7 weighs 1.2 kg.", "supported"))


def test_the_page_compares_a_likely_column_and_follows_each_choice(results):
    def page(results):
        import streamlit as st

        from app.inspect import summary

        st.session_state["chosen"] = summary.grouping("by", results)
        summary.show(results, "by")

    def pairs():
        assert not app.exception
        return {a[3] + b[3] for a, b in app.dataframe[1].value[["A", "B"]].values}

    app = AppTest.from_function(page, args=(results[:12],), default_timeout=120).run()
    assert pairs() == {"10", "20", "21"}
    app.selectbox("by.baseline").select("<i>2</i>")
    app.selectbox("by.label").select("good").run()
    assert pairs() == {"02", "12"}
    assert app.dataframe[2].value.iloc[0].tolist() == ["faithfulness", "true", "AUC", "1.00", "12"]
    assert app.session_state["chosen"] == Choices(("system",), "<i>2</i>", label="good")
    app.multiselect("by.group_by").set_value(["good"]).run()  # the baseline is no longer a group
    assert not app.exception and set(app.dataframe[1].value["B"]) == {"false"}
