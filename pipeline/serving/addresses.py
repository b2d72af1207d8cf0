"""The addresses at which a class can reach this computer."""

import re
import socket
from ipaddress import IPv4Address
from urllib.parse import urlsplit

import psutil

from pipeline.errors import SegueError

LOCAL = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = ("0.0.0.0", "::")
# The interfaces of containers, virtual machines and VPNs, on Linux, macOS and Windows.
_VIRTUAL = re.compile(
    r"^(docker|br-|bridge|veth|virbr|lx[cd]|podman|cni|u?tun|tap|ppp|ipsec|wg|zt)"
    r"|tailscale|zerotier|wireguard|vpn|vmnet|vboxnet|virtual",
    re.IGNORECASE,
)


def url(address: str, port: int) -> str:
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def class_urls(address: str, port: int, public: str | None = None) -> list[str]:
    """For a server on `address`, the likeliest first. Empty if only this computer can visit."""
    if public:
        return [public]
    if address in EVERYWHERE:
        return [url(str(own), port) for own in _own_addresses()]
    return [] if address in LOCAL else [url(address, port)]


def public_url(text: str) -> str:
    """A proxy's address as a user gives it, checked."""
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s?#@]", text):
        raise SegueError(f"--url is an address such as https://segue.example.edu, not {text!r}")
    return text.rstrip("/")


def _own_addresses() -> list[IPv4Address]:
    """Read from the interfaces that are up, since the computer's name often resolves to loopback."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = {
        IPv4Address(entry.address): bool(_VIRTUAL.search(name))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    }
    # A link-local address was never given a network. One that ends in 1 mostly heads a network of its own.
    return sorted(
        (own for own in found if not own.is_loopback),
        key=lambda own: (own.is_link_local, found[own], own.packed[-1] == 1),
    )
