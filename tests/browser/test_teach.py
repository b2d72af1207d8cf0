import re
from dataclasses import replace

from playwright.sync_api import expect

from pipeline.teaching.samples import TO_REWRITE
from pipeline.turns import read_turns


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def type_into(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.get_by_role("textbox", name=label).press("Enter")


def test_too_few_examples_and_a_bad_name_get_their_reasons(visit, settle):
    page = visit("teach")
    type_into(page, "Name", "<b>My</b> style")
    settle(page)
    press(page, "Teach the style")
    expect(page.get_by_text("lower-case letters")).to_be_visible()
    page.get_by_text("My own examples").click()
    settle(page)
    few = {"name": "few.csv", "mimeType": "text/csv", "buffer": b"knowledge,response\nIt is red.,Red!\n"}
    page.locator("input[type=file]").first.set_input_files(few)
    expect(page.get_by_text("at least 10 examples, and this has 1")).to_be_visible()


def test_rewrites_survive_a_reload_and_download_as_turns(visit, settle, tmp_path):
    page, mine = visit("teach"), "=Arr, it be 41 metres & <b>more</b>, 100% 🎉"
    page.get_by_text("Rewriting a dozen replies").click()
    expect(page.locator(".plain-reply").first).to_contain_text("41")
    type_into(page, "How tall is the lighthouse", mine)
    expect(page.get_by_text("at least 10 examples, and this has 1")).to_be_visible()
    for name in ("Ranker", "Teach"):
        page.get_by_role("link", name=name).first.click()
        settle(page)
    expect(page).to_have_url(re.compile("reply1="))
    page.reload()
    expect(page.get_by_role("textbox", name="How tall is the lighthouse")).to_have_value(mine)
    with page.expect_download() as download:
        press(page, "Download your replies")
    download.value.save_as(tmp_path / "mine.csv")
    (turn,) = read_turns(tmp_path / "mine.csv")
    assert replace(turn, id="") == replace(TO_REWRITE[0], response=f"'{mine}")  # no formula


def test_a_run_survives_a_reload_and_cancel_keeps_nothing(visit, server):
    page = visit("teach")
    press(page, "Teach the style")
    expect(page).to_have_url(re.compile("run="))
    page.reload()
    expect(page.get_by_text("Teaching the style 'pirate'")).to_be_visible()
    expect(visit("teach").get_by_role("button", name="Teach the style")).to_be_enabled()
    press(page, "Cancel")
    expect(page.get_by_text("Nothing was saved")).to_be_visible()
    assert not (server.home / "checkpoints" / "styles" / "pirate").exists()


def test_teach_download_load_and_compare(visit, settle, start_server, tmp_path):
    with start_server() as server:  # what is taught would show in other tests' pages
        page = visit(f"{server.url}/teach")
        page.get_by_text("Settings").click()
        page.get_by_role("slider", name="Effort").press("Home")
        settle(page)
        press(page, "Teach the style")
        expect(page.get_by_text("The style 'pirate' is ready")).to_be_visible()
        expect(page.get_by_role("columnheader", name="After")).to_be_visible()
        expect(page.get_by_text("A sample that was not chosen").first).to_be_visible()
        with page.expect_download() as download:
            press(page, "Download")
        download.value.save_as(tmp_path / "pirate.zip")

        page.locator("input[type=file]").set_input_files(tmp_path / "pirate.zip")
        load = page.get_by_role("button", name=re.compile(r"\bLoad$"))
        load.click()
        expect(page.get_by_text("There is already a style 'pirate'")).to_be_visible()
        type_into(page, "Load the style as", "sailor")
        settle(page)
        load.click()
        page.locator(".st-key-taught-style-sailor").get_by_role("button", name="Try it in Compare").click()
        expect(page.locator(".segment-label", has_text="sailor").first).to_be_visible()
        assert "Traceback" not in server.log.read_text()
