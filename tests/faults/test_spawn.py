"""Processes that are spawned, as on macOS, and that no kernel kills when their parent dies."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests import data
from tests.portal import QUICK_CHORES, SPAWN, SteeredPortal, Visitor, is_alive, workers_of
from tests.servers import wait_for


@pytest.mark.accept
def test_ctrl_c_is_no_death_and_no_process_outlives_its_parent(tmp_path):
    portal = SteeredPortal(tmp_path, **QUICK_CHORES, **{SPAWN: "1"})
    portal.env |= {"FIRTH_LONG_WORKERS": "1", "FIRTH_SHORT_WORKERS": "1"}
    with portal.running(), portal.holding_training():
        visitor = Visitor(portal)
        corpus = visitor.add_text(data.topic_text())
        visitor.submit(f"{corpus}train/", method="skipgram", dim=100, epochs=6, threads=1)
        portal.wait_until_held()
        assert portal.stop(signal.SIGINT) == 0
        assert portal.job("status, attempt, lost") == ("queued", 1, 0)
        assert "Traceback" not in portal.log.read_text()

        portal.start()
        portal.wait_until_held()
        (pool_process,) = workers_of(portal.worker("long"))
        (job_process,) = workers_of(pool_process)
        assert "spawn_main" in str(job_process.cmdline())
        # While it is frozen, nothing in the process itself can notice that its parent has gone.
        job_process.suspend()
        pool_process.kill()
        wait_for(lambda: not is_alive(job_process))

        family = psutil.Process(portal.process.pid).children(recursive=True)
        portal.process.kill()
        wait_for(lambda: not any(map(is_alive, family)))


@pytest.mark.accept
def test_every_other_fault_test_passes_under_spawn():
    # The tests of wheels and of torch's build start no portal.
    ignored = (
        f"--ignore=tests/faults/test_{name}.py" for name in ("spawn", "wheels", "torch_build")
    )
    others = ["tests/faults", *ignored, "-m", "portal"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--numprocesses=2", *others],
        cwd=data.ROOT,
        env=os.environ | {SPAWN: "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-5000:]
