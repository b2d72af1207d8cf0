"""One real server and one Chromium for all the browser tests.

`visit("inspect")` opens a page in a fresh browser context and returns Playwright's Page; `settle(page)` waits
for Streamlit to finish a run. A test fails if a page showed an exception or wrote an error to the browser's
console, or if the server printed a traceback.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Error, Locator, LocatorAssertions, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = int(os.environ.get("SEGUE_PATIENCE", 180)) * 1000  # milliseconds; only a failure waits so long
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WATCH_FOR_EXCEPTIONS = """
const unseen = '[data-testid="stException"]:not([data-seen])';
new MutationObserver(() => document.querySelectorAll(unseen).forEach(e => {
    e.dataset.seen = 1;
    console.error('exception on the page: ' + e.textContent);
})).observe(document, {childList: true, subtree: true});
"""
WATCH_THE_SOCKET = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
    window.answerDue = Date.now() + 5000;  // not every message is answered
    this.addEventListener('message', () => window.answerDue = 0, {once: true});
    return send.call(this, data);
};
"""


@dataclass(frozen=True)
class Server:
    url: str
    home: Path  # its SEGUE_HOME
    log: Path


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    """For a server of a test's own: `with start_server("--flag", VARIABLE="value") as server`."""

    @contextmanager
    def start(*flags, **environment):
        folder = tmp_path_factory.mktemp("server")
        with socket.create_server(("localhost", 0)) as probe:
            port = probe.getsockname()[1]
        server = Server(f"http://localhost:{port}", folder / "home", folder / "log.txt")
        installed = os.environ.get("SEGUE_COMMAND")  # another `segue` to try, such as a wheel's
        segue, cwd = ([installed], folder) if installed else ([sys.executable, "-m", "pipeline"], ROOT)
        command = [*segue, "app", "--no-browser", "--port", str(port), *flags]
        environment = os.environ | {"SEGUE_HOME": str(server.home)} | environment
        with server.log.open("w") as log:
            process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)
        try:
            while not _listening(port):
                assert process.poll() is None, server.log.read_text()
                time.sleep(0.2)
            yield server
        finally:
            process.kill()
            process.wait()

    return start


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("localhost", port)) == 0


@pytest.fixture(scope="session")
def server(start_server):
    with start_server() as running:
        yield running


def _outlasting_stale_twins(method):
    """Streamlit keeps an old element beside its replacement until the run ends, and Playwright gives up at
    once on a locator that matches two. Two that stay are still a failure."""

    def patient(*arguments, **options):
        deadline = time.monotonic() + 30
        while True:
            try:
                return method(*arguments, **options)
            except (AssertionError, Error) as error:
                if "strict mode violation" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    return patient


@pytest.fixture(scope="session", autouse=True)
def _patience_with_stale_elements():
    checks = [(LocatorAssertions, name) for name in vars(LocatorAssertions) if name.startswith("to_")]
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [*checks, (Locator, "click"), (Locator, "fill"), (Locator, "wait_for")]:
            patch.setattr(owner, name, _outlasting_stale_twins(getattr(owner, name)))
        yield


@pytest.fixture(scope="session")
def browser():
    """$SEGUE_BROWSER, or a Chromium on PATH, or else Playwright's own."""
    path = os.environ.get("SEGUE_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def settle():
    def wait(page):
        page.wait_for_timeout(300)  # for the last action to be sent
        page.wait_for_function("Date.now() > (window.answerDue ?? 0)")
        page.wait_for_timeout(200)  # for the page to take in that a run has begun
        page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()

    return wait


@pytest.fixture
def visit(server, browser, settle):
    """Takes a page's name or a whole address, and the options of Playwright's `new_context`."""
    contexts, errors, logged = [], [], len(server.log.read_text())

    def on_console(message):
        # Opened at /inspect, Streamlit's own script first looks for its server under /inspect/_stcore.
        probing = message.location["url"].endswith(("/_stcore/health", "/_stcore/host-config"))
        if message.type == "error" and not probing:
            errors.append(f"{message.text} ({message.location['url']})")

    def open_page(address="", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.add_init_script(WATCH_FOR_EXCEPTIONS + WATCH_THE_SOCKET)
        page.on("console", on_console)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(address if "://" in address else f"{server.url}/{address}")
        if not address.startswith("file:"):
            page.locator(".st-key-presenter").wait_for()
            settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
    assert "Traceback" not in server.log.read_text()[logged:], server.log.read_text()[logged:]
