import socket
import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

from pipeline.cli import main
from pipeline.store.paths import ROOT


def permissions_page():
    import streamlit as st

    from app import permissions

    permissions.recognise_host()
    st.text(" ".join(action for action in ("train", "models") if permissions.allows(action)))


@pytest.mark.parametrize(
    ("address", "environment", "offered", "allowed"),
    [
        ("localhost", {}, None, "train models"),
        ("0.0.0.0", {}, None, ""),
        (None, {}, "anything", ""),
        ("localhost", {"SEGUE_HOST_KEY": "key"}, None, ""),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key"}, "wrong é", ""),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key"}, "key", "train models"),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key", "SEGUE_ALLOW": "train"}, None, "train"),
    ],
)
def test_visitors_may_do_only_what_the_host_allows(monkeypatch, address, environment, offered, allowed):
    monkeypatch.setattr("streamlit.get_option", {"server.address": address}.get)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    page = AppTest.from_function(permissions_page, default_timeout=60)
    if offered:
        page.query_params["host"] = offered
    assert page.run().text[0].value == allowed
    assert "host" not in page.query_params


def test_a_port_in_use_is_one_line(capsys):
    with socket.create_server(("localhost", 0)) as taken:
        assert main(["app", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot listen" in line


def test_compare_draws_without_torch():
    script = (
        "import sys, app.frame, app.compare.dialogs, app.compare.examples; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
