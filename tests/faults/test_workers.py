"""Real processes die, on both brokers. After each test, every stored folder has its row."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager

import pytest
import requests

from tests import data, servers
from tests.portal import (
    ON_SERVERS_IN_ACCEPT,
    PASSWORD,
    QUICK_CHORES,
    Visitor,
    kill_family,
    started,
    wait_for,
    workers_of,
)

RUN = {"method": "skipgram", "dim": 100, "epochs": 6, "subsample": 0, "threads": 1}


@pytest.fixture(scope="module", params=["embedded", "postgres-redis"])
def portal(request, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("portal"), **QUICK_CHORES) as portal:
        yield portal


@pytest.fixture(scope="module")
def visitor(portal):
    visitor = Visitor(portal)
    visitor.corpus = visitor.add_text(data.topic_text())
    return visitor


@pytest.fixture(autouse=True)
def no_orphans(request):
    portal = request.getfixturevalue("portal") if "visitor" in request.fixturenames else None
    yield
    if portal:
        wait_for(lambda: not portal.orphans())


def rows_of_newest(portal):
    ((folder,),) = portal.rows(
        "SELECT folder FROM embeddings_vectorset ORDER BY created DESC LIMIT 1"
    )
    return (portal.folder / folder / "rows.npy").read_bytes()


@pytest.fixture(scope="module")
def undisturbed(portal, visitor):
    visitor.submit(f"{visitor.corpus}train/", **RUN)
    assert portal.ended("status, attempt") == ("done", 1)
    return rows_of_newest(portal), portal.job("curve")


@pytest.fixture
def training(portal, visitor, undisturbed):
    """Holds a run halfway while the test disturbs it. Afterwards the run must finish once, from
    its checkpoint, with the same vectors and curve as a run that nothing disturbed."""
    before = len(portal.rows("SELECT id FROM embeddings_vectorset"))
    with portal.holding_training():
        visitor.submit(f"{visitor.corpus}train/", **RUN)
        portal.wait_until_held()
        yield
    assert portal.ended("status, attempt") == ("done", 2)
    records = portal.rows("SELECT training FROM embeddings_vectorset ORDER BY created")
    assert len(records) == before + 1
    assert "resumed_after_epoch" in str(records[-1])
    assert (rows_of_newest(portal), portal.job("curve")) == undisturbed


@pytest.mark.parametrize("victim", ["child", "worker"])
def test_a_killed_process(portal, training, victim):
    worker = portal.worker("long")
    (child,) = workers_of(worker)
    (child if victim == "child" else worker).kill()
    # This portal never gives up on a heartbeat by itself, so the death must be seen directly.
    wait_for(lambda: portal.job("lost") == (1,))


@ON_SERVERS_IN_ACCEPT
@pytest.mark.parametrize(
    "how",
    [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.accept)],
    ids=["SIGTERM", "Ctrl-C"],
)
def test_stopping_hands_the_job_back_and_leaves_no_process(portal, visitor, training, how):
    secret = (portal.folder / "secret-key").read_text()
    logged = len(portal.log.read_text())
    stopped, farewell, job = (
        portal.stop(how),
        portal.log.read_text()[logged:],
        portal.job("status, lost"),
    )
    portal.start()
    assert stopped == 0
    assert "Traceback" not in farewell
    assert job == ("queued", 0)
    assert (portal.folder / "secret-key").read_text() == secret
    visitor.close()
    assert "Train vectors" in visitor.get(visitor.corpus).text


@ON_SERVERS_IN_ACCEPT
def test_short_work_does_not_wait_for_training(portal, visitor, undisturbed):
    (id,) = portal.rows("SELECT id FROM embeddings_vectorset")[0]
    url = f"{portal.url}/vector-sets/{uuid.UUID(str(id))}/projection/?method=tsne"
    with portal.holding_training():
        job = visitor.submit(f"{visitor.corpus}train/", **RUN)
        portal.wait_until_held()
        assert visitor.get(url).status_code == 202
        wait_for(lambda: visitor.get(url).status_code == 200)
        assert portal.job("status") == ("running",)
        visitor.submit(f"{job}cancel/")


@ON_SERVERS_IN_ACCEPT
def test_a_message_delivered_many_times(portal, visitor):
    other = Visitor(portal)
    other_corpus = other.add_text(data.topic_text(50))
    before = len(portal.rows("SELECT id FROM embeddings_vectorset"))
    with portal.another_worker():
        with portal.holding_training():
            visitor.submit(f"{visitor.corpus}train/", **RUN)
            portal.wait_until_held()
            ring = "from project.celery import app\n"
            ring += "[app.send_task('firth.work', ['long'], queue='long') for _ in range(6)]"
            subprocess.run(
                [sys.executable, "-c", ring],
                env=portal.env | {"DJANGO_SETTINGS_MODULE": "project.settings"},
                cwd=data.ROOT,
                check=True,
            )
            # When this later job is done, the free worker has had its chance to take the held one.
            other.submit(f"{other_corpus}train/", method="ppmi")
            wait_for(lambda: portal.job("status") == ("done",))
        portal.wait_until_idle()
    newest = "SELECT status, attempt FROM embeddings_job ORDER BY created DESC LIMIT 2"
    assert portal.rows(newest) == [("done", 1)] * 2
    assert len(portal.rows("SELECT id FROM embeddings_vectorset")) == before + 2


@ON_SERVERS_IN_ACCEPT
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_the_disk_fills_up_while_saving(portal, visitor):
    before = portal.rows("SELECT id FROM embeddings_vectorset")
    with portal.holding_training():
        visitor.submit(f"{visitor.corpus}train/", **RUN)
        portal.wait_until_held()
        # Every write to this device fails as it does on a full disk.
        (out,) = portal.folder.glob("scratch/*/out")
        (out / "rows.npy").symlink_to("/dev/full")
    status, error = portal.ended("status, error")
    assert (status, "disk is full" in error) == ("failed", True)
    assert portal.rows("SELECT id FROM embeddings_vectorset") == before


def test_the_corpus_is_deleted_mid_training(portal, visitor):
    before = portal.rows("SELECT id FROM embeddings_vectorset")
    corpus = visitor.add_text(data.topic_text())
    with portal.holding_training():
        visitor.submit(f"{corpus}train/", **RUN)
        portal.wait_until_held()
        visitor.submit(f"{corpus}delete/")
        assert portal.ended("status, error") == (
            "failed",
            "The corpus was deleted before training was done.",
        )
    assert portal.rows("SELECT id FROM embeddings_vectorset") == before


@ON_SERVERS_IN_ACCEPT
def test_the_web_server_is_killed_during_an_upload(portal, visitor):
    before = portal.rows("SELECT id FROM embeddings_upload")
    fields = {"csrfmiddlewaretoken": visitor.cookies["firth_csrf"]}
    request = visitor.prepare_request(
        requests.Request(
            "POST",
            f"{portal.url}/corpora/new/",
            data=fields,
            files={"files": ("t.txt", "word " * 10**6)},
        )
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", int(portal.port))) as connection:
        connection.sendall(
            f"POST /corpora/new/ HTTP/1.1\r\nHost: localhost\r\n{head}\r\n".encode()
            + request.body[: 2 * 10**6]
        )
        wait_for(lambda: any(file.stat().st_size for file in portal.folder.glob("scratch/*/1")))
        kill_family(portal.child("gunicorn"))
    visitor.close()
    wait_for(lambda: visitor.get(f"{portal.url}/healthz").ok)
    assert portal.rows("SELECT id FROM embeddings_upload") == before


def test_an_account_is_deleted_while_its_jobs_finish(portal, visitor):
    leaver = Visitor(portal)
    corpus = leaver.add_text(data.topic_text(50))
    for _ in range(3):
        leaver.submit(
            f"{corpus}train/", method="counts", sweep="window", sweep_values="1 2 3 4 5 6 7 8 9"
        )
    wait_for(
        lambda: portal.rows(
            "SELECT id FROM embeddings_job WHERE method = 'counts' AND status = 'done'"
        )
    )
    leaver.submit(f"{portal.url}/account/delete/", password=PASSWORD)
    assert not portal.rows("SELECT id FROM embeddings_job WHERE method = 'counts'")
    assert "deadlock" not in portal.log.read_text()


@ON_SERVERS_IN_ACCEPT
def test_services_have_groups_of_their_own_and_the_usual_priority(portal):
    services = [portal.child("gunicorn"), portal.worker("short"), portal.worker("long")]
    assert all(os.getpgid(each.pid) == each.pid for each in services)
    assert {each.nice() for each in services} == {os.nice(0)}


@ON_SERVERS_IN_ACCEPT
def test_a_terminal_cannot_stop_a_worker_that_writes_to_it(portal):
    os.killpg(portal.worker("short").pid, signal.SIGTTOU)
    visitor = Visitor(portal)
    assert "Train vectors" in visitor.get(visitor.add_text(data.topic_text())).text


@contextmanager
def losing_the_broker(portal, visitor, corpus):
    """Holds one run, with another queued, while the block takes the broker away and gives it back.
    Afterwards each job must have run once."""
    before = len(portal.rows("SELECT id FROM embeddings_job"))
    with portal.holding_training():
        for seed in (1, 2):
            visitor.submit(f"{corpus}train/", **RUN, seed=seed)
        portal.wait_until_held()
        yield
    portal.wait_until_idle()
    jobs = portal.rows("SELECT status, attempt FROM embeddings_job ORDER BY created")
    assert jobs[before:] == [("done", 1)] * 3
    wait_for(lambda: not portal.orphans())


@pytest.mark.parametrize("portal", ["embedded"], indirect=True)
def test_the_brokers_folder_is_deleted(portal, visitor):
    with losing_the_broker(portal, visitor, visitor.corpus):
        shutil.rmtree(portal.folder / "broker", ignore_errors=True)
        wait_for(lambda: visitor.get(f"{portal.url}/healthz").ok)
        visitor.add_text("read me later")


@pytest.fixture
def redis(tmp_path):
    server = servers.OwnRedis(tmp_path)
    server.start()
    yield server
    server.kill()


@pytest.mark.accept
def test_redis_comes_back_empty(tmp_path, redis):
    with started("embedded", tmp_path, REDIS_URL=redis.url, **QUICK_CHORES) as portal:
        visitor = Visitor(portal)
        with losing_the_broker(portal, visitor, visitor.add_text(data.topic_text())):
            redis.kill()
            health = visitor.get(f"{portal.url}/healthz")
            assert (health.json()["broker"], health.ok) == (False, False)
            # While Redis is away this job's message is lost, and the worker for it stays idle.
            lost = visitor.submit(f"{portal.url}/corpora/new/", text="read me later")
            redis.start()
            wait_for(lambda: "Train vectors" in visitor.get(lost).text)
