from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from pipeline.decoding.replies import Reply, Request
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Selection
from pipeline.text.display.palette import colour
from pipeline.text.measures import shares
from pipeline.turns import Segment, Turn

ROOT = Path(__file__).resolve().parents[2]


def read(name):
    return nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)


def run(name):
    """The HTML that it shows. A failed assertion in a cell fails the test."""
    notebook = NotebookClient(read(name), resources={"metadata": {"path": ROOT}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    return "".join(output.get("data", {}).get("text/html", "") for output in outputs)


@pytest.mark.slow
def test_the_tour_runs_and_its_replies_are_in_colour():
    shown = run("tour")
    for module in ("context", "plain", "positive", "negative"):
        assert f"--module:{colour(module)}" in shown


@pytest.mark.slow
def test_the_worked_solutions_hold():
    assert 'class="verdict" data-verdict="supported"' in run("solutions")


def test_the_exercises_are_the_solutions_with_a_blank_for_each():
    def without(tag, name):
        return [cell for cell in read(name).cells if tag not in cell.metadata.get("tags", [])]

    questions = without("blank", "exercises")
    assert questions == without("solution", "solutions")
    assert len(read("exercises").cells) - len(questions) == 6


@pytest.mark.parametrize("name", ["tour", "solutions"])
def test_a_notebook_uses_only_the_public_api(name):
    code = "\n".join(cell.source for cell in read(name).cells if cell.cell_type == "code")
    assert "from pipeline import" in code
    assert "pipeline." not in code
    assert "segue.models" not in code


def test_a_reply_and_a_segmented_response_display_text_as_text_with_the_styles_they_need():
    text, segments = "<b>Hi</b> & bye", (Segment(0, 10, "context"), Segment(10, 15, "plain"))
    reply = Reply(Request(Turn()), "plain", text, segments, shares(text, segments, ()), Selection((), 0))
    html = reply._repr_html_()
    assert html == Segmented(Turn(response=text), segments, segments, 1.0)._repr_html_()
    assert "&lt;b&gt;Hi&lt;/b&gt;" in html
    assert "<b>" not in html
    assert "var(--module)" in html
