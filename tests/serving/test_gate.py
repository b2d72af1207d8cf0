"""The gate alone, called as a server would call it. No socket is opened."""

from http.cookies import SimpleCookie

import pytest
from anyio.from_thread import start_blocking_portal
from starlette.datastructures import Headers

from pipeline.serving.gate import Gate, Pass

HOST = Pass("kéy &", 8501)
LINK = "host=k%C3%A9y+%26"


def knock(kind, headers, path="/", query="", **options):
    """Whether the pages were reached, and what the gate itself said first."""
    reached, said = [], []

    async def pages(scope, *_):
        reached.append(Headers(scope=scope))

    async def send(message):
        said.append(message)

    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": kind, "headers": raw, "path": path, "query_string": query.encode(), "scheme": "http"}
    with start_blocking_portal() as portal:  # after a browser test, this thread's loop is Playwright's
        portal.call(Gate(pages, **options), scope, None, send)
    assert not any(kind == "websocket" and "origin" in seen for seen in reached)
    return bool(reached), said[0] if said else None


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_a_laptop_answers_only_to_local_names_and_a_class_to_any(kind):
    for name in ("localhost:8501", "LOCALHOST", "127.0.0.1:9000", "[::1]:8501"):
        assert knock(kind, {"host": name, "origin": f"http://{name}"})[0]
    for name in ("site.test:8501", "localhost.site.test", "127.0.0.1.site.test"):
        headers = {"host": name, "origin": f"http://{name}", "x-forwarded-host": "localhost"}
        assert not knock(kind, headers)[0]
        assert knock(kind, headers, for_class=True)[0]
    assert not any(knock(kind, headers)[0] for headers in ({}, {"host": "["}))


@pytest.mark.parametrize(
    ("headers", "options", "reached"),
    [
        ({"host": "class.test"}, {"for_class": True}, True),
        ({"x-forwarded-host": "class.test:8443, inner"}, {"for_class": True}, True),
        ({}, {"for_class": True, "public": "https://class.test:8443/segue"}, True),
        ({}, {"for_class": True}, False),
        ({"origin": "null"}, {"for_class": True}, False),
        ({"x-forwarded-host": "class.test"}, {}, False),
    ],
)
def test_a_socket_is_for_our_own_pages_behind_a_proxy_too(headers, options, reached):
    headers = {"host": "localhost:8501", "origin": "https://class.test:8443"} | headers
    assert knock("websocket", headers, **options)[0] == reached


def follow(query, path="/", **headers):
    _, answer = knock("http", {"host": "localhost"} | headers, path, query, host=HOST)
    told = Headers(raw=answer["headers"])
    return told["location"], SimpleCookie(told.get("set-cookie", ""))


def test_the_link_leaves_a_pass_that_no_script_can_read_and_loses_its_key():
    location, cookies = follow(f"s=a-b&{LINK}", "/teach")
    cookie = cookies[HOST.name]
    assert location == "./teach?s=a-b"
    assert cookie["httponly"] and cookie["samesite"] == "lax" and not cookie["secure"]
    assert HOST.is_among({HOST.name: cookie.value})
    assert not Pass("a new key", 8501).is_among({HOST.name: cookie.value})
    assert follow(LINK, **{"x-forwarded-proto": "https"})[1][HOST.name]["secure"]


@pytest.mark.parametrize("query", ["host=", "host=k%C3%A9y", "host=%FF"])
def test_a_wrong_key_leads_in_as_a_visitor(query):
    assert follow(query) == ("./", {})
