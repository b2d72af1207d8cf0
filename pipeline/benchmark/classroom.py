"""A whole class at once, against a real server that is started on this computer for the purpose."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import count
from statistics import median

from pipeline.benchmark.footprint import MemoryWatch
from pipeline.decoding.replies import DEFAULT_STYLES, Controls, Request
from pipeline.errors import SegueError
from pipeline.store.paths import ROOT
from pipeline.turns import Turn

EACH = 5  # requests of each visitor
READINGS = 5  # of memory, over the requests that follow the class's
FIRST_PRICE = 1000
LONGEST_START = 120  # seconds
Ask = Callable[[Request], Sequence[str]]  # the texts of the finished replies on a visitor's page
Visit = Callable[[int], AbstractContextManager[Ask]]  # opens a session at a port
Report = Callable[[str, int, int], object]

_GOODS = ("bicycle", "violin", "laptop", "sofa", "camera", "kayak", "telescope")
_TRAITS = ("is made in Norway", "comes in three colours", "is very light", "lasts for many years")


@dataclass(frozen=True)
class ClassRun:
    visitors: int
    asked: int
    answered: int
    longest_wait: float  # seconds from asking to the finished page
    median_wait: float
    with_own_price: int  # answers that state their own request's price
    with_anothers_price: int
    written_again: int  # answers that were then written again, alone and in another process
    differed: int
    megabytes_after: dict[int, float]  # the server's resident memory, by the number of requests answered
    peak_megabytes: float


def request(number: int, quick: bool = False) -> Request:
    """Each has a price of its own, which gives away a reply that reaches the wrong visitor."""
    good, trait = _GOODS[number % len(_GOODS)], _TRAITS[number % len(_TRAITS)]
    turn = Turn(
        (f"How much is the {good}?",), (f"The {good} costs {FIRST_PRICE + number} dollars and {trait}.",)
    )
    if quick:
        return Request(turn, (DEFAULT_STYLES[number % len(DEFAULT_STYLES)],), Controls(decoding="greedy"))
    return Request(turn)


def owners(texts: Sequence[str], asked: int) -> set[int]:
    """The numbers of the requests whose prices are stated."""
    return {int(price) - FIRST_PRICE for price in re.findall(r"\b\d{4}\b", " ".join(texts))} & set(
        range(asked)
    )


def run(visit: Visit, visitors: int, requests: int, port: int, threads: int, report: Report) -> ClassRun:
    """The class asks for default Compare clicks. Quick requests follow, until there have been `requests`."""
    asked = visitors * EACH
    with _server(port, threads) as pid, MemoryWatch(pid) as memory:
        with visit(port) as ask:
            ask(request(-1))  # the teacher's, which waits for the models
        answers = _crowd(visit, port, visitors, range(asked), False, report)
        after = {sum(bool(texts) for texts, _ in answers.values()): memory.now()}
        further = range(asked, requests)
        for part in range(READINGS if further else 0):
            quick = _crowd(visit, port, visitors, further[part::READINGS], True, report)
            after[max(after) + sum(bool(texts) for texts, _ in quick.values())] = memory.now()

    from pipeline.api import Segue

    segue, again, differed = Segue(), range(0, asked, EACH), 0
    for done, number in enumerate(again, 1):
        differed += [reply.text for reply in segue.answer(request(number))] != list(answers[number][0])
        report("Writing some again, alone", done, len(again))
    waits = [wait for _, wait in answers.values()]
    stated = {number: owners(texts, asked) for number, (texts, _) in answers.items()}
    return ClassRun(
        visitors=visitors,
        asked=asked,
        answered=sum(len(texts) == len(DEFAULT_STYLES) for texts, _ in answers.values()),
        longest_wait=max(waits),
        median_wait=median(waits),
        with_own_price=sum(number in found for number, found in stated.items()),
        with_anothers_price=sum(bool(found - {number}) for number, found in stated.items()),
        written_again=len(again),
        differed=differed,
        megabytes_after=after,
        peak_megabytes=memory.peak,
    )


def _crowd(
    visit: Visit, port: int, visitors: int, numbers: range, quick: bool, report: Report
) -> dict[int, tuple[Sequence[str], float]]:
    """All start together, and each asks again as soon as it is answered. By number: texts and wait."""
    answers, done = {}, count(1)

    def visitor(seat: int) -> None:
        with visit(port) as ask:
            for number in numbers[seat::visitors]:
                start = time.perf_counter()
                answers[number] = ask(request(number, quick)), time.perf_counter() - start
                report("Quick requests" if quick else "The class", next(done), len(numbers))

    with ThreadPoolExecutor(visitors) as pool:
        list(pool.map(visitor, range(visitors)))
    return answers


@contextmanager
def _server(port: int, threads: int) -> Iterator[int]:
    """`segue app`, on loopback only. Gives its process id."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise SegueError(f"cannot listen on port {port}: choose another --port") from error
    options = ["--no-browser", "--address", "127.0.0.1", "--port", str(port)]
    process = subprocess.Popen(
        [sys.executable, "-m", "pipeline", "app", *options],
        cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": str(threads)}, stdout=subprocess.DEVNULL,
    )  # fmt: skip
    try:
        deadline = time.monotonic() + LONGEST_START
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SegueError("the server did not start")
            time.sleep(0.2)
        yield process.pid
    finally:
        process.kill()
        process.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
