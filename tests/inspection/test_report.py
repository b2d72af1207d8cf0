import pytest
from streamlit.testing.v1 import AppTest

from app import report
from app.inspect import summary


@pytest.fixture
def results(segmented):
    pieces = [("<b>Wow</b>, ", "positive"), ("it weighs 1.2 kg.", "plain"), (" Yes?", "context")]
    made = [segmented(*pieces[: 1 + i % 3], extra={"system": f"<i>{i % 2}</i>"}) for i in range(8)]
    return [*made, segmented(("Hi", "context"), knowledge=())]


@pytest.mark.parametrize(("rows", "column", "figures"), [(slice(9), "system", 4), (slice(8, 9), None, 1)])
def test_the_web_page_has_its_figures_and_keeps_text_as_text(results, rows, column, figures):
    parts = list(summary.report_parts("a.csv", results[rows], column))
    assert sum(not isinstance(part, str) for part in parts) == figures
    page = report.document("Inspection", parts)
    assert "<b>Wow" not in page and "<i>1</i>" not in page and "No knowledge." in page


def test_the_statistics_compare_the_groups_of_a_likely_column(results):
    def page(results):
        from app.inspect import summary

        summary.show(results, "group")

    app = AppTest.from_function(page, args=(results,), default_timeout=120).run()
    assert not app.exception
    assert "<i>1</i> − <i>0</i>" in app.dataframe[0].value.columns
