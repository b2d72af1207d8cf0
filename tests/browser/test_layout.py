"""Every page on a phone, on a projector, and by keyboard."""

import pytest
from playwright.sync_api import expect

PAGES = ("", "inspect", "ranker", "teach", "learn", "results")
FITS = "main => main.scrollWidth <= main.clientWidth"


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element.contains(document.activeElement)"):
            return
    pytest.fail("the Tab key never reaches it")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_a_projector_in_presenter_mode(visit, settle, name):
    page = visit(name, viewport={"width": 390, "height": 800})
    assert page.get_by_test_id("stMain").evaluate(FITS)
    page.set_viewport_size({"width": 1024, "height": 768})
    tab_to(page, page.locator(".st-key-presenter"))
    page.keyboard.press("Space")
    settle(page)
    expect(page.locator("html")).to_have_css("font-size", "21px")
    assert page.get_by_test_id("stMain").evaluate(FITS)


def test_a_fact_is_answered_without_a_mouse(visit, settle):
    page = visit()
    tab_to(page, page.get_by_role("textbox", name="Knowledge"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("The Harlow ferry carries 240 passengers.")
    tab_to(page, page.get_by_role("textbox", name="Conversation"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("How big is the ferry?")
    tab_to(page, page.get_by_role("button", name="Write replies"))
    page.keyboard.press("Enter")
    expect(page.locator(".reply.finished").filter(has_text="240")).to_have_count(3)
