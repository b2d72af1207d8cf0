import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from pipeline.cli import main
from pipeline.serving.gate import Pass
from pipeline.store.paths import ROOT


def permissions_page():
    import streamlit as st

    from app import permissions

    st.text(" ".join(action for action in ("train", "models") if permissions.allows(action)))


@pytest.mark.parametrize(
    ("address", "environment", "offered", "allowed"),
    [
        ("localhost", {}, None, "train models"),
        ("localhost", {"SEGUE_HOST_KEY": ""}, None, "train models"),
        ("0.0.0.0", {}, None, ""),
        (None, {}, "anything", ""),
        ("localhost", {"SEGUE_HOST_KEY": "key"}, None, ""),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key"}, "wrong é", ""),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key"}, "key", "train models"),
        ("0.0.0.0", {"SEGUE_HOST_KEY": "key", "SEGUE_ALLOW": "train"}, None, "train"),
    ],
)
def test_visitors_may_do_only_what_the_host_allows(monkeypatch, address, environment, offered, allowed):
    monkeypatch.setattr("streamlit.get_option", {"server.address": address, "server.port": 1}.get)
    cookies = {Pass(offered, 1).name: Pass(offered, 1).value} if offered else {}
    monkeypatch.setattr("streamlit.context", SimpleNamespace(cookies=cookies))
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    page = AppTest.from_function(permissions_page, default_timeout=60)
    assert page.run().text[0].value == allowed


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
