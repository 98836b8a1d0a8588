"""Real processes die, on both brokers."""

import signal

import pytest

from tests import data
from tests.portal import Visitor, wait_for


@pytest.fixture(scope="module")
def visitor(portal):
    visitor = Visitor(portal)
    visitor.corpus = visitor.add_text(data.topic_text(20_000))
    return visitor


@pytest.fixture
def training(portal, visitor):
    """Starts a run of a few seconds; afterwards, checks that it finished exactly once."""
    before = len(portal.rows("SELECT id FROM embeddings_vectorset"))
    visitor.submit(f"{visitor.corpus}train/", method="skipgram", dim=100, epochs=30, subsample=0)
    wait_for(lambda: portal.job("stage")[0] == "Training")
    yield
    wait_for(lambda: portal.job("status")[0] not in ("queued", "running"))
    assert portal.job("status, attempt") == ("done", 2)
    assert len(portal.rows("SELECT id FROM embeddings_vectorset")) == before + 1
    assert len(list((portal.folder / "vectors").iterdir())) == before + 1


def test_a_killed_child(portal, training):
    (child,) = portal.worker("long").children()
    child.kill()
    wait_for(lambda: portal.job("lost") == (1,))


def test_a_killed_worker(portal, training):
    portal.worker("long").kill()
    wait_for(lambda: portal.job("lost") == (1,))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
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


def test_short_work_does_not_wait_for_training(portal, visitor):
    job = visitor.submit(
        f"{visitor.corpus}train/", method="skipgram", dim=300, epochs=1000, subsample=0
    )
    wait_for(lambda: portal.job("status") == ("running",))
    visitor.add_text("read while the other trains")
    assert portal.job("status") == ("running",)
    visitor.submit(f"{job}cancel/")
    job_id = job.split("/")[-2].replace("-", "")
    wait_for(lambda: not list(portal.folder.glob(f"scratch/{job_id}-*")))
