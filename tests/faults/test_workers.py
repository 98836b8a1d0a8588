"""Real processes die, on both brokers. After each test, nothing is left that no row names."""

import shutil
import signal
import socket
import subprocess
import sys
import uuid

import pytest
import requests

from tests import data, servers
from tests.portal import PASSWORD, Portal, Visitor, kill_family, wait_for

RUN = {"method": "skipgram", "dim": 100, "epochs": 30, "subsample": 0, "threads": 1}


@pytest.fixture(scope="module")
def visitor(portal):
    visitor = Visitor(portal)
    visitor.corpus = visitor.add_text(data.topic_text(20_000))
    return visitor


@pytest.fixture(autouse=True)
def no_orphans(request):
    portal = request.getfixturevalue("portal") if "visitor" in request.fixturenames else None
    yield
    if portal:
        wait_for(lambda: not portal.orphans(), 30)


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
    """Starts a run of a few seconds. Afterwards it has finished once, from its checkpoint, with
    the very vectors and curve of a run that nothing disturbed."""
    before = len(portal.rows("SELECT id FROM embeddings_vectorset"))
    visitor.submit(f"{visitor.corpus}train/", **RUN)
    wait_for(lambda: portal.job("checkpoint")[0])
    yield
    assert portal.ended("status, attempt") == ("done", 2)
    records = portal.rows("SELECT training FROM embeddings_vectorset ORDER BY created")
    assert len(records) == before + 1
    assert "resumed_after_epoch" in str(records[-1])
    assert (rows_of_newest(portal), portal.job("curve")) == undisturbed


def test_a_killed_child(portal, training):
    (child,) = portal.worker("long").children()
    child.kill()
    wait_for(lambda: portal.job("lost") == (1,))


def test_a_killed_worker(portal, training):
    portal.worker("long").kill()
    wait_for(lambda: portal.job("lost") == (1,))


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
    assert stopped == (0, [])
    assert "Traceback" not in farewell
    assert job == ("queued", 0)
    assert (portal.folder / "secret-key").read_text() == secret
    visitor.close()
    assert "Train vectors" in visitor.get(visitor.corpus).text


def test_short_work_does_not_wait_for_training(portal, visitor, undisturbed):
    (id,) = portal.rows("SELECT id FROM embeddings_vectorset")[0]
    job = visitor.submit(f"{visitor.corpus}train/", **RUN | {"dim": 300, "epochs": 1000})
    wait_for(lambda: portal.job("status") == ("running",))
    url = f"{portal.url}/vector-sets/{uuid.UUID(str(id))}/projection/?method=tsne"
    assert visitor.get(url).status_code == 202
    wait_for(lambda: visitor.get(url).status_code == 200)
    assert portal.job("status") == ("running",)
    visitor.submit(f"{job}cancel/")


def test_a_message_delivered_many_times(portal, visitor):
    before = len(portal.rows("SELECT id FROM embeddings_vectorset"))
    with portal.another_worker():
        visitor.submit(f"{visitor.corpus}train/", **RUN)
        ring = "from project.celery import app\n"
        ring += "[app.send_task('firth.work', ['long'], queue='long') for _ in range(6)]"
        subprocess.run(
            [sys.executable, "-c", ring],
            env=portal.env | {"DJANGO_SETTINGS_MODULE": "project.settings"},
            cwd=data.ROOT,
            check=True,
        )
        assert portal.ended("status, attempt") == ("done", 1)
    assert len(portal.rows("SELECT id FROM embeddings_vectorset")) == before + 1


def test_the_disk_fills_up_while_saving(portal, visitor):
    before = portal.rows("SELECT id FROM embeddings_vectorset")
    visitor.submit(f"{visitor.corpus}train/", **RUN)
    wait_for(lambda: portal.job("stage") == ("Training",))
    # Every write to this device fails as it does on a full disk.
    (out,) = portal.folder.glob("scratch/*/out")
    (out / "rows.npy").symlink_to("/dev/full")
    status, error = portal.ended("status, error")
    assert (status, "disk is full" in error) == ("failed", True)
    assert portal.rows("SELECT id FROM embeddings_vectorset") == before


def test_the_corpus_is_deleted_mid_training(portal, visitor):
    before = portal.rows("SELECT id FROM embeddings_vectorset")
    corpus = visitor.add_text(data.topic_text(20_000))
    visitor.submit(f"{corpus}train/", **RUN | {"epochs": 1000})
    wait_for(lambda: portal.job("checkpoint")[0])
    visitor.submit(f"{corpus}delete/")
    assert portal.ended("status, error") == (
        "failed",
        "The corpus was deleted before training was done.",
    )
    assert portal.rows("SELECT id FROM embeddings_vectorset") == before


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
    assert visitor.get(f"{portal.url}/healthz").ok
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


@pytest.mark.parametrize("broker", ["embedded", "redis"])
def test_the_broker_comes_back_empty(tmp_path, broker):
    redis = servers.OwnRedis(tmp_path)
    redis.start()
    portal = Portal(
        tmp_path, REDIS_URL=redis.url if broker == "redis" else "", FIRTH_JOB_STALE_SECONDS="5"
    )
    try:
        with portal.running():
            visitor = Visitor(portal)
            corpus = visitor.add_text(data.topic_text(20_000))
            for seed in (1, 2):
                visitor.submit(f"{corpus}train/", **RUN, seed=seed)
            wait_for(lambda: portal.rows("SELECT id FROM embeddings_job WHERE stage = 'Training'"))
            redis.kill()
            shutil.rmtree(portal.folder / "broker", ignore_errors=True)
            health = visitor.get(f"{portal.url}/healthz")
            assert health.json()["broker"] == health.ok == (broker == "embedded")
            # With the broker away, this job's message is lost. The worker for it is idle.
            lost = visitor.submit(f"{portal.url}/corpora/new/", text="read me later")
            redis.start()
            wait_for(lambda: "Train vectors" in visitor.get(lost).text)
            portal.ended("status")
            assert portal.rows("SELECT status, attempt FROM embeddings_job") == [("done", 1)] * 4
            wait_for(lambda: not portal.orphans())
    finally:
        redis.kill()
