"""Jobs that never report progress can be stopped, and hold up no quick job, on both brokers."""

import uuid
from contextlib import nullcontext

import pytest

from tests import data, servers
from tests.faults import stubborn
from tests.portal import Portal, Visitor, is_alive, workers_of
from tests.servers import wait_for


@pytest.fixture(
    scope="module", params=["embedded", pytest.param("postgres-redis", marks=pytest.mark.accept)]
)
def portal(request, tmp_path_factory):
    with servers.database() if request.param != "embedded" else nullcontext({}) as env:
        if env:
            env |= servers.broker()
        env |= {"CELERY_LOADER": f"{stubborn.__name__}:Loader", "PYTHONPATH": str(data.ROOT)}
        env |= {"FIRTH_LONG_WORKERS": "0", "FIRTH_SHORT_WORKERS": "2"}
        with Portal(tmp_path_factory.mktemp("portal"), **env).running() as started:
            yield started


@pytest.fixture(scope="module")
def visitors(portal):
    return with_vectors(portal), with_vectors(portal)


def with_vectors(portal):
    visitor = Visitor(portal)
    rows = "".join(f"w{n} {n} {n % 3} {n % 5} 1\n" for n in range(5000))
    visitor.submit(f"{portal.url}/vector-sets/import/", {"files": ("v.txt", rows)})
    portal.wait_until_idle()
    (id,) = portal.rows("SELECT id FROM embeddings_vectorset ORDER BY created")[-1]
    visitor.maps = f"{portal.url}/vector-sets/{uuid.UUID(str(id))}/projection/?method=umap"
    return visitor


def analyses(portal, columns, where="TRUE"):
    query = f"SELECT {columns} FROM embeddings_job WHERE kind = 'analyze' AND {where}"
    return portal.rows(f"{query} ORDER BY created")


def stuck(portal):
    rows = analyses(portal, "id", f"status = 'running' AND stage = '{stubborn.STAGE}'")
    return [uuid.UUID(str(id)) for (id,) in rows]


def test_slow_analyses_fill_their_room_in_the_short_lane(portal, visitors):
    visitor, other = visitors
    for member, words in ((visitor, 4000), (visitor, 4001), (other, 4002)):
        assert member.get(f"{member.maps}&words={words}").status_code == 202
    first, second = wait_for(lambda: len(ids := stuck(portal)) == 2 and ids)

    # A reading passes all three. One member's second analysis leaves the room to the other member.
    visitor.add_text("a quick reading")
    assert analyses(portal, "status") == [("running",), ("queued",), ("running",)]

    # Cancelling one frees its worker and removes its files. The other goes on, with a heartbeat.
    assert f"scratch/{first.hex}-1" in portal.orphans()
    beat = analyses(portal, "heartbeat")[2]
    visitor.submit(f"{portal.url}/jobs/{first}/cancel/")
    wait_for(lambda: len(ids := stuck(portal)) == 2 and ids[0] != first and ids[1] == second)
    assert f"scratch/{first.hex}-1" not in portal.orphans()
    assert sum(key.startswith("vectors/") for key in portal.orphans()) == 2
    wait_for(lambda: analyses(portal, "heartbeat")[2] != beat)
    assert analyses(portal, "status, attempt, lost") == [
        ("cancelled", 1, 0),
        ("running", 1, 0),
        ("running", 1, 0),
    ]

    # A job's process that dies is replaced, and this does count as a lost attempt.
    pool = workers_of(portal.worker("short"))
    for process in [each for parent in pool for each in workers_of(parent)]:
        process.kill()
    wait_for(lambda: analyses(portal, "attempt, lost") == [(1, 0), (2, 1), (2, 1)])
    wait_for(lambda: len(stuck(portal)) == 2)
    assert all(map(is_alive, pool))

    # A quick analysis starts beside them.
    assert visitor.get(f"{visitor.maps}&words=10").status_code == 202
    wait_for(lambda: len(stuck(portal)) == 3)

    # Stopping the portal hands them all back.
    assert portal.stop() == 0
    handed_back = [("queued", 1), ("queued", 1), ("queued", 0)]
    assert analyses(portal, "status, lost") == [("cancelled", 0), *handed_back]
    assert not portal.orphans()
    assert "Traceback" not in portal.log.read_text()
