import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_the_header_and_the_columns_can_be_chosen_and_the_page_says_what_it_read(visit, settle):
    page = visit("inspect?job=")
    data = b"Run,first,May\nquestion,Snippet,Said\nDo cats purr?,Cats purr.,They do.\n"
    other = b"knowledge,response\nCats purr.,Yes.\n"
    page.locator("input[type=file]").set_input_files(
        [{"name": "out.csv", "mimeType": "text/csv", "buffer": content} for content in (data, other)]
    )
    expect(page.get_by_text("out.csv (2)")).to_be_visible()
    expect(page.get_by_text("Choose the column that holds the responses.")).to_be_visible()
    page.get_by_label("Header row", exact=True).first.fill("2")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_test_id("stMultiSelect").first.locator("input").click()
    page.get_by_role("option", name="Said").click()
    page.keyboard.press("Escape")
    for note in ("skipped row 1 ('Run first May')", "export: 'Snippet'", "out.csv: no knowledge was found"):
        expect(page.get_by_text(note)).to_be_visible()
    page.get_by_test_id("stSelectbox").filter(has_text="Knowledge").first.locator("input").click()
    page.get_by_role("option", name="Snippet").click()
    expect(page.get_by_text("knowledge from 'Snippet'")).to_be_visible()
    expect(page.get_by_text("no knowledge was found")).to_have_count(0)
    expect(page.get_by_role("button", name="Segment 2 responses")).to_be_visible()
