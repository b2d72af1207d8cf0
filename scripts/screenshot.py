"""Photograph the Compare page of a running `segue app`: `.venv/bin/python scripts/screenshot.py [URL]`."""

import shutil
import sys

from environment import ROOT
from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 1000})
    page.goto(sys.argv[1] if sys.argv[1:] else "http://localhost:8501")
    expect(page.locator(".reply.finished:has(.segment)")).to_have_count(3, timeout=600_000)
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.screenshot(path=ROOT / "docs" / "images" / "compare.png", animations="disabled")
