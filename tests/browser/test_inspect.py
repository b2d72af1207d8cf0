import json

from playwright.sync_api import expect

MARKUP = "It cost $5, now $9 <b>*a*</b> :smile:"
SAVED_BY_EXCEL = (
    "Replies collected in May;;;\r\n"
    "ID;Knowledge;Said;System\r\n"
    "a;The X7 weighs 1.2 kg.;I like it. It weighs 1.2 kg.;old\r\n"
    ";;;\r\n"
    "b;Cats purr.;;old\r\n"
    f"c;Cats purr.;={MARKUP};<i>new</i>\r\n"
).encode("utf-8-sig")


def upload(visit, name, content):
    page = visit("inspect?job=")  # opens on the uploader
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


def test_upload_correct_download_and_load_again(visit, tmp_path):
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
    assert json.loads(as_lines.read_bytes().splitlines()[0])["segments"][1] == {
        "start": 11,
        "end": 14,
        "module": "plain",
    }
    report = visit(download(page, "Download as a web page", tmp_path).as_uri(), offline=True)
    expect(report.locator(".main-svg").first).to_be_visible()
    expect(report.locator("body")).to_contain_text("<b>*a*</b>")

    other = upload(visit, as_csv.name, as_csv.read_bytes())  # another visitor finds an empty uploader
    other.get_by_role("button", name="Open 2 responses").click()
    expect(other.get_by_text("1 of 2.")).to_be_visible()
    expect(segments(other)).to_have_text(corrected)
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


def test_a_pasted_response_without_knowledge(visit):
    page = visit("inspect")
    expect(page.locator(".editor .linked").first).to_be_visible()
    page.get_by_label("Knowledge (optional)").fill("")
    page.get_by_label("Response", exact=True).fill("I like it. It is light.")
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.get_by_text("need knowledge")).to_be_visible()
    expect(segments(page)).to_have_text(["I like it.", "It is light."])
    page.get_by_role("button", name="Join these two segments").click()
    expect(segments(page)).to_have_count(1)
    page.get_by_role("button", name="Undo corrections").click()
    expect(segments(page)).to_have_count(2)
