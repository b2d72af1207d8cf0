import socket
from types import SimpleNamespace

import psutil
import pytest

from pipeline import SegueError
from pipeline.serving.addresses import class_urls, public_url


@pytest.mark.parametrize(
    ("interfaces", "expected"),
    [
        ({"lo": "127.0.1.1"}, []),
        ({"lo": "127.0.0.1", "docker0": "172.17.0.2", "wlp3s0": "10.0.0.7"}, ["10.0.0.7", "172.17.0.2"]),
        (
            {"en5": "169.254.3.3", "utun3": "10.8.0.6", "en0": "10.0.0.7"},
            ["10.0.0.7", "10.8.0.6", "169.254.3.3"],
        ),
        ({"Ethernet 2": "192.168.56.1", "Wi-Fi": "192.168.1.20"}, ["192.168.1.20", "192.168.56.1"]),
        ({"unplugged": "10.0.0.2", "eth0": "fe80::1", "eth1": "10.0.0.3"}, ["10.0.0.3"]),
    ],
)
def test_the_class_gets_a_real_networks_address_first(monkeypatch, interfaces, expected):
    entries = {
        name: [SimpleNamespace(address=own, family=socket.AF_INET6 if ":" in own else socket.AF_INET)]
        for name, own in interfaces.items()
    }
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert class_urls("0.0.0.0", 8501) == [f"http://{own}:8501" for own in expected]


def test_a_named_address_is_the_classs_unless_it_is_local():
    assert class_urls("2001:db8::7", 80) == ["http://[2001:db8::7]:80"]
    assert class_urls("localhost", 80) == []
    assert class_urls("localhost", 80, public_url("https://example.edu/segue/")) == [
        "https://example.edu/segue"
    ]


@pytest.mark.parametrize(
    "text", ["example.edu", "ftp://a", "http://", "http://a:b", "http://[", "http://a/?b"]
)
def test_a_mistaken_url_is_refused(text):
    with pytest.raises(SegueError, match="--url is an address"):
        public_url(text)
