from threading import Event

from pipeline.runtime.errands import Errands


def test_an_errand_runs_once_and_one_that_is_taken_back_in_time_never():
    begun, go, done = Event(), Event(), []

    def work(key):
        begun.set()
        assert go.wait(30)
        done.append(key)
        return key.upper()

    errands = Errands(work)
    errands.send("abab")
    assert begun.wait(30)
    under_way = errands.take_back("abba?")
    go.set()
    assert {key: errand.result(30) for key, errand in under_way.items()} == {"a": "A"}
    errands._thread.shutdown()
    errands.send("c")
    assert done == ["a"]
