import json
import re

from playwright.sync_api import expect

from pipeline.inspection.exports import to_json_lines
from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Checked, Support
from pipeline.turns import Segment, Turn

FACT = "The X7 weighs 1.2 kg."
MARKUP = "It cost $5, now $9 <b>*a*</b> :smile:"
SAVED_BY_EXCEL = (
    "Replies collected in May;;;\r\n"
    "ID;Knowledge;Said;System\r\n"
    "a;The X7 weighs 1.2 kg.;I like it. It weighs 1.2 kg.;old\r\n"
    ";;;\r\n"
    "b;Cats purr.;;old\r\n"
    f"c;Cats purr.;={MARKUP};<i>new</i>\r\n"
).encode("utf-8-sig")


def upload(visit, name, content, address="inspect?job="):  # that opens on the uploader
    return choose_file(visit(address), name, content)


def choose_file(page, name, content):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    return page


def download(page, label, folder):
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    page.keyboard.press("Escape")
    return path


def segments(page):
    return page.locator(".editor .segment-text")


def test_upload_correct_download_and_load_again(visit, settle, tmp_path):
    page = upload(visit, "replies.csv", SAVED_BY_EXCEL)
    expect(page.get_by_text("Choose the column that holds the responses.")).to_be_visible()
    page.get_by_test_id("stMultiSelect").locator("input").click()
    page.get_by_role("option", name="Said").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("row 5: the response is empty")).to_be_visible()
    page.get_by_role("button", name="Segment 2 responses").click()
    expect(page.get_by_text("1 of 2.")).to_be_visible()
    expect(segments(page)).to_have_text(["I like it.", "It weighs 1.2 kg."])

    corrected = ["I like it.", "It", "weighs 1.2 kg."]
    page.get_by_role("button", name="Split before weighs").click()
    expect(segments(page)).to_have_text(corrected)
    page.get_by_label("Module of segment 1").select_option("positive")
    expect(page.locator(".st-key-response-measures")).to_contain_text("pklg, by module1.00")
    expect(page.locator(".st-key-file-measures")).to_contain_text("Corrected1")
    page.reload()
    expect(segments(page)).to_have_text(corrected)

    page.get_by_role("button", name="Next").click()
    for typed in ("$5,", "<b>*a*</b>", ":smile:"):
        expect(page.locator(".editor .segments")).to_contain_text(typed)
    page.get_by_role("tab", name="Statistics").click()
    expect(page.get_by_role("heading", name="Transitions")).to_be_visible()
    as_csv, as_lines = (
        download(page, "Download CSV", tmp_path),
        download(page, "Download JSON Lines", tmp_path),
    )
    second = json.loads(as_lines.read_bytes().splitlines()[0])["segments"][1]
    assert (second["start"], second["end"], second["module"]) == (11, 14, "plain")
    report = visit(download(page, "Download as a web page", tmp_path).as_uri(), offline=True)
    expect(report.locator(".main-svg").first).to_be_visible()
    expect(report.locator("body")).to_contain_text("<b>*a*</b>")

    other = upload(visit, as_csv.name, as_csv.read_bytes())  # another visitor finds an empty uploader
    other.get_by_role("button", name="Open 2 responses").click()
    expect(other.get_by_text("1 of 2.")).to_be_visible()
    expect(segments(other)).to_have_text(corrected)
    expect(other.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(other)
    assert download(other, "Download JSON Lines", tmp_path / "again").read_bytes() == as_lines.read_bytes()


def test_a_big_file_offers_a_sample_survives_a_reload_and_can_be_cancelled(visit):
    page = upload(visit, "lines.txt", b"We stayed at home because it was raining.\n" * 50_000)
    expect(page.get_by_role("button", name="Segment 1,000 responses")).to_be_visible()
    page.get_by_text("Only a random sample").click()
    page.get_by_role("button", name="Segment 50,000 responses").click()
    expect(page.get_by_text(" left")).to_be_visible()
    page.reload()
    expect(segments(page)).to_have_text(["We stayed at home", "because it was raining."])
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Stopped after")).to_be_visible()
    expect(segments(page)).to_have_count(2)
    address = page.url
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Stopped after")).to_be_visible()
    assert page.url == address


def test_a_pasted_response_and_its_corrections_survive_a_reload_and_are_shared(visit):
    page = visit("inspect")
    expect(page.locator(".editor .linked").first).to_be_visible()
    page.get_by_label("Knowledge (optional)").fill("")
    page.get_by_label("Response", exact=True).fill("I like it. It is light.")
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.get_by_text("need knowledge")).to_be_visible()
    expect(segments(page)).to_have_text(["I like it.", "It is light."])
    page.get_by_role("button", name="Join these two segments").click()
    expect(segments(page)).to_have_count(1)
    page.reload()
    expect(segments(page)).to_have_text(["I like it. It is light."])

    page.get_by_test_id("stPopoverButton").filter(has_text="Share").click()
    other = visit(page.locator(".st-key-share-link code").inner_text())
    expect(segments(other)).to_have_text(["I like it. It is light."])
    other.get_by_role("button", name="Undo corrections").click()
    expect(segments(other)).to_have_count(2)
    page.reload()
    expect(segments(page)).to_have_count(1)


def export(*faithfulness):
    """Rows r0, r1, ... with these scores. One under 0.5 is contradicted."""
    results = []
    for number, score in enumerate(faithfulness):
        turn = Turn((), (f"It is red. {FACT}",), f"Number {number} weighs 2 kg.", f"r{number}")
        whole = (Segment(0, len(turn.response), "plain"),)
        support = (
            Support("supported", score, FACT) if score > 0.5 else Support("contradicted", 1 - score, FACT)
        )
        results.append(Segmented(turn, whole, whole, 0.5).with_check(Checked((support,), score)))
    return to_json_lines(results)


