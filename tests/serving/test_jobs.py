import threading

import pytest

from pipeline.errors import SegueError
from pipeline.serving.jobs import Jobs


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def paused(jobs, before=lambda job: None):
    """A job that has done `before` and waits for its gate to open, then reports once more."""
    reached, gate = threading.Event(), threading.Event()

    def work(job):
        before(job)
        reached.set()
        gate.wait()
        job.advance(results=["late"])
        job.advance(results=["last"])

    job = jobs.submit(work, total=10)
    assert reached.wait(30)
    return job, gate


def finished(jobs, work=lambda job: None):
    job = jobs.submit(work)
    assert job.wait(30)
    return job


def test_a_running_job_shows_partial_results_and_the_time_left():
    clock = Clock()

    def two_steps_in_six_seconds(job):
        clock.now = 6
        job.advance(2, results="ab")

    job, gate = paused(Jobs(clock=clock), two_steps_in_six_seconds)
    progress = job.progress()
    assert (progress.state, progress.fraction, progress.seconds_left) == ("running", 0.2, 24)
    assert job.results() == ["a", "b"]
    gate.set()
    assert job.wait(30) and job.progress().state == "done"


def test_a_stage_has_its_own_count_and_pace():
    job, gate = paused(Jobs(), lambda job: (job.advance(5), job.begin("Training", 3)))
    progress = job.progress()
    assert (progress.stage, progress.done, progress.total, progress.seconds_left) == ("Training", 0, 3, None)
    gate.set()


def test_cancel_stops_at_the_next_report_and_keeps_what_was_done():
    job, gate = paused(Jobs())
    job.cancel()
    gate.set()
    assert job.wait(30)
    assert (job.progress().state, job.results()) == ("cancelled", ["late"])


def test_a_job_cancelled_while_waiting_never_runs():
    jobs, ran = Jobs(workers=1), []
    _, gate = paused(jobs)
    second = jobs.submit(ran.append)
    assert second.progress().state == "waiting"
    second.cancel()
    assert second.progress().state == "cancelled"
    gate.set()
    finished(jobs)
    assert not ran


@pytest.mark.parametrize(("error", "told"), [(SegueError("no rows"), "no rows"), (KeyError("x"), "KeyError")])
def test_a_failure_is_reported_and_loses_nothing(error, told):
    def work(job):
        job.advance(results=[1])
        raise error

    job = finished(Jobs(), work)
    assert job.progress().state == "failed" and told in job.progress().error
    assert job.results() == [1]


def test_a_job_is_found_by_its_id_alone_until_it_is_discarded():
    jobs = Jobs()
    job = finished(jobs)
    assert len(job.id) >= 22 and jobs.get(job.id) is job
    assert jobs.get("") is None and jobs.get(job.id[:-1]) is None
    jobs.discard(job.id)
    assert jobs.get(job.id) is None


def test_a_job_lives_while_it_is_asked_for():
    clock = Clock()
    jobs = Jobs(max_age=10, clock=clock)
    watched, left = finished(jobs), finished(jobs)
    clock.now = 8
    jobs.get(watched.id)
    clock.now = 16
    assert jobs.get(watched.id) is watched and jobs.get(left.id) is None


def test_when_full_finished_jobs_make_room_and_running_ones_do_not():
    jobs = Jobs(capacity=2)
    old = finished(jobs)
    (first, gate), (_, other_gate) = paused(jobs), paused(jobs)
    assert jobs.get(old.id) is None and jobs.get(first.id) is first
    with pytest.raises(SegueError, match="under way"):
        jobs.submit(lambda job: None)
    gate.set()
    other_gate.set()
