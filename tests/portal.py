"""A real portal, in real processes, for the browser and fault tests."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing, contextmanager, nullcontext, suppress

import psutil
import psycopg
import pytest
import requests

from embeddings.jobs import tether
from tests import data, servers, steering
from tests.servers import PATIENCE_SECONDS, wait_for

PASSWORD = "a-long-test-password"
# The sweeper and the janitor come round within seconds, and every epoch leaves a checkpoint.
QUICK_CHORES = {"FIRTH_JOB_STALE_SECONDS": "5", "FIRTH_CHECKPOINT_SECONDS": "0"}
# With this variable set, a portal starts its processes as macOS does.
SPAWN = "FIRTH_TEST_SPAWN"


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def arguments_of(process):
    """Empty once the process has ended, which it may do at any moment."""
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def workers_of(process):
    """Its children, less the shells that tether them, and the tracker that spawning starts."""
    helpers = re.compile(f"{tether.NAME}|semaphore_tracker")
    return [each for each in process.children() if not helpers.search(str(arguments_of(each)))]


def kill_family(parent):
    family = [parent, *parent.children(recursive=True)]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, family)))


class Portal:
    # Linux may share the processor equally between sessions, which keeps other tests off its share.
    has_own_session = True

    def __init__(self, folder, command=(sys.executable, str(data.ROOT / "manage.py")), **env):
        self.folder, self.command, self.log = folder / "data", command, folder / "serve.log"
        self.env = {**os.environ, "FIRTH_DATA_DIR": str(self.folder), **env}
        if self.env.get(SPAWN):
            paths = [self.env.get("PYTHONPATH"), str(data.ROOT / "tests/systems/macos")]
            self.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        self.port, self.flags = 0, []

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *self.flags],
                env=self.env,
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
                start_new_session=self.has_own_session,
            )

        def address():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Firth is at (http://127.0.0.1:(\d+))/", self.log.read_text())

        self.url, self.port = wait_for(address).groups()

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status, once every process that the portal started has ended too."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE_SECONDS)
        wait_for(lambda: not any(map(is_alive, family)))
        return status

    @contextmanager
    def running(self, print_log=True):
        """The portal is killed at the end, since a clean `stop` takes seconds."""
        try:
            self.start()
            yield self
        finally:
            self.kill_all()
            if print_log:
                print(self.log.read_text())

    @contextmanager
    def another_worker(self, folder=None, **env):
        """Starts more workers on the same database. Given a folder, they keep their files there."""
        other = Portal(folder or self.log.parent, self.command, **self.env | env)
        other.env["FIRTH_DATA_DIR"], other.log = (
            str(other.folder),
            other.log.with_name("worker.log"),
        )
        before = len(self.rows("SELECT id FROM embeddings_worker"))
        with other.log.open("w") as log:
            other.process = subprocess.Popen(
                [*self.command, "worker"], env=other.env, stdout=log, stderr=log
            )
        try:
            wait_for(lambda: len(self.rows("SELECT id FROM embeddings_worker")) > before)
            wait_for(lambda: all(map(workers_of, workers_of(psutil.Process(other.process.pid)))))
            yield other
        finally:
            if other.process.poll() is None:
                other.stop()
            print(other.log.read_text())

    def kill_all(self):
        if self.process.poll() is None:
            kill_family(psutil.Process(self.process.pid))
        self.process.wait()

    def run(self, *arguments, status=0):
        """Runs another `firth` command with this portal's settings, and returns its output."""
        done = subprocess.run(
            [*self.command, *arguments], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def child(self, argument):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if argument in arguments_of(child))

    def worker(self, lane):
        return self.child(f"--queues={lane}")

    def stored(self):
        tables = (
            f"SELECT folder FROM embeddings_{name}" for name in ("upload", "corpus", "vectorset")
        )
        return {folder for (folder,) in self.rows(" UNION ".join(tables)) if folder}

    def orphans(self):
        """Folders that no row names, and folders that a row names but that are missing."""
        areas = ("uploads", "corpora", "vectors", "checkpoints", "scratch")
        present = {
            f"{area}/{path.name}" for area in areas for path in self.folder.glob(f"{area}/*")
        }
        return present ^ self.stored()

    def wait_until_idle(self):
        active = "SELECT id FROM embeddings_job WHERE status IN ('queued', 'running')"
        wait_for(lambda: not self.rows(active))

    def ended(self, columns):
        """Waits until every job has ended, and returns columns of the newest training job."""
        self.wait_until_idle()
        return self.job(columns)

    def rows(self, query):
        if url := self.env.get("DATABASE_URL"):
            connection = psycopg.connect(url, autocommit=True)
        else:
            path = self.folder / "firth.sqlite3"
            connection = sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def job(self, columns):
        """Columns of the newest training job."""
        query = f"SELECT {columns} FROM embeddings_job WHERE kind = 'train' ORDER BY created DESC"
        return self.rows(query)[0]


