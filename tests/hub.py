"""A stand-in for Hugging Face that serves one repository."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import huggingface_hub

REPOSITORY, COMMIT = "publisher/vectors", "1" * 40


class _Handler(BaseHTTPRequestHandler):
    def _content(self):
        path, files = urlsplit(self.path).path, self.server.files
        if "/tree/" in path:
            listing = [
                {"type": "file", "path": name, "size": len(content), "oid": _digest(content)}
                for name, content in files.items()
            ]
            return json.dumps(listing).encode()
        if path.startswith("/api/"):
            return json.dumps({"id": REPOSITORY, "sha": COMMIT}).encode()
        revision, _, name = path.removeprefix(f"/{REPOSITORY}/resolve/").partition("/")
        self.server.revisions.add(revision)
        return files.get(name)

    def do_HEAD(self):
        if self.server.hangs_at and self.server.hangs_at in f"{self.command} {self.path}":
            self.server.closing.wait()
            return None
        content = self._content()
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", f'"{_digest(content or b"")}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return content

    def do_GET(self):
        with suppress(ConnectionError):
            content = self.do_HEAD()
            if content and not (self.server.breaks_off and "/resolve/" in self.path):
                self.wfile.write(content)


def _digest(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def serving(files, monkeypatch):
    """`breaks_off` cuts files short, and a request that contains `hangs_at` gets no answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.breaks_off, server.hangs_at = files, False, ""
        server.closing, server.revisions = threading.Event(), set()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        # The client tries five times more, and would wait in between.
        no_waiting = SimpleNamespace(sleep=lambda _: None)
        monkeypatch.setattr("huggingface_hub.file_download.time", no_waiting)
        monkeypatch.setattr("huggingface_hub.utils._http.time", no_waiting)
        huggingface_hub.close_session()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            huggingface_hub.close_session()


@contextmanager
def hanging(server, request, monkeypatch):
    server.hangs_at = request
    with monkeypatch.context() as patch:
        for limit in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
            patch.setattr(f"huggingface_hub.constants.{limit}", 0.1)
        yield
    server.hangs_at = ""
