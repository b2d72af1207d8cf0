import zipfile

from playwright.sync_api import expect

from pipeline.inspection import exports, paper
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Checked, Support
from pipeline.turns import Segment, Turn


def result(system, corpus, i):
    extra = {"system": system, "corpus": corpus, "dialog_id": f"{corpus}{i // 2}", "good": i % 3 > 0}
    turn = Turn((f"What of {corpus} {i}?",), (f"Fact {i}.",), "Fact" + " word" * i, f"{corpus}-{i}", extra)
    whole = (Segment(0, len(turn.response), "plain"),)
    checked = Checked((Support("supported", 0.9, turn.knowledge[0]),), (i * len(system) % 7) / 7)
    return Segmented(turn, whole, whole, 1.0).with_check(checked)


def saved(page, button, folder):
    with page.expect_download() as started:
        button.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_systems_by_corpus_are_compared_and_taken_away(visit, settle, tmp_path):
    systems, corpora = ("old", "<i>$new$</i>", "third"), ("wow", "dog")
    content = exports.to_json_lines([result(s, c, i) for s in systems for c in corpora for i in range(8)])
    page = visit("inspect?job=")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.jsonl", "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Open 48 responses").click()
    page.get_by_role("tab", name="Statistics").click()
    expect(page.get_by_text("for 3 pairs of groups")).to_contain_text("8 in the column")
    for label, option in (("Group by", "corpus"), ("Compare with", "old"), ("Your labels", "good")):
        settle(page)
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        page.get_by_text("Segments of").click()  # closes the list; Escape would clear the choice
    expect(page.get_by_text("for 4 pairs of groups")).to_be_visible()
    expect(page.get_by_role("heading", name="Agreement with your labels")).to_be_visible()
    settle(page)
    with zipfile.ZipFile(
        saved(page, page.get_by_role("button", name="All tables and charts"), tmp_path)
    ) as files:
        assert sorted(files.namelist()) == sorted(paper.NAMES)
        assert (
            files.read("means.svg")
            == saved(page, page.get_by_role("button", name="SVG").first, tmp_path).read_bytes()
        )

    page.get_by_role("tab", name="Responses").click()  # the choices outlast their tab
    settle(page)
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    path = saved(page, page.get_by_role("button", name="Download as a web page"), tmp_path)
    report = visit(path.as_uri(), offline=True)
    for text in (
        "for 4 pairs of groups",
        "<i>$new$</i> / dog",
        "Question What of dog 7?",
        "Knowledge Fact 7.",
    ):
        expect(report.locator("body")).to_contain_text(text)
