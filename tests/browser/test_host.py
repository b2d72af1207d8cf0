"""A class's server on loopback. It has no models, which none of this needs."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import expect

PUBLIC = "https://segue.example.edu"


def test_the_host_stays_the_host_in_that_browser_alone(start_server, browser, tmp_path):
    with (
        start_server("--url", PUBLIC, SEGUE_HOST_KEY="a key", SEGUE_MODELS=str(tmp_path)) as server,
        browser.new_context() as hosts,
        browser.new_context() as students,
    ):
        invitation, link = (line.rpartition(" ")[2] for line in server.log.read_text().splitlines()[:2])
        assert invitation == PUBLIC
        first = hosts.new_page()
        first.goto(link.replace("/?", "/class?"))
        assert first.url == f"{server.url}/class"
        first.reload()
        expect(first.get_by_role("heading", name=PUBLIC)).to_be_visible()
        first.close()

        second = hosts.new_page()
        second.goto(f"{server.url}/class")
        expect(second.get_by_test_id("stImage").locator("img")).to_be_visible()
        assert "segue-host" not in second.evaluate("document.cookie")

        student = students.new_page()
        student.goto(f"{server.url}/results?host=guess")
        expect(student.get_by_test_id("stTopNavLink").filter(has_text="Teach")).to_be_visible()
        assert not student.get_by_test_id("stTopNavLink").filter(has_text="Class").count()
        assert "Traceback" not in server.log.read_text()


def test_a_laptop_tells_another_name_how_to_open_a_class(server):
    connection = HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", "/", headers={"Host": "site.test"})
    answer = connection.getresponse()
    assert answer.status == 403 and b"--classroom" in answer.read()
