"""A real portal, in real processes, for the browser and fault tests."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager, nullcontext
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
import redis
import requests

from tests import data

PASSWORD = "a-long-test-password"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return outcome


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
        return status, [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            if self.process.poll() is None:
                self.stop()
            print(self.log.read_text())

    def worker(self, lane):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if f"--queues={lane}" in child.cmdline())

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
        name = uuid.uuid4().hex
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
def _own_servers():
    """A database of its own on the test PostgreSQL server, and the test Redis emptied."""
    server, broker = (os.environ.get(f"FIRTH_TEST_{name}_URL") for name in ("DATABASE", "REDIS"))
    if not (server and broker):
        pytest.skip(
            "needs PostgreSQL and Redis: set FIRTH_TEST_DATABASE_URL and FIRTH_TEST_REDIS_URL"
        )
    name = f"firth_{uuid.uuid4().hex}"
    with redis.Redis.from_url(broker) as client:
        client.delete("short", "long", "unacked", "unacked_index")
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield {
                "DATABASE_URL": urlsplit(server)._replace(path=f"/{name}").geturl(),
                "REDIS_URL": broker,
            }
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module", params=["embedded", "postgres-redis"])
def portal(request, tmp_path_factory):
    with _own_servers() if request.param != "embedded" else nullcontext({}) as servers:
        env = {"FIRTH_JOB_STALE_SECONDS": "5", "FIRTH_LONG_WORKERS": "1", **servers}
        with Portal(tmp_path_factory.mktemp("portal"), **env).running() as started:
            yield started
