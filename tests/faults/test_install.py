"""The ways of starting Firth: installed away from the checkout, and in parts."""

import os
import socket
import subprocess
import sys

import pytest
import requests

from tests import data
from tests.portal import Portal, Visitor
from tests.servers import PATIENCE_SECONDS, wait_for

PROGRAM = """
import firth
vectors = firth.train(firth.read(["a b c", "a b d"]), "counts")
word: str = vectors.neighbors("c")[0][0]
print(firth.__file__, word)
"""


def installed(site, *source):
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--target", site, *source]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    return site


def python(folder, site, *arguments):
    env = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.mark.accept
def test_the_library_installs_from_a_git_url(tmp_path):
    site = installed(tmp_path / "site", f"git+{data.ROOT.as_uri()}")
    assert python(tmp_path, site, "-c", PROGRAM).stdout == f"{site}/firth/__init__.py d\n"
    assert (site / "firth/py.typed").exists()


@pytest.mark.accept
def test_a_type_checker_sees_the_installed_librarys_types(tmp_path):
    site = installed(tmp_path / "site", data.ROOT)
    (tmp_path / "program.py").write_text(PROGRAM + "firth.load(5)\n")
    lines = python(tmp_path, site, "-m", "mypy", "--strict", "program.py").stdout.splitlines()
    assert [line.endswith("[arg-type]") for line in lines if ": error:" in line] == [True]


def test_the_installed_package_serves_pages_and_works(tmp_path):
    site = installed(tmp_path / "site", data.ROOT)
    with Portal(tmp_path, [site / "bin" / "firth"], PYTHONPATH=str(site)).running() as portal:
        assert portal.worker("long").cwd() == str(site)
        visitor = Visitor(portal)
        visitor.add_text("some words to read")
        for name in [
            "firth.css",
            "charts.js",
            "maps.js",
            "ninja/swagger-ui.css",
            "plotly.min.js",
            "django_htmx/htmx-2.min.js",
        ]:
            assert visitor.get(f"{portal.url}/static/{name}").status_code == requests.codes.ok
        assert "Nothing here" in visitor.get(f"{portal.url}/no-such-page").text


@pytest.mark.accept
def test_the_web_server_and_the_worker_run_apart_as_in_docker(tmp_path):
    portal = Portal(tmp_path)
    portal.flags = ["--no-worker", "--published-on", "0.0.0.0:8000"]
    with portal.running():
        for host, status in [("192.0.2.7:8000", 200), ("example.org", 400)]:
            page = requests.get(f"{portal.url}/sign-in/", headers={"Host": host})
            assert page.status_code == status
        visitor = Visitor(portal)
        url = visitor.submit(f"{portal.url}/corpora/new/", text="some words to read")
        assert "No worker for this kind of job" in visitor.get(url).text
        assert visitor.get(f"{portal.url}/healthz").status_code == 503
        with subprocess.Popen([*portal.command, "worker"], env=portal.env) as worker:
            try:
                wait_for(lambda: "Train vectors" in visitor.get(url).text)
                wait_for(lambda: visitor.get(f"{portal.url}/healthz").ok)
                assert portal.run("health") == "Serving long, short.\n"
            finally:
                worker.terminate()
        assert worker.returncode == 0
        assert visitor.get(f"{portal.url}/healthz").json()["worker"] is False


def test_a_taken_port_is_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [
            sys.executable,
            data.ROOT / "manage.py",
            "serve",
            "--port",
            str(taken.getsockname()[1]),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert done.returncode == 1
    assert done.stderr.endswith("choose another --port or --host.\n")
