"""Lets slow jobs pause while the web server is making several pages at once.

A low priority would do that too, but a job would then also give way to every other program on the
machine, and all but stop when one is busy. So the first request locks the scratch folder, and each
request that finds it taken holds a shared lock on the data folder. A job that finds the data folder
locked waits a moment. One page alone is quick enough beside a job, and pausing for it would leave
the other cores idle.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings

from embeddings import storage

# A job pauses for at most this many times as long as it has worked, so it always gets on.
_PAUSE_TO_WORK = 3
_MOST_SAVED_SECONDS, _LOOK_EVERY_SECONDS = 1.0, 0.002
_ALONE_OR_FAIL = fcntl.LOCK_EX | fcntl.LOCK_NB

_this_thread = threading.local()


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, how)
        yield
    finally:
        os.close(handle)


@contextmanager
def serving() -> Iterator[None]:
    with ExitStack() as stack:
        _this_thread.lock = stack
        # A page must not fail for lack of this, as it would if the folder were gone.
        with suppress(OSError):
            try:
                stack.enter_context(_locked(storage.path("scratch"), _ALONE_OR_FAIL))
            except BlockingIOError:
                stack.enter_context(_locked(settings.DATA_DIR, fcntl.LOCK_SH))
        yield


def let_jobs_go_on() -> None:
    """Call this in a request that is about to wait for a job."""
    getattr(_this_thread, "lock", ExitStack()).close()


def _is_crowded() -> bool:
    try:
        with _locked(settings.DATA_DIR, _ALONE_OR_FAIL):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)


class Pauses:
    """One job's pauses."""

    def __init__(self) -> None:
        self._saved_seconds, self._working_since = 0.0, time.monotonic()

    def give_way(self) -> None:
        now = time.monotonic()
        earned = _PAUSE_TO_WORK * (now - self._working_since)
        deadline = now + min(self._saved_seconds + earned, _MOST_SAVED_SECONDS)
        while time.monotonic() < deadline and _is_crowded():
            time.sleep(_LOOK_EVERY_SECONDS)
        self._working_since = time.monotonic()
        self._saved_seconds = deadline - self._working_since
