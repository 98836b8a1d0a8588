"""The wheel, away from the checkout."""

import socket
import subprocess
import sys

import requests

from tests import data
from tests.portal import Portal, Visitor


def test_the_installed_package_serves_pages_and_works(tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--target", site, data.ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    with Portal(tmp_path, [site / "bin" / "firth"], PYTHONPATH=str(site)).running() as portal:
        assert portal.worker("long").cwd() == str(site)
        visitor = Visitor(portal)
        visitor.add_text("some words to read")
        for name in ["firth.css", "charts.js", "plotly.min.js", "django_htmx/htmx-2.min.js"]:
            assert visitor.get(f"{portal.url}/static/{name}").status_code == requests.codes.ok
        assert "Nothing here" in visitor.get(f"{portal.url}/no-such-page").text


def test_a_taken_port_is_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [
            sys.executable,
            data.ROOT / "manage.py",
            "serve",
            "--port",
            str(taken.getsockname()[1]),
        ]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert done.stderr.endswith("choose another --port or --host.\n")
