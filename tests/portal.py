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

from tests import data, servers
from tests.servers import wait_for

PASSWORD = "a-long-test-password"


def look_at(process, detail):
    """None once the process has ended, which it may do at any moment."""
    with suppress(psutil.NoSuchProcess):
        return None if process.status() == psutil.STATUS_ZOMBIE else getattr(process, detail)()


def kill_family(parent):
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Portal:
    def __init__(self, folder, command=(sys.executable, str(data.ROOT / "manage.py")), **env):
        self.folder, self.command, self.log = folder / "data", command, folder / "serve.log"
        self.env = {**os.environ, "FIRTH_DATA_DIR": str(self.folder), **env}
        self.port, self.flags = 0, []

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *self.flags],
                env=self.env,
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
            )

        def address():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Firth is at (http://127.0.0.1:(\d+))/", self.log.read_text())

        self.url, self.port = wait_for(address).groups()

    def stop(self, how=signal.SIGTERM):
        """The exit status, and any process that outlived it."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        status = self.process.wait(30)
        _, alive = psutil.wait_procs(family, timeout=0.5)
        return status, [each for each in alive if look_at(each, "status")]

    @contextmanager
    def running(self, print_log=True):
        try:
            self.start()
            yield self
        finally:
            if self.process.poll() is None:
                self.stop()
            if print_log:
                print(self.log.read_text())

    @contextmanager
    def another_worker(self, folder=None, **env):
        """On this data folder, or on one of its own."""
        other = Portal(folder or self.log.parent, **self.env | env)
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
            wait_for(
                lambda: all(
                    each.children() for each in psutil.Process(other.process.pid).children()
                )
            )
            yield other
        finally:
            if other.process.poll() is None:
                other.stop()
            print(other.log.read_text())

    def kill_all(self):
        kill_family(psutil.Process(self.process.pid))
        self.process.wait()

    def run(self, *arguments, status=0):
        """What another command prints, on this portal's settings."""
        done = subprocess.run(
            [*self.command, *arguments], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def child(self, argument):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if argument in (look_at(child, "cmdline") or ()))

    def worker(self, lane):
        return self.child(f"--queues={lane}")

    def stored(self):
        tables = (
            f"SELECT folder FROM embeddings_{name}" for name in ("upload", "corpus", "vectorset")
        )
        return {folder for (folder,) in self.rows(" UNION ".join(tables)) if folder}

    def orphans(self):
        areas = ("uploads", "corpora", "vectors", "checkpoints", "scratch")
        present = {
            f"{area}/{path.name}" for area in areas for path in self.folder.glob(f"{area}/*")
        }
        return present ^ self.stored()

    def ended(self, columns):
        """Once no job is left to do."""
        wait_for(
            lambda: (
                not self.rows("SELECT id FROM embeddings_job WHERE status IN ('queued', 'running')")
            )
        )
        return self.job(columns)

    def rows(self, query):
        url = self.env.get("DATABASE_URL")
        connection = psycopg.connect(url) if url else sqlite3.connect(self.folder / "firth.sqlite3")
        with closing(connection):
            return connection.execute(query).fetchall()

    def job(self, columns):
        """Columns of the newest training job."""
        query = f"SELECT {columns} FROM embeddings_job WHERE kind = 'train' ORDER BY created DESC"
        return self.rows(query)[0]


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


@pytest.fixture(scope="module", params=["embedded", "postgres-redis"])
def portal(request, tmp_path_factory):
    with servers.database() if request.param != "embedded" else nullcontext({}) as env:
        env = env and env | servers.broker()
        env |= {
            "FIRTH_JOB_STALE_SECONDS": "5",
            "FIRTH_LONG_WORKERS": "1",
            "FIRTH_CHECKPOINT_SECONDS": "0.3",
        }
        # A small model for the default, samples from the test data, and mail that goes nowhere.
        env["FIRTH_CONTEXT_MODELS"] = "sentence-transformers/all-MiniLM-L6-v2"
        env |= {"FIRTH_DATASETS_DIR": str(data.FOLDER), "FIRTH_EMAIL_URL": "dummymail://"}
        with Portal(tmp_path_factory.mktemp("portal"), **env).running() as started:
            yield started
