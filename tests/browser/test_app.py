"""The app as a whole. CI runs these against the installed wheel too."""

import pytest
from playwright.sync_api import expect

from pipeline.store.paths import ROOT

PAGES = sorted(script.stem for script in (ROOT / "app" / "pages").glob("[a-z]*.py"))


def test_every_page_opens_from_the_navigation_and_asks_no_other_server(visit, settle, server):
    page = visit()
    expect(page.locator(".reply.finished")).to_have_count(3)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.reload()
    for name in PAGES:
        page.get_by_test_id("stTopNavLink").filter(has_text=name.title()).click()
        settle(page)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        assert not page.get_by_test_id("stAlertContentError").count(), name
    assert all(url.removeprefix("blob:").startswith((server.url, "data:")) for url in requested)
    assert server.log.read_text().splitlines() == [f"Segue is at {server.url}", "Press Ctrl+C to stop."]


@pytest.mark.parametrize(
    ("scheme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(17, 20, 28)")]
)
def test_the_theme_applies_and_the_replies_fit_a_phone(visit, scheme, background):
    page = visit(color_scheme=scheme, viewport={"width": 390, "height": 800})
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", background)
    expect(page.locator(".reply.finished")).to_have_count(3)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_without_the_models_there_are_stored_replies_and_a_reason(start_server, visit, tmp_path):
    with start_server(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path), SEGUE_MODELS="") as offline:
        page = visit(offline.url)
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text("Could not download")
        expect(page.locator(".reply .tag")).to_have_text(["stored"] * 3)
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        page.close()
        assert "Traceback" not in offline.log.read_text()