def open_export(page, *faithfulness):
    choose_file(page, "scores.jsonl", export(*faithfulness))
    page.get_by_role("button", name=f"Open {len(faithfulness)} responses").click()
    expect_row(page, f"r0 · 1 of {len(faithfulness)}")
    return page


def expect_row(page, text):
    expect(page.locator(".st-key-open-row")).to_contain_text(text)


def choose(page, label, option):
    page.get_by_test_id("stSelectbox").filter(has_text=label).locator("input").click()
    page.get_by_role("option", name=option).click()


def test_verdicts_light_their_evidence_and_are_corrected_in_the_tables_order(visit, settle):
    page = open_export(visit("inspect?job="), 0.9, 0.3, 0.1, 0.2)
    evidence, lit = page.locator(".editor .evidence", has_text=FACT), re.compile(r"0\.32\)")
    expect(evidence).not_to_have_css("background-color", lit)
    page.locator(".editor .segment").hover()
    expect(evidence).to_have_css("background-color", lit)
    page.mouse.move(0, 0)
    expect(evidence).not_to_have_css("background-color", lit)
    page.locator(".editor .segment").focus()
    expect(evidence).to_have_css("background-color", lit)

    choose(page, "With the verdict", "contradicted")
    expect_row(page, "r1 · 1 of 3")
    choose(page, "Order", "Least faithful first")
    expect_row(page, "r2 · 1 of 3")
    settle(page)
    page.get_by_label("Verdict of segment 1").select_option("supported")
    expect(page.locator(".st-key-response-measures")).to_contain_text("Faithfulness1.00")
    page.get_by_role("button", name="Next").click()
    expect_row(page, "r3 · 2 of 3")
    page.get_by_role("tab", name="Statistics").click()
    settle(page)
    page.get_by_role("tab", name="Responses").click()
    expect_row(page, "r3 · 2 of 3")

    page.get_by_role("textbox", name="Search").fill("Number 1")
    page.keyboard.press("Enter")
    expect_row(page, "r1 · 1 of 1")
    page.get_by_role("button", name="Close").click()
    open_export(page, 0.9, 0.8)

    def click_the_first_heading():
        settle(page)
        page.get_by_test_id("stDataFrame").click(position={"x": 25, "y": 17})

    click_the_first_heading()
    click_the_first_heading()
    expect_row(page, "r1 · 1 of 2")


def test_a_correction_outlasts_a_killed_server_and_visitors_see_only_their_own(visit, start_server, tmp_path):
    environment = {"SEGUE_HOME": str(tmp_path), "SEGUE_HOST_KEY": "key"}
    corrected = ["Number 0", "weighs 2 kg."]
    with start_server(**environment) as server:
        host = open_export(visit(f"{server.url}/inspect?host=key&job="), 0.9, 0.3)
        host.get_by_role("button", name="Split before weighs").click()
        expect(segments(host)).to_have_text(corrected)
        host.close()

    with start_server(**environment) as server:
        visitor = open_export(visit(f"{server.url}/inspect?job="), 0.9, 0.8, 0.7)
        expect(visitor.get_by_text("This expires on")).to_be_visible()
        host, stranger = visit(f"{server.url}/inspect?host=key&job="), visit(f"{server.url}/inspect?job=")
        listed = '[class*="st-key-past-"]'
        for page in (visitor, stranger, host):
            page.get_by_text("Past work", exact=True).click()
        expect(visitor.locator(listed)).to_have_text([re.compile("3 responses · expires on")])
        expect(stranger.get_by_text("Nothing yet.")).to_be_visible()
        expect(host.locator(listed)).to_have_text([re.compile("2 responses · 1 corrected")])

        host.get_by_test_id("stPopoverButton").filter(has_text="Rename").click()
        host.get_by_label("Name", exact=True).fill("Pilot")
        host.keyboard.press("Enter")
        expect(host.locator(listed)).to_contain_text("Pilot")
        host.keyboard.press("Escape")
        host.get_by_role("button", name="Open", exact=True).click()
        expect(segments(host)).to_have_text(corrected)

        host.get_by_text("Past work", exact=True).click()
        host.locator(listed).get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
        host.get_by_role("button", name="Delete for good").click()
        expect(host.get_by_text("Nothing yet.")).to_be_visible()
        for page in (visitor, stranger, host):
            page.close()
    assert "Traceback" not in server.log.read_text()


def test_learning_from_corrections_reads_the_rest_again_and_no_corrected_row(visit, settle, tmp_path):
    results = []
    for number in range(32):  # this user wants no boundary before "because"
        turn = Turn((), (), f"We stayed {number + 2} days because it was raining.", f"r{number}")
        cut = turn.response.index("because")
        halves = Segment(0, cut, "context"), Segment(cut, len(turn.response), "context")
        result = Segmented(turn, halves, halves, 0.5)
        results.append(result.with_boundary_toggled(cut) if number < 30 else result)
    page = upload(visit, "taught.jsonl", exported := to_json_lines(results))
    page.get_by_role("button", name="Open 32 responses").click()
    page.get_by_role("button", name="Learn from my corrections").click()
    expect(page.locator(".st-key-learned")).to_contain_text("held out")
    page.get_by_role("button", name="Segment the other 2 responses again").click()
    expect(page.get_by_text("weights learned from your corrections")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)
    lines = download(page, "Download JSON Lines", tmp_path).read_bytes().splitlines()
    assert lines[:30] == exported.splitlines()[:30]
    assert [len(json.loads(line)["segments"]) for line in lines[30:]] == [1, 1]
