"""A visitor to the Compare page without a browser: it sends and reads Streamlit's own messages.

`segue bench --classroom` uses it, since thirty browsers would be a heavier load than the server.
"""

import html
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from app import links
from app.state import PARAMETER
from pipeline.decoding.replies import Request
from pipeline.errors import SegueError

PATIENCE = 300  # seconds for one request


@contextmanager
def visit(port: int) -> Iterator[Callable[[Request], list[str]]]:
    """A session with the server on this computer. Gives a function from a request to its replies' texts."""
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    try:
        with connect(address, proxy=None, max_size=None, open_timeout=PATIENCE, ping_interval=None) as socket:
            yield partial(_ask, socket)
    except (ConnectionClosed, TimeoutError) as error:
        raise SegueError("the server stopped answering") from error


def _ask(socket: ClientConnection, request: Request) -> list[str]:
    """Opens the request's link, and reads the page until it is complete."""
    state = asdict(request.controls) | {
        "knowledge": "\n".join(request.turn.knowledge),
        "conversation": "\n".join(request.turn.context),
        "styles": request.styles,
    }
    asking = BackMsg()
    asking.rerun_script.query_string = f"{PARAMETER}={links.to_token('compare', state)}"
    socket.send(asking.SerializeToString())
    cards, deadline = {}, time.monotonic() + PATIENCE
    while True:
        message = ForwardMsg.FromString(socket.recv(deadline - time.monotonic(), decode=False))
        if 'class="reply finished"' in (body := message.delta.new_element.html.body):
            cards[tuple(message.metadata.delta_path)] = _text(body)
        if (
            message.HasField("script_finished")
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        ):
            return [text for _, text in sorted(cards.items())]


def _text(card: str) -> str:
    reply = "".join(re.findall(r'<span class="segment-text">(.*?)</span>', card, re.DOTALL))
    return html.unescape(re.sub(r"<[^>]*>", "", reply))
