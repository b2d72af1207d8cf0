"""A whole class at once, against a real server that is started on this computer for the purpose."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from pydantic import BaseModel

from pipeline.benchmark.footprint import MemoryWatch
from pipeline.decoding.replies import DEFAULT_STYLES, Controls, Request
from pipeline.errors import SegueError
from pipeline.store.paths import ROOT
from pipeline.turns import Turn

ALONE = 3  # clicks timed before the class comes
AGAIN = 5  # one answer in so many is written again
READINGS = 5  # of memory, over the requests that follow the class's
FIRST_PRICE = 1000
LONGEST_START = 120  # seconds
Report = Callable[[str, int, int], object]

_GOODS = ("bicycle", "violin", "laptop", "sofa", "camera", "kayak", "telescope")
_TRAITS = ("is made in Norway", "comes in three colours", "is very light", "lasts for many years")


class Crowd(BaseModel):
    """What the visitors are to ask. They know the page, so they are a program of the app's: app.visitor."""

    port: int
    visitors: int
    numbers: Sequence[int]  # of the requests, dealt out in turn
    greedy: bool = False


class Visit(BaseModel):
    number: int
    texts: list[str]  # of the finished replies on the page
    first_words: float  # seconds from asking until every card has two words
    wait: float  # until the page is complete


@dataclass(frozen=True)
class ClassRun:
    visitors: int
    asked: int
    answered: int
    longest_wait: float  # seconds from asking to the finished page
    median_wait: float
    longest_first_words: float
    lone_click: float  # the median wait of a visitor who has the server to themselves
    with_own_price: int  # answers that state their own request's price
    with_anothers_price: int
    written_again: int  # answers that were then written again, alone and in another process
    differed: int
    megabytes_after: dict[int, float]  # the server's resident memory, by the number of requests answered
    peak_megabytes: float


def request(number: int, greedy: bool = False) -> Request:
    """Each has a price of its own, which gives away a reply that reaches the wrong visitor."""
    good, trait = _GOODS[number % len(_GOODS)], _TRAITS[number % len(_TRAITS)]
    turn = Turn(
        (f"How much is the {good}?",), (f"The {good} costs {FIRST_PRICE + number} dollars and {trait}.",)
    )
    if greedy:
        return Request(turn, (DEFAULT_STYLES[number % len(DEFAULT_STYLES)],), Controls(decoding="greedy"))
    return Request(turn)


def owners(texts: Sequence[str], asked: int) -> set[int]:
    """The numbers of the requests whose prices are stated."""
    return {int(price) - FIRST_PRICE for price in re.findall(r"\b\d{4}\b", " ".join(texts))} & set(
        range(asked)
    )


def run(visitors: int, clicks: int, requests: int, port: int, threads: int, report: Report) -> ClassRun:
    """Each visitor asks for default Compare clicks. Greedy ones follow, up to `requests` in all."""
    asked = visitors * clicks

    def crowd(stage: str, visitors: int, numbers: range, greedy: bool = False) -> list[Visit]:
        return _visits(
            Crowd(port=port, visitors=visitors, numbers=list(numbers), greedy=greedy), stage, report
        )

    with _server(port, threads) as pid, MemoryWatch(pid) as memory:
        _, *alone = crowd("The teacher, alone", 1, range(-1 - ALONE, 0))  # the first waits for the models
        visits = crowd("The class", visitors, range(asked))
        after = {sum(bool(visit.texts) for visit in visits): memory.now()}
        further = range(asked, requests)
        for part in range(min(READINGS, len(further))):
            greedy = crowd("Greedy requests", visitors, further[part::READINGS], True)
            after[max(after) + sum(bool(visit.texts) for visit in greedy)] = memory.now()

    from pipeline.api import Segue

    segue, again, differed = Segue(), visits[::AGAIN], 0
    for done, visit in enumerate(again, 1):
        differed += [reply.text for reply in segue.answer(request(visit.number))] != visit.texts
        report("Writing some again, alone", done, len(again))
    stated = {visit.number: owners(visit.texts, asked) for visit in visits}
    return ClassRun(
        visitors=visitors,
        asked=asked,
        answered=sum(len(visit.texts) == len(DEFAULT_STYLES) for visit in visits),
        longest_wait=max(visit.wait for visit in visits),
        median_wait=median(visit.wait for visit in visits),
        longest_first_words=max(visit.first_words for visit in visits),
        lone_click=median(visit.wait for visit in alone),
        with_own_price=sum(number in found for number, found in stated.items()),
        with_anothers_price=sum(bool(found - {number}) for number, found in stated.items()),
        written_again=len(again),
        differed=differed,
        megabytes_after=after,
        peak_megabytes=memory.peak,
    )


def _visits(crowd: Crowd, stage: str, report: Report) -> list[Visit]:
    command, visits = [sys.executable, "-m", "app.visitor", crowd.model_dump_json()], []
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            visits.append(Visit.model_validate_json(line))
            report(stage, len(visits), len(crowd.numbers))
    if process.returncode:
        raise SegueError("the server stopped answering; the visitors' error is above")
    return visits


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
