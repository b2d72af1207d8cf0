"""Visitors to the Compare page without a browser: they send and read Streamlit's own messages.

`segue bench --classroom` runs this module, since thirty browsers would be a heavier load than the server. It
reads a `Crowd` as JSON, and prints each `Visit` as a line of JSON.
"""

import html
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from threading import Barrier, Lock

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from app import links
from app.state import PARAMETER
from pipeline.benchmark.classroom import Crowd, Visit, request

PATIENCE = 1800  # seconds for one request


def visit(crowd: Crowd) -> None:
    """All start together, and each asks again as soon as it is answered."""
    address, printing = f"ws://127.0.0.1:{crowd.port}/_stcore/stream", Lock()
    seated = Barrier(crowd.visitors, timeout=60)

    def visitor(seat: int) -> None:
        with connect(address, proxy=None, max_size=None, open_timeout=60, ping_interval=None) as socket:
            seated.wait()
            for number in crowd.numbers[seat :: crowd.visitors]:
                answered = _ask(socket, number, crowd.greedy)
                with printing:
                    print(answered.model_dump_json(), flush=True)

    with ThreadPoolExecutor(crowd.visitors) as pool:
        list(pool.map(visitor, range(crowd.visitors)))


def _ask(socket: ClientConnection, number: int, greedy: bool) -> Visit:
    """Opens the request's link, and reads the page until it is complete."""
    asked = request(number, greedy)
    state = asdict(asked.controls) | {
        "knowledge": "\n".join(asked.turn.knowledge),
        "conversation": links.alternating(asked.turn.context),
        "styles": asked.styles,
    }
    asking = BackMsg()
    asking.rerun_script.query_string = f"{PARAMETER}={links.to_token('compare', state)}"
    start = time.perf_counter()
    socket.send(asking.SerializeToString())
    finished, worded = {}, dict[tuple[int, ...], float]()
    while True:
        message = ForwardMsg.FromString(socket.recv(start + PATIENCE - time.perf_counter(), decode=False))
        waited, place = time.perf_counter() - start, tuple(message.metadata.delta_path)
        card = message.delta.new_element.html.body
        if 'class="reply finished"' in card and _text(card):
            finished[place] = _text(card)
        if place in finished or ('class="reply draft"' in card and " " in _text(card)):
            worded.setdefault(place, waited)
        if (
            message.HasField("script_finished")
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        ):
            texts = [text for _, text in sorted(finished.items())]
            first_words = max(worded.values(), default=waited)
            return Visit(number=number, texts=texts, first_words=first_words, wait=waited)


def _text(card: str) -> str:
    reply = "".join(re.findall(r'<span class="segment-text">(.*?)</span>', card, re.DOTALL))
    return html.unescape(re.sub(r"<[^>]*>", "", reply))


if __name__ == "__main__":
    visit(Crowd.model_validate_json(sys.argv[1]))
