import math
import sqlite3
import threading
from dataclasses import replace

import pytest

from pipeline.errors import SegueError
from pipeline.inspection.results import Origin, Segmented
from pipeline.knowledge.findings import Checked, Support
from pipeline.serving.inspections.library import VISITORS_DAYS, Library
from pipeline.serving.inspections.store import Heading, Store
from pipeline.turns import Segment, Turn

EXTRA = {"big": 12345678901234567890, "far": math.inf, "none": None, "tags": ["é", 1.0]}
TURNS = [Turn(("Hi",), ("Cats purr.",), f"Secret number {n} 🎉", str(n), EXTRA) for n in range(5)]
CHECKED = Checked((Support("supported", 0.8, "Cats purr."),), 0.8)
FILE = Heading("a.csv", problems=("row 7",), warnings=("odd",))


class Reader:
    """Gives each response one segment, of the module that the weights name. It waits at row `pause`."""

    def __init__(self, pause=None):
        self.asked, self.pause, self.reached, self.gate = [], pause, threading.Event(), threading.Event()

    def read(self, items, weights=None):
        for item in items:
            if isinstance(item, Turn):
                segments = (Segment(0, len(item.response), next(iter(weights or ["plain"]))),)
                item = Segmented(item, segments, segments, 0.5, origin=Origin("1", "abc"))
            if item.turn.id == self.pause:
                self.reached.set()
                self.gate.wait()
            self.asked.append(item.turn.id)
            yield item.with_check(CHECKED)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.sqlite"


def finish(inspection, reader=None):
    inspection.run(reader or Reader())
    assert inspection.job.wait(30) and inspection.done == inspection.total
    return inspection


def paused(inspection, row):
    inspection.run(reader := Reader(row))
    assert reader.reached.wait(30)
    return reader


def test_results_corrections_and_the_name_outlast_the_server(path):
    first = finish(Library(Store(path)).add(FILE, TURNS, visitor=False))
    first.correct(1, first.results()[1].with_boundary_toggled(7).with_verdict(0, "contradicted"))
    first.rename("Pilot")
    library = Library(Store(path))
    again = library.get(first.id)
    assert again.results() == first.results() and again.results()[1].faithfulness == 0
    assert again.heading == replace(FILE, name="Pilot") and not again.interrupted
    assert [(e.id, e.total, e.due, e.corrected) for e in library.store.entries()] == [(first.id, 5, 0, 1)]


def test_a_killed_job_goes_on_where_it_stopped(path):
    first = Library(Store(path)).add(FILE, TURNS, visitor=False)
    stuck = paused(first, "2")
    again = Library(Store(path)).get(first.id)
    assert again.interrupted and list(again.results()) == [0, 1]
    finish(again, reader := Reader())
    assert reader.asked == ["2", "3", "4"] and [r.turn for r in again.results().values()] == TURNS
    stuck.gate.set()


def test_a_cancelled_job_waits_to_be_continued(path):
    first = Library(Store(path)).add(FILE, TURNS, visitor=False)
    reader = paused(first, "1")
    first.stop()
    reader.gate.set()
    assert first.job.wait(30) and first.done == 2
    again = Library(Store(path)).get(first.id)
    assert not again.interrupted and finish(again).id == first.id


def test_no_number_of_other_jobs_or_days_takes_the_hosts_away(path):
    now = [0.0]
    library = Library(Store(path, lambda: now[0]))
    job = finish(library.add(FILE, TURNS, visitor=False)).id
    for _ in range(40):
        finish(library.add(FILE, TURNS[:1], visitor=False))
    now[0] = 1e9
    assert len(library.get(job).results()) == 5 and library.get(job) is library.get(job)


def test_a_visitors_job_is_not_listed_and_is_erased_when_it_expires(path):
    now = [0.0]
    library = Library(Store(path, lambda: now[0]))
    inspection = finish(library.add(FILE, TURNS, visitor=True))
    assert inspection.expires == VISITORS_DAYS * 86400 and library.store.entries() == []
    assert library.get(inspection.id[:-1]) is None and library.get("%") is None

    def on_disk():
        return any(b"Secret" in file.read_bytes() for file in path.parent.iterdir())

    now[0] = inspection.expires - 1
    assert library.get(inspection.id) is inspection and on_disk()
    now[0] += 1
    assert library.get(inspection.id) is None and not on_disk()


def test_deleting_a_job_stops_it_and_leaves_the_others(path):
    library = Library(Store(path))
    doomed, other = (library.add(FILE, TURNS, visitor=False) for _ in range(2))
    reader = paused(doomed, "1")
    library.delete(doomed.id)
    reader.gate.set()
    assert doomed.job.wait(30) and doomed.job.progress().state == "cancelled"
    assert library.get(doomed.id) is None and [e.id for e in library.store.entries()] == [other.id]


def test_reading_again_touches_no_row_corrected_before_or_meanwhile(path):
    inspection = finish(Library(Store(path)).add(FILE, TURNS, visitor=False))
    inspection.correct(0, before := inspection.results()[0].with_module(0, "context"))
    inspection.read_again(reader := Reader("2"), {"positive": 1.0})
    assert reader.reached.wait(30) and len(inspection.results()) == 5
    inspection.correct(2, meanwhile := inspection.results()[2].with_verdict(0, "no claim"))
    reader.gate.set()
    assert inspection.job.wait(30)
    again = Library(Store(path)).get(inspection.id)
    results = again.results()
    assert (results[0], results[2], again.heading.weights) == (before, meanwhile, {"positive": 1.0})
    assert [results[row].segments[0].module for row in (1, 3, 4)] == ["positive"] * 3


def test_an_export_without_verdicts_shows_at_once_and_is_then_checked(path):
    segments = (Segment(0, len(TURNS[0].response), "negative"),)
    inspection = Library(Store(path)).add(FILE, [old := Segmented(TURNS[0], segments, segments, 1)], False)
    assert inspection.results() == {0: old}
    assert finish(inspection).results() == {0: old.with_check(CHECKED)}


def test_a_correction_that_cannot_be_kept_says_so_and_is_not_shown(path):
    inspection = finish(Library(Store(path)).add(FILE, TURNS, visitor=False))
    with sqlite3.connect(path) as db:
        db.execute("CREATE TRIGGER t BEFORE UPDATE ON responses BEGIN SELECT RAISE(FAIL, 'disk full'); END")
    with pytest.raises(SegueError, match="cannot be kept.*disk full"):
        inspection.correct(0, inspection.results()[0].with_module(0, "context"))
    assert not inspection.results()[0].corrected


def test_a_newer_or_damaged_store_is_refused_and_left_as_it_is(path):
    sqlite3.connect(path).execute("PRAGMA user_version = 2").connection.close()
    for content, cause in ((path.read_bytes(), "upgrade Segue"), (b"no database" * 99, "not a database")):
        path.write_bytes(content)
        with pytest.raises(SegueError, match=cause):
            Store(path)
        assert path.read_bytes() == content
