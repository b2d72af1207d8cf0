"""Every page on a phone, on a projector, and by keyboard."""

from pathlib import Path

import plotly.graph_objects as go
import pytest
from playwright.sync_api import expect

from app import links, report

SIZES = ((1280, 720), (1024, 768), (390, 800))
PAGES = {  # each page's rows of views, by the keys of their widgets
    "": (), "inspect": (), "teach": (),
    "ranker": ("ranker-view", "ranker-subject"), "learn": ("learn-lesson",), "results": ("results-view",),
}  # fmt: skip
CLIPPED = Path(__file__).with_name("clipped.js").read_text(encoding="utf-8")
FITS = "main => main.scrollWidth <= main.clientWidth"
RESIZED = """() => [...document.querySelectorAll('.js-plotly-plot')].every(c => !c.checkVisibility() ||
    Math.abs(c._fullLayout?.width - c.closest('.stElementContainer').clientWidth) < 3)"""


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element.contains(document.activeElement)"):
            return
    pytest.fail("the Tab key never reaches it")


def presenting(visit, settle, address):
    page = visit(address)
    tab_to(page, page.locator(".st-key-presenter"))
    page.keyboard.press("Space")
    expect(page.locator("html")).to_have_css("font-size", "21px")
    settle(page)
    return page


def sizes(page):
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(400)
        page.wait_for_function(RESIZED)
        page.wait_for_timeout(200)
        yield width, height


def clipped(page):
    """For each size at which there is any, the text that is cut off."""
    found = {}
    for size in sizes(page):
        assert page.get_by_test_id("stMain").evaluate(FITS), size
        found[size] = page.evaluate(CLIPPED)
    return {size: texts for size, texts in found.items() if texts}


def test_the_check_finds_text_that_is_cut(browser):
    page = browser.new_page()
    bars = go.Bar(x=[1, 2.61], text=["+1.00", "+2.61"], orientation="h", textposition="outside")
    boxed = '<p>whole</p><p style="width:2em;overflow:hidden;white-space:nowrap">in a narrow box</p>'
    page.set_content(report.document("", [boxed, go.Figure(bars, {"xaxis": {"range": [0, 2.65]}})]))
    page.locator(".bartext").first.wait_for()
    assert page.evaluate(CLIPPED) == ["in a narrow box", "+2.61"]
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_no_text_is_cut_in_presenter_mode(visit, settle, name):
    page = presenting(visit, settle, name)
    found = {"first": clipped(page)}
    for key in PAGES[name]:
        views = page.locator(f".st-key-{key} [data-testid=stButtonGroup] button")
        assert views.count() > 1
        for view in views.all()[1:]:
            view.click()
            settle(page)
            found[view.inner_text()] = clipped(page)
    assert not {view: texts for view, texts in found.items() if texts}


@pytest.mark.parametrize("state", [{}, {"plan": ["context", "positive"], "strength": 1.5, "seed": 12345}])
def test_the_replies_start_on_the_first_screen_and_steer_is_whole(visit, settle, state):
    page = presenting(visit, settle, "?s=" + links.to_token("compare", state))
    first = page.locator(".reply.finished .segment-text").first
    first.wait_for()
    expect(page.locator(".st-key-steering")).to_have_count(int(bool(state)))
    for width, height in sizes(page):
        page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
        assert first.bounding_box()["y"] + 25 < height, width
        assert not page.evaluate(CLIPPED), width


def test_the_presenter_switch_leaves_a_phones_menu_free(visit, settle):
    page = presenting(visit, settle, "results")
    page.set_viewport_size({"width": 390, "height": 800})
    menu, switch = page.get_by_test_id("stExpandSidebarButton"), page.locator(".st-key-presenter")
    menu.wait_for()
    page.wait_for_timeout(400)
    assert menu.bounding_box()["x"] + menu.bounding_box()["width"] <= switch.bounding_box()["x"]
    menu.click()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Teach").click()
    page.wait_for_url("**/teach")


def test_a_fact_is_answered_without_a_mouse(visit, settle):
    page = visit()
    tab_to(page, page.get_by_role("textbox", name="Knowledge"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("The Harlow ferry carries 240 passengers.")
    tab_to(page, page.get_by_test_id("stChatInputTextArea"))
    page.keyboard.type("How many passengers does the ferry carry?")
    page.keyboard.press("Enter")
    expect(page.locator(".reply.finished .citation").filter(has_text="240")).to_have_count(3)
