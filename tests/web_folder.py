"""A web server on this machine, for tests of downloads."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest


@pytest.fixture
def web_folder(tmp_path):
    """The files that a test puts in the folder `path` are served under `url`."""
    (path := tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(path=path, url=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
