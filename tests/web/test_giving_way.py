"""A slow job pauses while pages crowd each other, but never for good. The clock here is made up."""

from types import SimpleNamespace

import pytest

from embeddings import storage
from embeddings.jobs import giving_way
from embeddings.views.common import middleware


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(giving_way, "time", clock)
    return clock


def seconds_for_one_of_work(clock):
    pauses, began = giving_way.Pauses(), clock.now
    for _ in range(100):
        clock.sleep(0.01)
        pauses.give_way()
    return clock.now - began


@pytest.fixture
def another_request():
    storage.path("scratch").mkdir(exist_ok=True)
    with giving_way.serving():
        yield


def test_a_job_goes_on_beside_one_request(clock, another_request):
    assert seconds_for_one_of_work(clock) == pytest.approx(1)


def test_a_job_keeps_a_quarter_of_the_time_beside_two_requests(clock, rf, another_request):
    during = middleware.ahead_of_jobs(lambda request: seconds_for_one_of_work(clock))
    assert during(rf.get("/")) == pytest.approx(4, abs=0.01)
    assert during(rf.post("/", {"files": "an upload"})) == pytest.approx(1)
    assert seconds_for_one_of_work(clock) == pytest.approx(1)


def test_a_request_that_waits_for_a_job_holds_none_up(clock, rf, another_request):
    def view(request):
        giving_way.let_jobs_go_on()
        return seconds_for_one_of_work(clock)

    assert middleware.ahead_of_jobs(view)(rf.get("/")) == pytest.approx(1)


def test_a_page_is_served_although_the_lock_cannot_be_made(client, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "gone"
    assert client.get("/sign-in/").status_code == 200
