import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from pipeline import Controls, Request, SegueError, Turn
from pipeline.generator import checkpoints
from pipeline.knowledge.findings import Document, Passage
from pipeline.pretrained import hub
from pipeline.serving import service as module
from pipeline.serving.service import CACHE_UNIT, Busy, Service


def request(text, **controls):
    return Request(Turn(knowledge=(text,)), controls=Controls(**controls))


@pytest.fixture
def echo(echo):
    echo.go.clear()
    yield echo
    echo.go.set()


def final(stream):
    return list(stream)[-1]


def test_a_visitor_sees_the_place_fall_then_drafts_then_the_reply(echo):
    service = Service(lambda: echo)
    first, second, third = (service.stream(request(text)) for text in ("one", "two", "three"))
    assert next(update for update in first if update.replies).replies[0].draft
    assert [next(stream).place for stream in (first, second, third)] == [0, 1, 2]
    second.close()
    assert next(third).place == 1
    echo.go.set()
    last = final(third)
    assert (last.finished, last.cached, last.replies[0].text) == (True, False, "three")
    assert final(first).replies[0].text == "one"


def test_a_full_queue_says_busy_but_still_takes_a_request_that_is_in_it(echo):
    service = Service(lambda: echo, capacity=2)
    streams = [service.stream(request(text)) for text in ("one", "two", "two")]
    assert next(update for update in streams[0] if update.replies)
    assert [next(stream).place for stream in streams[1:]] == [1, 1]
    with pytest.raises(Busy, match="busy"):
        service.answer(request("three"))
    echo.go.set()
    assert [final(stream).replies[0].text for stream in streams] == ["one", "two", "two"]
    assert service.answer(request("three"))[0].text == "three"
    assert echo.completed == ["one", "two", "three"]


def test_abandoned_requests_stop_or_never_start(echo):
    service = Service(lambda: echo)
    running, waiting = service.stream(request("running")), service.stream(request("waiting"))
    assert next(update for update in running if update.replies) and next(waiting)
    assert echo.started.get_nowait() == "running"
    del running, waiting
    echo.go.set()
    service.answer(request("next"))
    assert echo.started.get_nowait() == "next"
    assert echo.completed == ["next"]


def test_a_shared_request_goes_on_while_anyone_wants_it(echo):
    service = Service(lambda: echo)
    leaves, stays = service.stream(request("same")), service.stream(request("same"))
    next(leaves), next(stays)
    leaves.close()
    echo.go.set()
    assert final(stays).replies[0].text == "same"


def test_a_request_asked_again_just_after_it_was_abandoned_is_answered(echo):
    service = Service(lambda: echo)
    left = service.stream(request("same"))
    next(left), echo.started.get(timeout=30)
    left.close()
    again = service.stream(request("same"))
    next(again)
    echo.go.set()
    assert final(again).replies[0].text == "same"


def test_the_cache_serves_only_equal_requests_and_drops_the_least_recent(echo):
    echo.go.set()
    service = Service(lambda: echo, cache_size=2)
    asked = [request("a"), request("a"), request("a", seed=1), request("a"), request("b"), request("a")]
    assert [final(service.stream(r)).cached for r in asked] == [False, True, False, True, False, True]
    assert not final(service.stream(request("a", seed=1))).cached
    too_long = request("x" * 2 * CACHE_UNIT)
    in_a_file = replace(request("a"), documents=(Document("faq", (Passage("x" * 2 * CACHE_UNIT),)),))
    assert not any(final(service.stream(asked)).cached for asked in (too_long, in_a_file) * 2)


def test_teaching_empties_the_cache(echo):
    echo.go.set()
    service = Service(lambda: echo)
    for lesson in range(2):
        service.answer(request("a"))
        assert final(service.stream(request("a"))).cached
        weights = {"lesson": torch.tensor(lesson)}
        checkpoints.write(checkpoints.user_root(), "style", "mine", weights, {}, hub.BART)
        assert not final(service.stream(request("a"))).cached


@pytest.mark.parametrize(("text", "message"), [("refused", "will not do"), ("bug", "unexpected KeyError")])
def test_a_failure_reaches_its_own_visitor_and_the_queue_goes_on(echo, text, message):
    echo.go.set()
    service = Service(lambda: echo)
    with pytest.raises(SegueError, match=message):
        service.answer(request(text))
    assert service.answer(request("fine"))[0].text == "fine"


def test_a_hundred_visitors_at_once_share_one_load_and_each_gets_their_own_text(echo):
    loads = []
    service = Service(lambda: loads.append(1) or echo)
    texts = [f"fact {number}" for number in range(100)]
    streams = [service.stream(request(text)) for text in texts]
    with ThreadPoolExecutor(100) as pool:
        assert not any(update.finished for update in pool.map(next, streams))
        echo.go.set()
        assert [update.replies[0].text for update in pool.map(final, streams)] == texts
    assert loads == [1]


def test_a_waiting_visitor_keeps_hearing_and_is_told_of_a_shutdown(echo, monkeypatch):
    monkeypatch.setattr(module, "HEARTBEAT", 0.001)
    service = Service(lambda: echo)
    service.warm_up(request("first"))
    assert echo.paused.wait(30)
    waiting = service.stream(request("second"))
    assert [next(waiting).place for _ in range(5)] == [1] * 5
    closing = threading.Thread(target=service.close)
    closing.start()
    with pytest.raises(SegueError, match="shutting down"):
        final(waiting)
    echo.go.set()
    closing.join()


def test_making_a_service_imports_no_model_library():
    code = "import sys, pipeline.serving.service as s; s.Service(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
