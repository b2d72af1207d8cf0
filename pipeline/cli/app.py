"""`segue app`: serve the pages."""

import argparse
import os
import secrets
import socket
import sys

from pipeline.cli import Commands
from pipeline.errors import SegueError
from pipeline.store.paths import ROOT

LOCAL = ("localhost", "127.0.0.1", "::1")
PORTS = range(8501, 8521)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("app", help="open Segue in the browser")
    parser.add_argument("--port", type=int, metavar="N", help=f"default: the first free one from {PORTS[0]}")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--classroom", action="store_true", help="let others on the network visit")
    parser.add_argument("--address", help="to listen on; default: localhost, or all with --classroom")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=("train", "models"),
        help="let visitors train, or load other models; repeat it for both",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    address = arguments.address or ("0.0.0.0" if arguments.classroom else "localhost")
    port = _free_port(address, arguments.port)
    everywhere = address in ("0.0.0.0", "::")
    here = _url("localhost" if everywhere else address, port)
    if arguments.classroom or address not in LOCAL:
        key = os.environ.setdefault("SEGUE_HOST_KEY", secrets.token_urlsafe(12))
        os.environ["SEGUE_ALLOW"] = ",".join(arguments.allow)
        for url in [_url(name, port) for name in _own_names()] if everywhere else [here]:
            print(f"For the class: {url}")
        here += f"/?host={key}"
        print(f"For you, the host (keep it to yourself): {here}")
    else:
        print(f"Segue is at {here}")
    print("Press Ctrl+C to stop.", flush=True)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

    from streamlit.web import cli

    if not arguments.no_browser:
        _open_when_up(here, "localhost" if everywhere else address, port)
    options = {
        "server.address": address,
        "server.port": port,
        "server.headless": "true",
        "logger.hideWelcomeMessage": "true",  # its addresses would come from asking a server on the internet
        "logger.level": "warning",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(ROOT / "streamlit_app.py"), *flags], standalone_mode=False)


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


def _url(name: str, port: int) -> str:
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _own_names() -> list[str]:
    """This computer's name, and those of its addresses that others can reach."""
    name = socket.gethostname()
    try:
        return [*(a for a in socket.gethostbyname_ex(name)[2] if not a.startswith("127.")), name]
    except OSError:
        return [name]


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
