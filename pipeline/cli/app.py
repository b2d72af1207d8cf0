"""`segue app`: serve the pages."""

import argparse
import os
import secrets
import socket
import sys
from urllib.parse import urlencode

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.store.paths import ROOT

PORTS = range(8501, 8521)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("app", help="open Segue in the browser")
    parser.add_argument("--port", type=int, metavar="N", help=f"default: the first free one from {PORTS[0]}")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--classroom", action="store_true", help="let others on the network visit")
    parser.add_argument("--address", help="to listen on; default: localhost, or all with --classroom")
    parser.add_argument("--url", help="the class's address, where a proxy or a tunnel stands before Segue")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=("train", "models"),
        help="let visitors train, or load other models; repeat it for both",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from pipeline.serving import addresses, gate

    public = addresses.public_url(arguments.url) if arguments.url else None
    address = arguments.address or ("0.0.0.0" if arguments.classroom else "localhost")
    port = _free_port(address, arguments.port)
    own = "localhost" if address in addresses.EVERYWHERE else address
    here = addresses.url(own, port)
    for_class = bool(arguments.classroom or public or address not in addresses.LOCAL)
    key = os.environ.get("SEGUE_HOST_KEY") or (secrets.token_urlsafe(12) if for_class else "")
    if for_class:
        _invite(addresses.class_urls(address, port, public), here, address in addresses.LOCAL)
    if key:
        here += f"/?{urlencode({gate.PARAMETER: key})}"
        print(f"For you, the host (keep it to yourself): {here}")
    else:
        print(f"Segue is at {here}")
    print("Press Ctrl+C to stop.", flush=True)
    os.environ.update(SEGUE_HOST_KEY=key, SEGUE_ALLOW=",".join(arguments.allow), SEGUE_URL=public or "")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

    import streamlit as st
    from starlette.middleware import Middleware

    if not arguments.no_browser:
        _open_when_up(here, own, port)
    options = {
        "server.address": address,
        "server.port": port,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,  # its addresses would come from asking a server on the internet
        "logger.level": "warning",
    }
    if for_class:
        options["server.allowedHosts"] = ["*"]
    guard = Middleware(gate.Gate, gate.Pass(key, port) if key else None, for_class, public)
    sys.argv = [str(ROOT / "streamlit_app.py")]  # Streamlit looks for .streamlit/ beside the first
    st.App(sys.argv[0], middleware=[guard]).run(config=options)


def _invite(urls: list[str], here: str, proxied: bool) -> None:
    import segno

    if urls:
        if sys.stdout.isatty():
            segno.make_qr(urls[0]).terminal(compact=True)
        print(f"For the class: {urls[0]}")
        for url in urls[1:]:
            print(f"  or, on another of this computer's networks: {url}")
    elif proxied:
        print(f"Point your proxy or tunnel at {here}, and name its own address with --url.")
    else:
        print("This computer is on no network. Once it joins one, the Class page has the class's address.")


def _free_port(address: str, wanted: int | None) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    if wanted is not None and not 0 < wanted < 65536:
        raise SegueError(f"a port is from 1 to 65535, not {wanted}")
    for port in [wanted] if wanted else PORTS:
        try:
            socket.create_server((address, port), family=family).close()
            return port
        except OSError as error:
            reason = str(error.strerror).partition(" (")[0].lower()
    raise SegueError(
        f"cannot listen on {address}, port {port} ({reason}): choose another --port or --address"
    )


def _open_when_up(url: str, address: str, port: int) -> None:
    import threading
    import time
    import webbrowser

    def wait_and_open() -> None:
        while True:
            try:
                socket.create_connection((address, port)).close()
                break
            except OSError:
                time.sleep(0.2)
        webbrowser.open(url)

    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        threading.Thread(target=wait_and_open, daemon=True).start()
