from pathlib import Path

import nbformat
from nbclient import NotebookClient

from pipeline.decoding.replies import Reply, Request
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Selection
from pipeline.text.display.palette import colour
from pipeline.text.measures import shares
from pipeline.turns import Segment, Turn

ROOT = Path(__file__).resolve().parents[2]


def test_the_notebook_runs_and_its_replies_are_in_colour(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path))
    notebook = nbformat.read(ROOT / "notebooks" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    for module in ("context", "plain", "positive", "negative"):
        assert f"--module:{colour(module)}" in shown
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


def test_a_reply_and_a_segmented_response_display_text_as_text_with_the_styles_they_need():
    text, segments = "<b>Hi</b> & bye", (Segment(0, 10, "context"), Segment(10, 15, "plain"))
    reply = Reply(Request(Turn()), "plain", text, segments, shares(text, segments, ()), Selection((), 0))
    html = reply._repr_html_()
    assert html == Segmented(Turn(response=text), segments, segments, 1.0)._repr_html_()
    assert "&lt;b&gt;Hi&lt;/b&gt;" in html
    assert "<b>" not in html
    assert "var(--module)" in html
