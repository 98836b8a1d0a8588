"""Hooks for gunicorn, which replace a web process that has grown and is now idle.

A process keeps the corpora and the libraries that its pages have loaded, and Python gives little of
that memory back. Its replacement is forked from the preloaded server, so it is ready at once.
"""

import threading
import time
from typing import Any

import psutil

# This is longer than an idle connection is kept open, so none is cut.
IDLE_SECONDS = 100
_GROWN_BYTES = 20 * 2**20

_under_way: set[int] = set()
_last_busy = 0.0


def pre_request(worker: Any, request: Any) -> None:
    _under_way.add(id(request))


def post_request(worker: Any, request: Any) -> None:
    global _last_busy
    if request.path != "/healthz":
        _last_busy = time.monotonic()
    _under_way.discard(id(request))


def post_fork(server: Any, worker: Any) -> None:
    global _last_busy
    _last_busy = time.monotonic()
    threading.Thread(target=_end_when_idle, args=(worker,), daemon=True).start()


def _end_when_idle(worker: Any) -> None:
    process = psutil.Process()
    most_bytes = process.memory_info().rss + _GROWN_BYTES
    while worker.alive:
        time.sleep(IDLE_SECONDS / 20)
        is_idle = not _under_way and time.monotonic() - _last_busy > IDLE_SECONDS
        if is_idle and process.memory_info().rss > most_bytes:
            # gunicorn finishes any request that has just come, and then starts another process.
            worker.alive = False