class SteeredPortal(Portal):
    """A portal whose training waits for the test. tests/steering.py says how it differs."""

    def __init__(self, folder, **env):
        # The hold is one file, so that it reaches workers with data folders of their own too.
        self.hold = folder / "hold-training-at"
        own = {"PYTHONPATH": str(data.ROOT), steering.HOLD_FILE: str(self.hold)}
        super().__init__(folder, (sys.executable, "-m", "tests.steering"), **own, **env)

    def hold_training_at(self, fraction):
        # By renaming, so that no worker reads the file while it is half written.
        (draft := self.hold.with_suffix(".draft")).write_text(str(fraction))
        draft.replace(self.hold)

    @contextmanager
    def holding_training(self, at=0.5):
        """Inside this block, no run gets further than the fraction `at` of its training."""
        self.hold_training_at(at)
        try:
            yield
        finally:
            self.hold.unlink()

    def wait_until_held(self, jobs=1):
        held = (
            "SELECT id FROM embeddings_job WHERE status = 'running' AND stage = 'Training' "
            f"AND progress >= {self.hold.read_text()}"
        )
        wait_for(lambda: len(self.rows(held)) == jobs)

    def wait_until_lost(self):
        """Makes a dead worker's last heartbeat look old, and waits for the sweeper to notice."""

        def is_lost():
            self.rows(
                "UPDATE embeddings_job SET heartbeat = '2000-01-01 00:00:00' "
                "WHERE status = 'running' AND lost = 0"
            )
            return self.job("lost") == (1,)

        wait_for(is_lost)


class Visitor(requests.Session):
    """A new account, used through plain forms."""

    def __init__(self, portal):
        super().__init__()
        self.base, self.trust_env = portal.url, False
        self.get(f"{self.base}/sign-up/")
        self.name = name = uuid.uuid4().hex
        self.submit(f"{self.base}/sign-up/", username=name, password1=PASSWORD, password2=PASSWORD)

    def submit(self, url, files=None, **fields):
        response = self.post(
            url, {"csrfmiddlewaretoken": self.cookies["firth_csrf"], **fields}, files=files
        )
        assert response.ok, response.text
        return response.url

    def add_text(self, text):
        url = self.submit(f"{self.base}/corpora/new/", {"files": ("t.txt", text)}, lowercase="on")
        wait_for(lambda: "Train vectors" in self.get(url).text)
        return url


@contextmanager
def started(kind, folder, **settings):
    """A steered portal, either "embedded" or on "postgres-redis"."""
    with servers.database() if kind != "embedded" else nullcontext({}) as env:
        if env:
            env |= servers.broker()
        env |= {"FIRTH_LONG_WORKERS": "1", "FIRTH_EMAIL_URL": "dummymail://", **settings}
        with SteeredPortal(folder, **env).running() as portal:
            yield portal


# For a test in which the database and the broker play no part of their own.
ON_SERVERS_IN_ACCEPT = pytest.mark.parametrize(
    "portal", ["embedded", pytest.param("postgres-redis", marks=pytest.mark.accept)], indirect=True
)
