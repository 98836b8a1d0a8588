"""Processes give their memory back by ending when they are idle, and never while they work."""

import time
from multiprocessing import Pipe
from types import SimpleNamespace

from embeddings.jobs import job_main
from project import web_process
from tests.servers import wait_for


def test_a_grown_web_process_ends_once_its_last_request_has(monkeypatch):
    monkeypatch.setattr(web_process, "IDLE_SECONDS", 0.01)
    monkeypatch.setattr(web_process, "_GROWN_BYTES", -(2**40))
    worker, download = SimpleNamespace(alive=True), SimpleNamespace(path="/download")
    web_process.pre_request(worker, download)
    web_process.post_fork(None, worker)
    time.sleep(0.1)
    assert worker.alive
    web_process.post_request(worker, download)
    wait_for(lambda: not worker.alive)


def test_a_jobs_process_ends_if_no_job_comes(monkeypatch):
    monkeypatch.setattr(job_main, "IDLE_SECONDS", 0.01)
    monkeypatch.setattr(job_main.signal, "signal", lambda *_: None)
    ours, workers_end = Pipe()
    job_main.serve(ours, Pipe()[0], bool)
    assert not workers_end.poll()
